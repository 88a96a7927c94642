/** The Access tab, and the marks of deleted objects. */

import { buildManifest, generateCluster, getScenarioTitle } from "./support/examples";
import { dropFiles } from "./support/files";
import { expect, Playground, test } from "./support/playground";

const DELETED_ROUTE = "MCPGRoute payments/invoices";

test.use({ scenario: null });

test("first visit shows widened access until new route lists the tool", async ({ app, page }) => {
  await expect(app.status).toHaveText("Denied");
  await expect(app.findings).toHaveText([/route\.tools\.exposed MCPGRoute payments\/invoices \(deleted\)/]);
  await expect(app.accessChanges).toHaveText([/widened.*billing\.refunds.*tenants payments.*authenticated/]);

  await app.moveCursorToLineEnd("id: billing.invoices");
  await page.keyboard.insertText("\n      - id: billing.refunds");
  await expect(app.status).toHaveText("Admitted");
  await expect(page.getByRole("heading", { name: "This change does not affect access" })).toBeVisible();
  await expect(app.accessRows.filter({ hasText: "billing.refunds" })).toContainText("via payments/billing");
});

test("deletion is removed by Restore, and comes back with the editor's undo", async ({ app, page }) => {
  const manifests = await app.getPaneText("Manifests");
  await app.getButton(`Restore ${DELETED_ROUTE}`).click();
  await expect(app.status).toHaveText("Admitted");
  await expect(app.getButton("Delete an object")).toBeFocused();
  await expect(app.accessChanges).toHaveCount(0);
  expect(await app.getPaneText("Manifests")).toBe(manifests.replace(/^#.*\n/, ""));

  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.accessChanges).toHaveCount(1);
});

test("deleted object leaves the diagram, and has a DELETE response", async ({ app, page }) => {
  await app.selectTab("Tenancy");
  await expect(app.diagram.getByText("billing")).toBeVisible();
  await expect(app.diagram.getByText("invoices")).toHaveCount(0);
  await app.selectTab("Response");
  const responses = page.getByRole("list", { name: "Responses" }).getByRole("listitem");
  await expect(responses).toHaveText([/billing CREATE[^]*"allowed": true/, /invoices DELETE[^]*"allowed": false/]);
});

test("deletion persists in draft and in share link without cluster", async ({ app, page, browser }) => {
  await app.deleteObject("MCPGRoute research/papers");
  await app.waitUntilSaved();
  await page.reload();
  await expect(app.accessChanges).toHaveText([/billing\.refunds/, /library\.search/]);

  const recipient = new Playground(await browser.newPage());
  await recipient.open(await app.createShareLink());
  await expect(recipient.accessChanges).toHaveText([/billing\.refunds/, /library\.search/]);
  await recipient.page.close();
});

test("selected tab is reset when another scenario is opened", async ({ app, page }) => {
  await app.getButton(`Restore ${DELETED_ROUTE}`).click();
  await expect(page.getByRole("heading", { name: "This change does not affect access" })).toBeVisible();
  await app.openScenario(getScenarioTitle("default-labels"));
  await expect(page.getByRole("tabpanel", { name: "Mutations" })).toContainText("tier: standard");
});

test("deletion dialog follows dropped file, and explains why it lists no object", async ({ app, page }) => {
  await app.selectTab("Cluster");
  await app.getButton("Delete an object").click();
  await expect(app.getButton("MCPGTenant research")).toBeVisible();
  await dropFiles(page, { "cluster.yaml": buildManifest("MCPGRoute", "invoices", "payments", "{}") });
  await expect(app.dialog).toContainText("already replaces or deletes every object");
  await dropFiles(page, { "cluster.yaml": "" });
  await expect(app.dialog).toContainText("The Cluster pane has no objects.");
});

test("deletion can be added to a stream of JSON objects", async ({ app, page }) => {
  const buildConfigMap = (name: string) => JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
  await app.setPaneText("Manifests", `${buildConfigMap("a")}\n${buildConfigMap("b")}\n`);
  await app.deleteObject("MCPGRoute research/papers");
  await expect(page.getByRole("status")).toContainText("1 deleted, 1 denied, 2 skipped");
});

test("mark is an error at its line unless it names a cluster object that the manifests lack", async ({ app }) => {
  const route = buildManifest("MCPGRoute", "invoices", "payments", "gatewayRef: {name: a}", "match: {tools: []}");
  for (const [reference, expectedError] of [
    ["MCPGRoute payments/invoice", /is not in the Cluster pane.*line 2/],
    [DELETED_ROUTE, /is also in the Manifests pane.*line 2/],
    ["MCPGRoute", /names no object.*line 2/],
  ] as const) {
    await app.setPaneText("Manifests", `# A comment\n# playground: delete ${reference}\n${route}`);
    await expect(app.errors).toHaveText([expectedError]);
    await expect(app.accessRows).toHaveCount(0);
  }
});

test("access is unknown, and not unchanged, when gateway is missing", async ({ app, page }) => {
  const spec = ["gatewayRef: {name: lab}", "match: {tools: [{id: a}]}", "attributes: {tenant: research}"];
  await app.setPaneText("Manifests", buildManifest("MCPGRoute", "lab", "research", ...spec));
  await app.selectTab("Access");
  await expect(page.getByRole("tabpanel", { name: "Access" })).toContainText(/widens access is unknown.*research\/lab/);
});

test("access of 5,000 objects is paginated and filtered, and is computed only for the visible tab", async ({
  app,
  page,
}) => {
  await app.loadFile("Cluster", generateCluster(1000));
  await expect(app.getButton("Show more (1,944 remaining)")).toBeVisible();
  await page.getByLabel("Filter the tools").fill("team-777 write");
  await expect(app.accessRows).toHaveText([/via team-777\/write/]);
  await app.deleteObject("MCPGRoute team-777/write");
  await expect(app.accessRows).toHaveText([/no route/]);

  await app.selectTab("Response");
  const calledMethods = await page.evaluateHandle(() => {
    const methods: unknown[] = [];
    // eslint-disable-next-line @typescript-eslint/unbound-method -- The proxy passes the receiver on.
    Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
      apply(postMessage, worker, args: [{ method?: string }]) {
        methods.push(args[0].method);
        Reflect.apply(postMessage, worker, args);
      },
    });
    return methods;
  });
  await app.setPaneText("Manifests", "");
  await expect(app.status).toHaveText("Nothing to check");
  expect(await calledMethods.jsonValue()).toContain("check");
  expect(await calledMethods.jsonValue()).not.toContain("compareAccess");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`Access tab and its dialog are accessible and fit 360px in ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 360, height: 740 });
    await expect(app.accessChanges).toHaveCount(1);
    expect(await app.findAccessibilityViolations()).toEqual([]);
    await expect(page.getByRole("tab", { name: "Response" })).toBeVisible();
    expect(await page.locator(".details").evaluate((panel) => panel.scrollWidth - panel.clientWidth)).toBe(0);
    await app.getButton("Delete an object").click();
    await expect(app.getButton("MCPGTenant research")).toBeVisible();
    expect(await app.findAccessibilityViolations()).toEqual([]);
  });
}
