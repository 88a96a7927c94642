import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Locator } from "@playwright/test";
import { generateCluster, getScenarioTitle, REPOSITORY_ROOT } from "./support/examples";
import { expect, test } from "./support/playground";

test("site is at most 1.5 MB gzipped without CEL", () => {
  const entries = readdirSync(join(REPOSITORY_ROOT, "dist/playground"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile() && !entry.name.startsWith("cel"));
  const gzippedByteCount = files.reduce(
    (sum, { parentPath, name }) => sum + gzipSync(readFileSync(join(parentPath, name))).length,
    0,
  );
  expect(files.map(({ name }) => name)).toContainEqual(expect.stringMatching(/\.wasm$/));
  expect(gzippedByteCount).toBeLessThanOrEqual(1_500_000);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`page passes accessibility checks in ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.openScenario(getScenarioTitle("route-not-accepted"));
    await app.findings.getByRole("button").first().click();
    await expect(app.diagram.getByText("payouts")).toBeVisible();
    expect(await app.findAccessibilityViolations()).toEqual([]);
  });
}

test("selected theme persists after reload", async ({ app, page }) => {
  await app.getButton("Use the dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("finding can be fixed with keyboard only", async ({ app, page }) => {
  const tabUntilFocused = async (target: Locator) => {
    for (
      let pressCount = 0;
      pressCount < 12 && !(await target.evaluate((element) => element.matches(":focus")));
      pressCount++
    ) {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused();
  };
  await tabUntilFocused(app.findings.getByRole("button").first());
  await page.keyboard.press("Enter");
  await expect(app.getEditor()).toBeFocused();
  await page.keyboard.type("2");
  await expect(app.status).toHaveText("Admitted");

  await tabUntilFocused(page.getByRole("tab", { name: "Tenancy" }));
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("tabpanel", { name: "Response" })).toContainText('"allowed": true');
});

test("Esc and Tab leave editor when text is selected", async ({ app, page }) => {
  await app.findings.getByRole("button").first().click();
  await expect(app.getEditor()).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(app.getEditor()).not.toBeFocused();
});

test("layout fits 360px viewport", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await expect(app.diagram.getByText("checkout")).toBeVisible();
  await expect(app.status).toBeInViewport();
  for (const tab of ["Settings", "Response", "Tenancy"] as const) {
    await app.selectTab(tab);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await expect(app.status).toBeInViewport();
  }
});

test("status shows all its counts in 360px viewport", async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await app.openScenario(getScenarioTitle("hash-is-patched"));
  const counts = page.getByRole("status").getByText("1 checked, 1 warned, 1 mutated");
  await expect(counts).toBeVisible();
  expect(await counts.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
});

test("placeholder fits its search field", async ({ app, page }) => {
  async function expectPlaceholderFits(field: Locator) {
    await field.fill((await field.getAttribute("placeholder")) ?? "");
    expect(await field.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  }
  await app.loadFile("Cluster", generateCluster(12));
  await expectPlaceholderFits(page.getByLabel("Filter the tenants"));
  await page.setViewportSize({ width: 390, height: 844 });
  await app.selectTab("Access");
  await expectPlaceholderFits(page.getByLabel("Filter the tools"));
  await app.getButton("Delete an object").click();
  await expectPlaceholderFits(app.dialog.getByRole("searchbox"));
});
