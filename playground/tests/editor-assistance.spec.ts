import { buildManifest, generateCluster } from "./support/examples";
import { expect, test, type Playground } from "./support/playground";

type Pane = Parameters<Playground["setPaneText"]>[0];

const GATEWAY = "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGateway\n";
const CUSTOM_RULE = "validations:\n- {id: custom.owner, kinds: [MCPGGateway], expression: 'true', message: <b>x</b>}\n";

/** Replaces the text of `pane` with `markedText`, and moves the cursor to where that has a `^`. */
async function setMarkedText(app: Playground, markedText: string, pane: Pane = "Manifests") {
  const [textBefore, textAfter] = markedText.split("^");
  await app.setPaneText(pane, textBefore + textAfter);
  for (let pressCount = [...textAfter].length; pressCount > 0; pressCount--) await app.page.keyboard.press("ArrowLeft");
}

const getLabels = ({ page }: Playground) => page.getByRole("option").locator(".cm-completionLabel");

/** Returns the lines that the editor renders, which are all the lines of a short text. */
const getLines = (app: Playground, pane?: Pane) => app.getEditor(pane).locator(".cm-line").allTextContents();

/** Moves the pointer over the last occurrence of `text` that has its own syntax token, and returns the tooltip. */
async function hoverToken(app: Playground, text: string, pane?: Pane) {
  await app.page.mouse.move(0, 0);
  await app.getEditor(pane).getByText(text, { exact: true }).last().hover();
  return app.page.locator(".cm-tooltip-hover");
}

test("completion replaces whole word when cursor is inside it", async ({ app, page }) => {
  for (const [markedLine, expectedLine] of [
    ["spec: {rep^lcas: 2}", "spec: {replicas: 2}"],
    ["spec: {rep^xyz: 2}", "spec: {replicas: 2}"],
    ["spec: {config: {é: 🚀€}, rep^lcas: 2} # ü", "spec: {config: {é: 🚀€}, replicas: 2} # ü"],
  ]) {
    await setMarkedText(app, `# 日本語 🚀\n${GATEWAY}${markedLine}`);
    await page.keyboard.press("Control+Space");
    await expect(getLabels(app).first()).toHaveText("replicas");
    await getLabels(app).first().click();
    expect((await getLines(app)).at(-1)).toBe(expectedLine);
  }
});

test("completion opens while typing, and continues with values of inserted key", async ({ app, page }) => {
  await app.moveCursorToLineEnd("tag: 1.0.0");
  await page.keyboard.type("\npullP");
  await page.getByRole("option", { name: /^pullPolicy/ }).click();
  await page.getByRole("option", { name: "IfNotPresent" }).click();
  expect(await getLines(app)).toContain("    pullPolicy: IfNotPresent");
});

test("completion offers allowed values, kinds, fields of other APIs and custom rule ids", async ({ app, page }) => {
  const cases: [Pane, string, string][] = [
    ["Manifests", `${GATEWAY}spec:\n  service:\n    type: ^`, "LoadBalancer"],
    ["Manifests", `${GATEWAY}spec:\n  image:\n    pullPolicy: ^`, "Always"],
    ["Manifests", "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGPlugin\nspec:\n  pluginClass: ^", "tool_gate"],
    ["Cluster", "apiVersion: cert-manager.io/v1\nkind: Certificate\nspec:\n  ^", "dnsNames"],
    ["Settings", "validations:\n- kinds: [^]", "MCPGGateway"],
    ["Settings", `${CUSTOM_RULE}rules:\n  ^`, "custom.owner"],
    ["Settings", `${CUSTOM_RULE}exceptions:\n- rule: ^`, "custom.owner"],
  ];
  for (const [pane, markedText, label] of cases) {
    await setMarkedText(app, markedText, pane);
    await page.keyboard.press("Control+Space");
    await expect(getLabels(app).getByText(label, { exact: true }), markedText).toBeAttached();
    await page.keyboard.press("Escape");
  }
});

test("completion omits keys that mapping already has", async ({ app, page }) => {
  await setMarkedText(app, `${GATEWAY}spec:\n  replicas: 2\n  ^\n  image: {}`);
  await page.keyboard.press("Control+Space");
  await expect(getLabels(app).getByText("resources", { exact: true })).toBeAttached();
  await expect(getLabels(app).getByText(/^(replicas|image)$/)).toHaveCount(0);
});

