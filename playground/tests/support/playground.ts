import { AxeBuilder } from "@axe-core/playwright";
import { expect, test as base, type Locator, type Page } from "@playwright/test";
import { getScenarioTitle } from "./examples";

type Pane = "Manifests" | "Cluster" | "Settings";

/** The page object of the playground. */
export class Playground {
  constructor(readonly page: Page) {}

  get status() {
    return this.page.getByRole("status").getByRole("heading");
  }
  get findings() {
    return this.page.getByRole("list", { name: "Findings" }).getByRole("listitem");
  }
  get errors() {
    return this.page.getByRole("list", { name: "Errors" }).getByRole("listitem");
  }
  get diagram() {
    return this.page.getByRole("group", { name: "Tenancy diagram" });
  }
  get accessRows() {
    return this.page.getByRole("list", { name: "Tools" }).getByRole("listitem");
  }
  get accessChanges() {
    return this.page.getByRole("list", { name: "Changes of access" }).getByRole("listitem");
  }
  get title() {
    return this.page.locator(".scenario-header h2");
  }
  get notice() {
    return this.page.locator(".notice");
  }
  get dialog() {
    return this.page.getByRole("dialog");
  }
  get drafts() {
    return this.dialog.getByRole("list", { name: "Drafts" }).getByRole("listitem");
  }
  get uneditedProjects() {
    return this.dialog.getByRole("list", { name: "Opened without edits" }).getByRole("listitem");
  }

  getButton(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async open(url = "./") {
    await this.page.goto(url);
    await expect(this.status).not.toHaveText("Checking…");
  }

  async selectTab(tab: Pane | "Tenancy" | "Access" | "Mutations" | "Response") {
    await this.page.getByRole("tab", { name: tab }).click();
  }

  getEditor(pane: Pane = "Manifests") {
    return this.page.getByRole("textbox", { name: `YAML of the ${pane.toLowerCase()}` });
  }

  /** Replaces the text of `pane` with keyboard input. */
  async setPaneText(pane: Pane, text: string) {
    await this.selectTab(pane);
    await this.getEditor(pane).press("ControlOrMeta+a");
    await (text ? this.page.keyboard.insertText(text) : this.page.keyboard.press("Delete"));
  }

  async loadFile(pane: Pane, content: string | Buffer) {
    await this.selectTab(pane);
    await this.page
      .locator("input[type=file]")
      .setInputFiles({ name: "file.yaml", mimeType: "text/yaml", buffer: Buffer.from(content) });
    await expect(this.notice).toContainText(new RegExp(`replaced the ${pane}|cannot be read`, "i"));
  }

  /** Returns the full text of `pane`. It uses the clipboard, because the editor renders only the visible lines. */
  async getPaneText(pane: Pane) {
    await this.selectTab(pane);
    if (await this.getEditor(pane).locator(".cm-placeholder").count()) return "";
    await this.getEditor(pane).press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+c");
    return this.readClipboard();
  }

  async getPaneTexts() {
    return {
      manifests: await this.getPaneText("Manifests"),
      cluster: await this.getPaneText("Cluster"),
      settings: await this.getPaneText("Settings"),
    };
  }

  /** Moves the cursor to the end of the first line that contains `text`. */
  async moveCursorToLineEnd(text: string, pane: Pane = "Manifests") {
    await this.getEditor(pane).locator(".cm-line", { hasText: text }).first().click();
    await this.page.keyboard.press("End");
  }

  /** Replaces the one-digit value of `replicas` in the scenario `too-many-replicas`. */
  async setReplicas(replicas: number) {
    await this.moveCursorToLineEnd("replicas:");
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.type(String(replicas));
  }

  async openScenario(title: string) {
    await this.getButton("Scenarios").click();
    await this.dialog.getByRole("list", { name: "Scenarios" }).getByText(title, { exact: true }).click();
    await expect(this.title).toHaveText(title);
  }

  async openExample(rule: string) {
    await this.getButton("Rules").click();
    await this.dialog.getByRole("searchbox").fill(rule);
    await this.dialog.locator("summary > code").getByText(rule, { exact: true }).click();
    await this.dialog.getByRole("button", { name: "Load a failing example" }).click();
    await expect(this.title).toHaveText(`An example of ${rule}`);
  }

  /** Marks `object`, such as `MCPGRoute payments/invoices`, as deleted. */
  async deleteObject(object: string) {
    await this.selectTab("Access");
    await this.getButton("Delete an object").click();
    await this.dialog.getByRole("searchbox").fill(object);
    await this.getButton(object).click();
    await expect(this.getButton(`Restore ${object}`)).toBeVisible();
  }

  async createShareLink({ withCluster = false } = {}) {
    await this.getButton("Share").click();
    await this.dialog.getByLabel("Include the cluster").setChecked(withCluster);
    await this.getButton("Copy link").click();
    await expect(this.getButton("Copied")).toBeVisible();
    await this.page.keyboard.press("Escape");
    return this.readClipboard();
  }

  /** Deletes `item`, which is one of `drafts` or `uneditedProjects`, and leaves the dialog open. */
  async deleteDraft(item: Locator) {
    await this.getButton("Scenarios").click();
    this.page.once("dialog", (dialog) => void dialog.accept());
    await item.getByRole("button", { name: /^Delete/ }).click();
    await expect(item).toHaveCount(0);
  }

  /** Opens `url` in another tab of the same browser profile. */
  async openTab(url?: string) {
    const tab = new Playground(await this.page.context().newPage());
    await tab.open(url);
    return tab;
  }

  /** Waits until all edits are saved, which is when the page stops canceling `beforeunload`. */
  async waitUntilSaved() {
    await this.page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  }

  /** Returns the violations of WCAG 2.1 level AA in the current state of the page. */
  async findAccessibilityViolations() {
    return (await new AxeBuilder({ page: this.page }).withTags(["wcag2a", "wcag2aa", "wcag21aa"]).analyze()).violations;
  }

  readClipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  getSelectedText() {
    return this.page.evaluate(() => String(getSelection()));
  }
}

interface Fixtures {
  /** A part of the file name of the scenario that `app` opens. With `null`, it shows what a first visit shows. */
  scenario: string | null;
  app: Playground;
  requests: string[];
}

/** These fixtures also assert that the page throws no error, and requests no URL outside `baseURL`. */
export const test = base.extend<Fixtures>({
  scenario: ["too-many-replicas", { option: true }],
  requests: async ({ context, baseURL }, use) => {
    const requests: string[] = [];
    context.on("request", (request) => requests.push(request.url()));
    await use(requests);
    expect(requests.filter((url) => !url.startsWith(String(baseURL)))).toEqual([]);
  },
  app: async ({ page, requests, scenario }, use) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    const app = new Playground(page);
    await app.open();
    if (scenario) await app.openScenario(getScenarioTitle(scenario));
    await use(app);
    expect(errors).toEqual([]);
    expect(requests).not.toEqual([]);
  },
});

export { expect };
