import type { Page } from "@playwright/test";
import { buildManifest, generateCluster, getScenarioTitle } from "./support/examples";
import { expect, test } from "./support/playground";

const buildRoute = (name: string, namespace: string) =>
  buildManifest(
    "MCPGRoute",
    name,
    namespace,
    "gatewayRef: {name: shared, namespace: platform}",
    `match: {tools: [{id: ${name}}]}`,
  );

const getUndrawnNote = (page: Page) => page.getByRole("note").filter({ hasText: "not drawn" });

const isClipped = (element: Element) =>
  element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight + 1;

test.beforeEach(({ app }) => app.selectTab("Tenancy"));

test("node shows quota usage and reveals its YAML when clicked", async ({ app }) => {
  await expect(app.diagram.getByRole("button", { name: /Gateway.*checkout.*Denied/ })).toContainText("8 > 3");
  await app.diagram.getByRole("button", { name: /Route.*invoices/ }).click();
  await expect(app.getEditor("Cluster")).toBeFocused();
  expect(await app.getSelectedText()).toMatch(
    /^apiVersion: .*\nkind: MCPGRoute\nmetadata:\n {2}name: invoices\n[^]*audit-log]\n?$/,
  );
});

test("diagram marks only denied edge", async ({ app }) => {
  const deniedEdges = app.diagram.locator(".edge[data-level=deny]");
  await expect(app.diagram.locator(".edge")).not.toHaveCount(0);
  await expect(deniedEdges).toHaveCount(0);
  await app.openScenario(getScenarioTitle("route-not-accepted"));
  await expect(deniedEdges).toHaveCount(1);
});

test("node describes its findings and references", async ({ app, page }) => {
  const gateway = app.diagram.getByRole("button", { name: /Gateway.*checkout/ });
  await expect(gateway).toHaveAccessibleDescription(/replica limit.* Refers to Plugin set payments\/filters\.$/);
  await gateway.hover();
  await expect(page.getByRole("tooltip")).toContainText("quota.replicas");
});

test.describe("denied edge", () => {
  test.use({ scenario: "plugin-not-allowed" });
  const name = "Denied reference from Plugin set payments/enrichment to Plugin web-scraper";

  test("has accessible name, and shows its finding on focus and reveals it on Enter", async ({ app, page }) => {
    const message = await app.findings.locator("strong").innerText();
    await app.diagram.getByRole("button", { name: /^Plugin set.*enrichment/ }).press("Tab");
    await expect(app.getButton(name)).toBeFocused();
    await expect(app.getButton(name)).toHaveAccessibleDescription(`${message}.`);
    await expect(page.getByRole("tooltip")).toContainText(message);
    await expect(page.getByRole("tooltip")).toBeInViewport({ ratio: 1 });
    await page.keyboard.press("Escape");
    await expect(page.getByRole("tooltip")).toBeHidden();

    await page.keyboard.press("Enter");
    await expect(app.getEditor()).toBeFocused();
    expect(await app.getSelectedText()).toMatch(/^(?!.*redactor).*scraper/s);
  });

  test("shows its finding when line is hovered, and reveals it when line is clicked", async ({ app, page }) => {
    const message = await app.findings.locator("strong").innerText();
    await app.selectTab("Settings");
    const { x, y } = await app.getButton(name).evaluate((marker) => {
      const { right, top, height } = marker.getBoundingClientRect();
      return { x: right + 40, y: top + height / 2 };
    });
    await page.mouse.move(x, y);
    await page.getByRole("tooltip").hover();
    await expect(page.getByRole("tooltip")).toContainText(message);
    await page.mouse.move(0, 0);
    await expect(page.getByRole("tooltip")).toBeHidden();

    await page.mouse.click(x, y);
    await expect(app.getEditor()).toBeFocused();
    expect(await app.getSelectedText()).toContain("scraper");
  });
});

test("denied edge starts in view at 1366x657", async ({ app, page }) => {
  await page.setViewportSize({ width: 1366, height: 657 });
  for (const scenario of ["route-not-accepted", "plugin-not-allowed", "tool-already-claimed"]) {
    await app.openScenario(getScenarioTitle(scenario));
    await expect(app.diagram.locator(".edge[data-level=deny] .arrowhead"), scenario).toBeInViewport();
    await expect(app.getButton(/^Denied reference/), scenario).toBeInViewport({ ratio: 0.99 });
  }
});

test("findings outside diagram are counted and can be revealed", async ({ app, page }) => {
  const note = getUndrawnNote(page);
  await expect(app.diagram).toBeVisible();
  await expect(note).toBeHidden();
  await app.openScenario(getScenarioTitle("wildcard-without-dns"));
  await expect(note).toHaveText("1 denial and 1 warning are not drawn: Certificate payments/checkout");

  await app.loadFile("Cluster", generateCluster(8));
  const namespaces = ["team-02", "team-03", "team-04", "team-05", "team-06", "team-07"];
  const routes = namespaces.map((team) => buildRoute(team, team).replaceAll("\n", ` # in ${team}\n`));
  await app.setPaneText("Manifests", routes.join("---\n"));
  await expect(note).toContainText("not drawn: MCPGRoute team-05/team-05 and 2 more objects");
  await note.getByRole("button").click();
  await expect(app.getEditor()).toBeFocused();
  await expect(app.getEditor().locator(".cm-activeLine")).toContainText("# in team-05");
});