test("completion and hover send bounded text to second worker when pane has 5,000 objects", async ({ app, page }) => {
  await app.loadFile("Cluster", `# 🚀\n${generateCluster(1000)}---\n${GATEWAY}spec:\n`);
  const getRequests = await page.evaluateHandle(() => {
    const requests: { worker: Worker; method: string; length: number }[] = [];
    const postMessage = Reflect.get(Worker.prototype, "postMessage");
    Worker.prototype.postMessage = function (this: Worker, request: { method: string }) {
      requests.push({ worker: this, method: request.method, length: JSON.stringify(request).length });
      postMessage.call(this, request);
    };
    return () => requests.filter(({ worker }) => worker !== requests.find(({ method }) => method === "check")?.worker);
  });
  await app.getEditor("Cluster").press("ControlOrMeta+End");
  await page.keyboard.type("  repl");
  await page.getByRole("option", { name: /^replicas/ }).click();
  expect((await getLines(app, "Cluster")).at(-1)).toBe("  replicas: ");
  // The end of such a long text has no syntax tokens yet. A single hover can open no tooltip under CPU load.
  const lastLine = app.getEditor("Cluster").locator(".cm-line").last();
  await expect(async () => {
    await page.mouse.move(0, 0);
    await lastLine.hover({ position: { x: 50, y: 10 } });
    await expect(page.locator(".cm-tooltip-hover")).toContainText("replicas: integer", { timeout: 5000 });
  }).toPass({ timeout: 30_000 });

  const requests = await getRequests.evaluate((get) => get().map(({ method, length }) => ({ method, length })));
  expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(["complete", "hover"]));
  expect(Math.max(...requests.map(({ length }) => length))).toBeLessThan(250_000);
});

test("hover explains field after non-ASCII text, and rule id", async ({ app }) => {
  await app.setPaneText("Manifests", `${GATEWAY}spec: {config: {a: 日本語日本語🚀🚀}, image: {}, replicas: 1}`);
  await expect(await hoverToken(app, "image")).toContainText("image: object");
  await app.setPaneText("Settings", "rules:\n  quota.replicas: warn\n");
  await expect(await hoverToken(app, "quota.replicas", "Settings")).toContainText("deny by default, in quota-caps");
});

test("documentation renders code spans, and user's markup as text", async ({ app, page }) => {
  await setMarkedText(app, `${CUSTOM_RULE}rules:\n  custom.^`, "Settings");
  await page.keyboard.press("Control+Space");
  const codeSpans = ["custom.owner", "<b>x</b>", "true"];
  await expect(page.locator(".cm-completionInfo code")).toHaveText(codeSpans);
  await expect(page.locator(".cm-completionInfo")).not.toContainText("`");

  await app.setPaneText("Settings", `${CUSTOM_RULE}rules:\n  custom.owner: warn\n`);
  const tooltip = await hoverToken(app, "custom.owner", "Settings");
  await expect(tooltip.locator("code")).toHaveText(codeSpans);
  await expect(tooltip).not.toContainText("`");
});

test("diagnostic renders code spans, and quoted value as text", async ({ app, page }) => {
  const diagnostic = page.locator(".cm-diagnostic");
  await app.setPaneText("Settings", "rules: a: b\n");
  await app.getEditor("Settings").locator(".cm-lintRange").first().hover();
  await expect(diagnostic.locator("code").first()).toBeVisible();
  await expect(diagnostic).not.toContainText("`");
  await expect(app.errors).not.toContainText("`");

  await page.mouse.move(0, 0);
  await app.setPaneText("Settings", "");
  const value = "a`b`<i>c</i>";
  await app.setPaneText("Manifests", buildManifest("MCPGGateway", "lab", "payments", `service: {type: "${value}"}`));
  await app.getEditor().locator(".cm-lintRange", { hasText: value }).first().hover();
  await expect(diagnostic.first()).toContainText(`"${value}"`);
});

test("Enter indents new line by its position in YAML", async ({ app, page }) => {
  const cases: [markedText: string, column: number][] = [
    ["spec:^", 2],
    ["spec:\n  image: # comment^", 4],
    ["spec:\n  replicas: 2^", 2],
    ["spec:\n  # note:^", 2],
    ["spec:\n  note: 'a:'^", 2],
    ["spec:^\n    a: 1", 4],
    ["items:^\n- a", 0],
    ["- name: x^", 2],
    ["items:\n  - name: x^", 4],
    ["items:\n  - match:^", 6],
    ["items:\n  - a^", 2],
    ["items:\n  - {a: b}^", 2],
    ["expression: |^", 2],
    ["expression: |\n  a ? b :^", 2],
    ["spec:\n  a: [^]", 4],
    ["spec:\n^  a: 1", 2],
  ];
  for (const [markedText, column] of cases) {
    await setMarkedText(app, markedText);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Enter");
    await page.keyboard.insertText("@");
    const lines = await getLines(app);
    expect.soft(lines.find((line) => line.includes("@"))?.indexOf("@"), markedText).toBe(column);
  }
});
