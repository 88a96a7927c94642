/** Opened files: their errors name the file, and Undo discards no later edit. */

import { buildManifest } from "./support/examples";
import { dropFiles } from "./support/files";
import { expect, test } from "./support/playground";

const buildGateway = (name: string) =>
  buildManifest("MCPGGateway", name, "platform", "image: {tag: 1.0.0}", "config: {}");
const INVALID_YAML = "a: 1\nb: c: d\n";

test("Undo is removed by next edit, and editor still undoes each step", async ({ app, page }) => {
  await app.loadFile("Manifests", buildGateway("edge"));
  await expect(app.getButton("Undo")).toBeVisible();
  await app.moveCursorToLineEnd("config:");
  await page.keyboard.insertText(" # typed");
  await expect(app.getButton("Undo")).toBeHidden();

  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.getEditor()).toHaveText(buildGateway("edge").replaceAll("\n", ""));
  await page.keyboard.press("ControlOrMeta+z");
  await expect(app.getEditor()).toContainText("replicas: 8");
});

test("Undo restores previous file when two are opened in turn", async ({ app, page }) => {
  await app.loadFile("Manifests", buildGateway("first"));
  await dropFiles(page, { "second.yaml": buildGateway("second") });
  await expect(app.notice).toContainText("second.yaml replaced the manifests.");
  await app.getButton("Undo").click();
  await expect(app.getEditor()).toContainText("name: first");
});

for (const pane of ["Manifests", "Cluster"] as const) {
  test(`syntax error names its file and line after edit and reload in ${pane} pane`, async ({ app, page }) => {
    await app.selectTab(pane);
    await dropFiles(page, { "a.yaml": buildGateway("a"), "b.yaml": INVALID_YAML, "c.yaml": buildGateway("c") });
    await expect(app.notice).toContainText("Error at line 2 of b.yaml");
    await expect(app.errors).toHaveText([/line 13.*line 2 of b\.yaml/]);

    await app.moveCursorToLineEnd("config:", pane);
    await page.keyboard.insertText("\n# added");
    await app.waitUntilSaved();
    await page.reload();
    await expect(app.errors).toHaveText([/line 14.*line 2 of b\.yaml/]);
  });
}

test("duplicate object names both files", async ({ app, page }) => {
  await dropFiles(page, { "a.yaml": buildGateway("edge"), "b.yaml": buildGateway("edge") });
  await expect(app.errors).toHaveText([/line \d+ of a\.yaml and line \d+ of b\.yaml/]);
});

test("files are joined without error despite markers, directives, JSON and line break in name", async ({
  app,
  page,
}) => {
  const metadata = { name: "d", namespace: "platform" };
  const spec = { image: { tag: "1.0.0" }, config: {} };
  await dropFiles(page, {
    "a\nb: c: d.yaml": buildGateway("a"),
    "b.yaml": `\ufeff---\n${buildGateway("b")}`.replaceAll("\n", "\r\n"),
    "c.yaml": `# comment\n%YAML 1.2\n---\n${buildGateway("c")}`,
    "d.json": JSON.stringify({ apiVersion: "mcpg.dev/v1alpha1", kind: "MCPGGateway", metadata, spec }, null, "\t"),
  });
  await expect(page.getByRole("status")).toContainText("4 checked");
  await expect(app.status).toHaveText("Admitted");
});

test("file errors are in viewport when phone is scrolled to editor", async ({ app, page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await app.getButton("Open files").evaluate((button) => button.scrollIntoView());
  for (const [text, expectedMessage] of [
    ["\0", "b.yaml cannot be read"],
    [INVALID_YAML, "line 2 of b.yaml"],
  ]) {
    await dropFiles(page, { "a.yaml": buildGateway("a"), "b.yaml": text });
    await expect(app.notice).toContainText(expectedMessage);
    await expect(app.notice).toBeInViewport({ ratio: 1 });
  }
});

test("finding names its file when several are opened", async ({ app, page }) => {
  await dropFiles(page, { "a.yaml": buildGateway("a"), "b.yaml": `${buildGateway("b")}  replcas: 2\n` });
  await expect(app.findings).toHaveText([/MCPGGateway platform\/b, at line 9 of b\.yaml/]);
});