test("deleted object is not drawn as present", async ({ app, page }) => {
  await app.setPaneText("Manifests", "# playground: delete MCPGRoute payments/invoices\n");
  await expect(getUndrawnNote(page)).toContainText("MCPGRoute payments/invoices");
  await expect(app.diagram.getByText("invoices")).toHaveCount(0);

  await app.setPaneText("Manifests", "# playground: delete MCPGPluginSet payments/filters\n");
  await expect(app.diagram.getByRole("button", { name: /filters/ })).toContainText("not found");
});

test("deletion selects its tenant in large cluster", async ({ app }) => {
  await app.loadFile("Cluster", generateCluster(12));
  await app.setPaneText("Manifests", "# playground: delete MCPGRoute team-07/read\n");
  await expect(app.diagram.getByText("team-07").first()).toBeVisible();
});

test("denied edge is counted as not drawn when its target exceeds node limit", async ({ app, page }) => {
  // The tenant, its namespace and the plugin set are three of the 60 nodes.
  const entries = Array.from(
    { length: 59 },
    (_, index) => `- {id: com.example.p${index}, pluginRef: {name: p${index}}}`,
  );
  await app.setPaneText("Manifests", buildManifest("MCPGPluginSet", "large", "payments", "entries:", ...entries));
  await expect(app.getButton(/^Denied reference/)).toHaveCount(57);
  await expect(getUndrawnNote(page)).toHaveText(/^2 denials.* are not drawn: MCPGPluginSet payments\/large$/);
});

test("long names are displayed completely", async ({ app, page }) => {
  const names = ["1", "2"].map((suffix) => `platform-engineering-observability-production-europe-west-www-${suffix}`);
  const objects = names.flatMap((name) => [
    buildManifest("MCPGTenant", name, null, `namespaces: [${name}]`),
    buildRoute(name, name),
  ]);
  await app.setPaneText("Manifests", objects.join("---\n"));
  await expect(app.diagram.getByText(/^platform-engineering/)).toHaveCount(6);
  for (const element of await page.locator(".node, .node button, .tiles button, .name").all()) {
    expect(await element.evaluate(isClipped), await element.innerText()).toBe(false);
  }
});

test("name is truncated when it exceeds 253 characters", async ({ app }) => {
  const [validName, invalidName] = ["a".repeat(253), "b".repeat(254)];
  await app.setPaneText(
    "Manifests",
    [validName, invalidName].map((name) => buildRoute(name, "payments")).join("---\n"),
  );
  await expect(app.diagram.getByText(/^a{253}$|^b{253}…$/)).toHaveCount(2);
});

test("tenant filter matches namespaces", async ({ app, page }) => {
  await app.loadFile("Cluster", generateCluster(12));
  const tenants = page.getByRole("list", { name: "Tenants" }).getByRole("button");
  await page.getByLabel("Filter the tenants").fill("Staging");
  await expect(tenants).toHaveText([/^payments.*Namespace payments-staging/]);
  await page.getByLabel("Filter the tenants").fill("absent");
  await expect(page.getByText("No tenant or namespace has this text")).toBeVisible();
});

test("diagram shows only changed or selected tenant among 50", async ({ app, page }) => {
  await app.loadFile("Cluster", generateCluster(48));
  const tenants = page.getByRole("list", { name: "Tenants" }).getByRole("button");
  const visibleTenants = app.diagram.locator(".tenant .name");
  await expect(tenants).toHaveCount(50);
  await expect(visibleTenants).toHaveText(["payments"]);

  await page.getByLabel("Filter the tenants").fill("37");
  await tenants.click();
  await expect(visibleTenants).toHaveText(["team-37"]);
  await app.getButton("Back to the change").click();
  await expect(visibleTenants).toHaveText(["payments"]);
});

test("HTML in object name is rendered as text", async ({ app, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const name = JSON.stringify(markup);
  const objects = [
    buildManifest("MCPGTenant", name, null, `namespaces: [${name}]`),
    buildManifest("MCPGRoute", name, name, `gatewayRef: {name: ${name}}`, "match: {tools: []}"),
  ];
  await app.setPaneText("Manifests", objects.join("---\n"));
  await expect(app.findings.first()).toContainText(markup);
  // The tenant, its namespace, the route and its missing gateway.
  await expect(app.diagram.getByText(markup)).toHaveCount(4);
  await expect(page.locator("main img[src=x]")).toHaveCount(0);
  await app.selectTab("Response");
  await expect(page.getByRole("list", { name: "Responses" })).toContainText(markup);
  await expect(page.locator("main img[src=x]")).toHaveCount(0);
});
