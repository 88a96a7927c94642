/**
 * Drives a stock Firefox with Puppeteer, through WebDriver BiDi. Playwright cannot create a browser context in Firefox
 * 157 or earlier, which lack its command `emulation.setMediaFeaturesOverride`.
 */

import { expect, test as base } from "@playwright/test";
import { launch, type Browser, type Page } from "puppeteer-core";

/** Puppeteer disables updates, Safe Browsing and health reports. These disable the other background connections. */
const PREFERENCES = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "network.captive-portal-service.enabled": false,
  "toolkit.telemetry.unified": false,
  // A release build cannot disable Remote Settings. Without DNS and a proxy, it reaches only IP addresses: the site's.
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
};

/** The page object of the playground in Firefox. */
class FirefoxPlayground {
  constructor(readonly page: Page) {}

  /** Waits until the text of the first element that matches `selector` contains `expectedText`. */
  async expectText(selector: string, expectedText: string) {
    const readText = () => this.page.evaluate((selector) => document.querySelector(selector)?.textContent, selector);
    await expect.poll(async () => (await readText()) ?? "").toContain(expectedText);
  }

  /** Clicks the first element that matches `selector` and contains `text`. */
  async clickText(selector: string, text: string) {
    const isMatch = (element: Element, text: string) => element.textContent.includes(text);
    await expect(async () => {
      const elements = await this.page.$$(selector);
      const matches = await Promise.all(elements.map((element) => element.evaluate(isMatch, text)));
      expect(matches, `${selector} with the text "${text}"`).toContain(true);
      await elements[matches.indexOf(true)].click();
    }).toPass({ timeout: 20_000 });
  }

  async openScenario(title: string) {
    await this.clickText("header button", "Scenarios");
    await this.clickText("[aria-label=Scenarios] button", title);
    await this.expectText(".scenario-header h2", title);
  }

  /** Replaces the one-digit value of `replicas` in the scenario `too-many-replicas`. */
  async setReplicas(replicas: number) {
    await this.clickText("#panel-manifests .cm-line", "replicas:");
    await this.page.keyboard.press("End");
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.type(String(replicas));
  }
}

interface Fixtures {
  /** Opens `url`, which is relative to `baseURL`, with empty storage. Asserts that the page throws no error. */
  openApp: (url?: string) => Promise<FirefoxPlayground>;
}

export const test = base.extend<Fixtures, { firefox: Browser }>({
  firefox: [
    async ({ headless }, use) => {
      const executablePath = process.env.FIREFOX;
      if (!executablePath) throw new Error("FIREFOX must be the path of a Firefox executable");
      const firefox = await launch({ browser: "firefox", executablePath, headless, extraPrefsFirefox: PREFERENCES });
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker" },
  ],
  openApp: async ({ firefox, baseURL, viewport }, use) => {
    const errors: unknown[] = [];
    await using contexts = new AsyncDisposableStack();
    await use(async (url = "./") => {
      const page = await contexts.use(await firefox.createBrowserContext()).newPage();
      page.on("pageerror", (error) => errors.push(error));
      await page.setViewport(viewport);
      await page.goto(new URL(url, baseURL).href);
      return new FirefoxPlayground(page);
    });
    expect(errors).toEqual([]);
  },
});

export { expect };
