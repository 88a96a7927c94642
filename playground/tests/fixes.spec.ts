/** Quick fixes and waivers. */

import { runCliCheck } from "./support/cli";
import { getScenarioTitle } from "./support/examples";
import { expect, test, type Playground } from "./support/playground";

test("unsafe fix is labeled, changes only its value, and is one undo step", async ({ app, page }) => {
  const manifests = (await app.getPaneText("Manifests")).replace("replicas: 8", "replicas: 8 # 🚀 launch");
  await app.setPaneText("Manifests", manifests);
  await app.selectTab("Cluster");
  await app.getButton(/replicas.* unsafe$/).click();
  await expect(app.status).toHaveText("Admitted");
  await expect(app.getEditor()).toBeFocused();
  expect(await app.getPaneText("Manifests")).toBe(manifests.replace("replicas: 8", "replicas: 3"));

  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.status).toHaveText("Denied");
  expect(await app.getPaneText("Manifests")).toBe(manifests);
});

test("safe fix has no label, and edits the right range after surrogate pairs", async ({ app }) => {
  await app.openScenario(getScenarioTitle("hash-is-patched"));
  const pattern = /- artifactSha256: (1130E816\w+)\n.*/;
  const manifests = (await app.getPaneText("Manifests")).replace(pattern, "- {reason: 🚀🚀, artifactSha256: $1}");
  await app.setPaneText("Manifests", manifests);
  const fix = app.findings.locator(".finding-actions").getByRole("button").first();
  await expect(fix).not.toContainText("unsafe");
  await fix.click();
  await expect(app.status).toHaveText("Admitted");
  expect(await app.getPaneText("Manifests")).toBe(manifests.replace(/1130E816\w+/, (hash) => hash.toLowerCase()));
});

test("fix is not applied to text that changed since its check", async ({ app, page }) => {
  const manifests = await app.getPaneText("Manifests");
  await expect(app.getButton(/ unsafe$/)).toBeEnabled();
  // The worker receives no further request, as if the next check were slow.
  await page.evaluate(() => void (Worker.prototype.postMessage = () => {}));
  await app.setPaneText("Manifests", `# One more line\n${manifests}`);
  await expect(app.getButton(/ unsafe$/)).toBeDisabled();
  await app.getButton(/ unsafe$/).click({ force: true });
  expect(await app.getPaneText("Manifests")).toBe(`# One more line\n${manifests}`);
});

async function waiveFirstDenial(app: Playground, reason: string) {
  await app.getButton("Waive this").first().click();
  await app.dialog.getByLabel("Reason").fill(reason);
  await app.dialog.getByLabel("Expires").fill("2999-01-31");
  await app.getButton("Add the exception").click();
}

test("waiver keeps comments, covers only its violation, and is one undo step", async ({ app, page }) => {
  const settings = "# Reviewed 🚀\nrules:\n  apply.order: deny # strict\n";
  await app.setPaneText("Settings", settings);
  await app.selectTab("Manifests");
  await waiveFirstDenial(app, 'launch: "week" #1');
  await expect(app.status).toHaveText("Admitted with warnings");
  await expect(app.getEditor("Settings")).toBeFocused();
  await expect(app.findings).toHaveText([/launch: "week" #1/]);
  const texts = await app.getPaneTexts();
  expect(texts.settings).toContain(settings);
  expect(texts.settings).toContain("2999-01-31T00:00:00Z");
  expect(runCliCheck(texts).summary).toMatchObject({ denied: 0, warned: 1 });

  await app.selectTab("Manifests");
  await app.setReplicas(9);
  await expect(app.status).toHaveText("Denied");
  await app.selectTab("Settings");
  await app.getEditor("Settings").focus();
  await page.keyboard.press("ControlOrMeta+z");
  expect(await app.getPaneText("Settings")).toBe(settings);
});

test("waiver needs a reason and a future date", async ({ app }) => {
  await waiveFirstDenial(app, " ");
  await expect(app.dialog.locator("input:invalid")).toHaveCount(1);
  await app.dialog.getByLabel("Reason").fill("launch");
  await app.dialog.getByLabel("Expires").fill("2020-01-01");
  await app.getButton("Add the exception").click();
  await expect(app.dialog.locator("input:invalid")).toHaveAttribute("type", "date");
  await expect(app.page.getByRole("status", { includeHidden: true })).toContainText("Denied");
});

for (const scenario of ["route-is-replaced", "custom-rule"]) {
  test(`waiver admits scenario ${scenario}`, async ({ app }) => {
    await app.openScenario(getScenarioTitle(scenario));
    await waiveFirstDenial(app, "migration");
    await expect(app.status).toHaveText("Admitted with warnings");
  });
}
