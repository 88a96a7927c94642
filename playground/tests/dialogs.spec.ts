/** The dialogs, the toolbar buttons and the Response tab, and where the focus goes when a control disappears. */

import { buildManifest, generateCluster, getScenarioTitle } from "./support/examples";
import { dropFiles } from "./support/files";
import { buildLink, decodeLink } from "./support/links";
import { expect, test } from "./support/playground";

const SCENARIO_TITLE = getScenarioTitle("too-many-replicas");

test("Share warns of no result until cluster is included", async ({ app }) => {
  const warning = app.dialog.getByRole("alert");
  await app.getButton("Share").click();
  await expect(app.getButton("Copy link")).toBeEnabled();
  await expect(warning).toBeHidden();
  await app.getButton("Close").click();

  await app.loadFile("Cluster", generateCluster(1));
  await app.getButton("Share").click();
  await expect(warning).toHaveText("Without the cluster, the link gives no result.");
  await app.dialog.getByLabel("Include the cluster").check();
  await expect(warning).toBeHidden();
});

test("Share compares findings without cluster when manifests change", async ({ app, page }) => {
  const tenant = buildManifest("MCPGTenant", "research", null, "namespaces: [research]");
  const route = buildManifest(
    "MCPGRoute",
    "read",
    "research",
    "gatewayRef: {name: lab}",
    "match: {tools: [{id: read}]}",
  );
  const gateway = buildManifest("MCPGGateway", "lab", "research", "image: {tag: 1.0.0}", "config: {}");
  await app.loadFile("Cluster", gateway);
  await app.loadFile("Manifests", tenant);
  await app.getButton("Share").click();
  await expect(app.dialog.getByRole("alert")).toContainText("the same findings");
  await dropFiles(page, { "tenant.yaml": tenant, "route.yaml": route });
  await expect(app.dialog.getByRole("alert")).toContainText("different findings");
});

test("Share follows dropped file and opened link", async ({ app, page }) => {
  const linkField = app.dialog.getByRole("textbox", { name: "Link" });
  const expectSharedManifests = (expectedText: string) =>
    expect(async () => expect(decodeLink(await linkField.inputValue()).manifests).toBe(expectedText)).toPass();
  await app.getButton("Share").click();
  await expect(app.getButton("Copy link")).toBeEnabled();
  await dropFiles(page, { "a.yaml": "# dropped\n" });
  await expectSharedManifests("# dropped\n");
  await page.goto(buildLink({ manifests: "# linked" }));
  await expectSharedManifests("# linked");
});

test("Helm values follow dropped file", async ({ app, page }) => {
  await app.selectTab("Settings");
  await app.getButton("Helm values").click();
  await expect(app.getButton("Copy values")).toBeEnabled();
  await dropFiles(page, { "settings.yaml": "rules: {quota.replicas: warn}" });
  await expect(app.dialog).toContainText("quota.replicas: warn");
});

test("editor actions show their labels at every width", async ({ app, page }) => {
  await app.selectTab("Settings");
  for (const width of [1440, 1280, 900, 360]) {
    await page.setViewportSize({ width, height: 900 });
    for (const label of ["Helm values", "Open files"]) {
      await app.getButton(label).scrollIntoViewIfNeeded();
      await expect(app.getButton(label)).toHaveText(label, { useInnerText: true });
      await expect(app.getButton(label)).toBeInViewport({ ratio: 0.99 });
    }
  }
});

test("theme button follows change of system theme", async ({ app, page }) => {
  await expect(app.getButton("Use the dark theme")).toBeVisible();
  await page.emulateMedia({ colorScheme: "dark" });
  await app.getButton("Use the light theme").click();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "light");
});

test("Response shows decoded patch only for mutated object", async ({ app, page }) => {
  const responses = page.getByRole("list", { name: "Responses" });
  await app.selectTab("Response");
  await expect(responses).toContainText('"allowed": false');
  await expect(responses.getByRole("figure")).toBeHidden();

  await app.openScenario(getScenarioTitle("hash-is-patched"));
  await app.selectTab("Response");
  await expect(responses.getByRole("figure")).toContainText(/"op": "replace".*"value": "1130e816aecb/s);
});

test("focus returns to button that opened dialog", async ({ app, page }) => {
  await app.selectTab("Settings");
  for (const label of ["Scenarios", "Rules", "Share", "Helm values"]) {
    for (const closeDialog of [() => page.keyboard.press("Escape"), () => app.getButton("Close").press("Enter")]) {
      await app.getButton(label).press("Enter");
      await expect(app.dialog).toBeVisible();
      await closeDialog();
      await expect(app.dialog).toBeHidden();
      await expect(app.getButton(label)).toBeFocused();
    }
  }
  await app.openScenario(SCENARIO_TITLE);
  await expect(app.getButton("Scenarios")).toBeFocused();
  await app.openExample("quota.replicas");
  await expect(app.getButton("Rules")).toBeFocused();
});

test("focus moves to project title after notice's buttons", async ({ app, page }) => {
  const intro = page.getByRole("region", { name: SCENARIO_TITLE });
  await app.setReplicas(4);
  await app.openScenario(getScenarioTitle("plugin-not-allowed"));
  await app.getButton("Go back").press("Enter");
  await expect(intro).toBeFocused();
  for (const label of ["Undo", "Dismiss"]) {
    await app.loadFile("Settings", "# settings");
    await app.getButton(label).press("Enter");
    await expect(intro).toBeFocused();
  }
});

test("focus stays in panel when focused control is removed or hidden", async ({ app, page }) => {
  await app.selectTab("Cluster");
  await app.getEditor("Cluster").focus();
  await page.goto(buildLink({ manifests: "# linked" }));
  await expect(page.getByRole("region", { name: "Editors" })).toBeFocused();

  await app.openScenario(SCENARIO_TITLE);
  await app.findings.getByRole("button").first().focus();
  await dropFiles(page, { "empty.yaml": "" });
  await expect(page.getByRole("region", { name: "Findings" })).toBeFocused();
});

test("focus stays in dialog after Show more and after deletions", async ({ app, page }) => {
  for (let index = 0; index < 7; index++) {
    await page.goto(buildLink({ manifests: `# link ${index}` }));
    await expect(page).toHaveURL("./");
  }
  await app.getButton("Scenarios").click();
  await app.getButton(/^Show more/).press("Enter");
  await expect(app.getButton(/# link 0/)).toBeFocused();

  page.on("dialog", (dialog) => void dialog.accept());
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(app.uneditedProjects).toHaveCount(6);
  await expect(app.dialog.locator(":focus")).toContainText("Opened without edits");
  await app.getButton("Delete all").press("Enter");
  await expect(app.dialog).toBeFocused();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`Scenarios and Share pass accessibility checks in ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.setReplicas(4);
    await app.loadFile("Cluster", generateCluster(1));
    for (const [label, expectedText] of [
      ["Scenarios", "replicas: 4"],
      ["Share", "no result"],
    ]) {
      await app.getButton(label).click();
      await expect(app.dialog).toContainText(expectedText);
      expect(await app.findAccessibilityViolations()).toEqual([]);
      await page.keyboard.press("Escape");
    }
  });
}
