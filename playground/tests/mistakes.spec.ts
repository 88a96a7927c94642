/** A mistake in a pane is marked at its line, and never gives a plain "Admitted". */

import type { Page } from "@playwright/test";
import { buildManifest, generateCluster, getScenarioTitle } from "./support/examples";
import { expect, test } from "./support/playground";

const TENANT = buildManifest(
  "MCPGTenant",
  "payments",
  null,
  "namespaces: [payments]",
  "quotas:",
  "  maxReplicasPerGateway: 3",
);
const GATEWAY = buildManifest("MCPGGateway", "edge", "platform", "image:", "  tag: 1.0.0", "config: {}");

/** Returns the lines of the visible editor that have a mark. */
const getMarkedLines = (page: Page) => page.locator(".editor:visible .cm-line:has(.cm-lintRange, .cm-lintPoint)");

test("mistake in cluster is marked at its line", async ({ app, page }) => {
  const otherObjects = generateCluster(0).replace(
    /name: payments\n(spec:\n {2}namespaces: ).*/,
    "name: other\n$1[other]",
  );
  for (const [text, mistake, expectedStatus] of [
    ["maxReplicasPerGateway", "maxReplicasPerGatewa", "No result"],
    ["kind: MCPGTenant", "kind: MCPGTenan", "No result"],
    ["kind: MCPGTenant", "kind: Tenant", "No result"],
    ["apiVersion: mcpg.dev", "apiVersion: mcgp.dev", "No result"],
    // These can be a field or a kind of a newer release.
    ["maxReplicasPerGateway", "maxInstances", "Admitted with warnings"],
    ["quotas:", "limits:", "Admitted with warnings"],
    ["kind: MCPGTenant", "kind: MCPGTeam", "Admitted with warnings"],
  ]) {
    await app.setPaneText("Cluster", `${TENANT.replace(text, mistake)}---\n${otherObjects}`);
    await page.keyboard.press("ControlOrMeta+Home");
    await expect(getMarkedLines(page)).toContainText([mistake]);
    await expect(app.status).toHaveText(expectedStatus);
  }
});

test("unfinished document or misspelled kind in manifests is marked at its line", async ({ app, page }) => {
  for (const [document, expectedLine, expectedStatus] of [
    ["apiVer", "apiVer", "No result"],
    ["apiVersion: v1", "apiVersion: v1", "No result"],
    ["kind: ConfigMap", "kind: ConfigMap", "No result"],
    [buildManifest("MCPGRout", "a", "payments", "{}"), "kind: MCPGRout", "Denied"],
    [buildManifest("MCPGRo", "a", "payments", "{}"), "kind: MCPGRo", "Denied"],
    [buildManifest("MCPGPath", "a", "payments", "{}"), "kind: MCPGPath", "Admitted with warnings"],
  ]) {
    await app.setPaneText("Manifests", `${GATEWAY}---\n${document}`);
    await expect(getMarkedLines(page)).toHaveText([expectedLine]);
    await expect(app.status).toHaveText(expectedStatus);
  }
});

test("syntax error is marked at the line that has it", async ({ app, page }) => {
  for (const [text, mistake, expectedLine] of [
    ["apiVersion", "\tapiVersion", "apiVersion"],
    ["  name", "  \tname", "name: edge"],
    ["    tag", "    \ttag", "tag: 1.0.0"],
    ["  config", "\tconfig", "config"],
    ["  image:", "  repl\n  image:", "repl"],
    ["name: edge", "name: [edge", "name: [edge"],
  ]) {
    await app.setPaneText("Manifests", GATEWAY.replace(text, mistake));
    await expect(getMarkedLines(page)).toContainText([expectedLine]);
    await expect(getMarkedLines(page)).toHaveCount(1);
    await expect(app.status).toHaveText("No result");
  }
});

test("headline names the field that its message is about", async ({ app }) => {
  await app.setPaneText(
    "Manifests",
    buildManifest("MCPGTenant", "lab", null, "namespaces: [lab]", 'identityAttribute: {key: "", value: lab}'),
  );
  await expect(app.findings.locator("strong")).toContainText(["spec.identityAttribute.key: is "]);
});

test("rules are listed when CEL build cannot be loaded", async ({ app, context, page }) => {
  await app.openScenario(getScenarioTitle("custom-rule"));
  await app.setPaneText("Manifests", "");
  await app.waitUntilSaved();
  await context.route(/\/cel.*\.wasm$/, (route) => route.abort());
  await page.reload();
  await expect(app.status).toHaveText("No result");
  await app.getButton("Rules").click();
  await expect(app.dialog).toContainText(/[1-9]\d+ rules/);
});

test("rule list reports failure and recovers when no build can be loaded", async ({ app, context, page }) => {
  await context.route(/\.wasm$/, (route) => route.abort());
  await page.reload();
  await app.getButton("Rules").click();
  await expect(app.dialog).toContainText("The rules cannot be loaded");
  await expect(app.dialog).not.toContainText("0 rules");
  await context.unrouteAll();
  await app.dialog.getByRole("button", { name: "Try again" }).click();
  await expect(app.dialog).toContainText(/[1-9]\d+ rules/);
});

test("error renders code spans without backticks", async ({ app }) => {
  await app.setPaneText("Manifests", GATEWAY.replace("  image:", "  repl\n  image:"));
  await expect(app.errors.locator("code")).toHaveText(["key: value"]);
  await expect(app.errors).not.toContainText("`");
});

test("Mutations tab makes no claim when check has no result", async ({ app, page }) => {
  const panel = page.getByRole("tabpanel", { name: "Mutations" });
  await app.selectTab("Mutations");
  await expect(panel).toContainText("No module mutates these objects.");
  await app.setPaneText("Manifests", "a: [");
  await expect(panel).toHaveText("Mutations are shown when the check has a result.");
});
