import { buildManifest, getScenarioTitle } from "./support/examples";
import { expect, test } from "./support/playground";

test("scenario is denied until its manifest is fixed", async ({ app, page }) => {
  await expect(app.status).toHaveText("Denied");
  await expect(app.findings).toHaveText([/quota\.replicas/]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("8");

  await app.setReplicas(3);
  await expect(app.status).toHaveText("Admitted");
  await expect(page.locator(".cm-lintRange")).toHaveCount(0);
});

test("finding reveals its location and rule help when clicked", async ({ app }) => {
  await app.selectTab("Cluster");
  await app.findings.getByRole("button").first().click();
  await expect(app.getEditor()).toBeFocused();
  expect(await app.getSelectedText()).toBe("8");
  await expect(app.findings.getByRole("definition").last()).toContainText("quota-caps");
});

test("diagnostic underlines correct range after surrogate pairs", async ({ app, page }) => {
  const spec = "{config: {note: 🚀🚀}, replicas: 17, image: {tag: 1.0.0}}";
  await app.setPaneText("Manifests", buildManifest("MCPGGateway", "checkout", "payments", spec));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("17");
});

for (const pane of ["Manifests", "Cluster", "Settings"] as const) {
  test(`syntax error reports its line and no result in ${pane} pane`, async ({ app }) => {
    await app.setReplicas(3);
    await expect(app.status).toHaveText("Admitted");
    await app.setPaneText(pane, "a: 1\nb: c: d\n");
    await expect(app.status).toHaveText("No result");
    await expect(app.errors).toHaveText([/line 2/]);
    await expect(app.diagram).toBeHidden();
  });
}

test("status is not admitted when manifests are empty", async ({ app }) => {
  await app.setPaneText("Manifests", "");
  await expect(app.status).toHaveText("Nothing to check");
});

test("gateway is not admitted when no tenant exists", async ({ app }) => {
  await app.setPaneText("Cluster", "");
  await app.setPaneText(
    "Manifests",
    buildManifest("MCPGGateway", "lab", "research", "image: {tag: 1.0.0}", "config: {}"),
  );
  await expect(app.errors).toHaveText([/tenant/i]);
  await expect(app.status).toHaveText("No result");
});

test("settings complete rule ids and levels, and export as Helm values", async ({ app, page }) => {
  await app.setPaneText("Settings", "rules:\n  ");
  await page.keyboard.type("quota.rep");
  await page.getByRole("option", { name: /^quota\.replicas/ }).click();
  await page.keyboard.type("w");
  await page.getByRole("option", { name: "warn" }).click();
  await expect(app.status).toHaveText("Admitted with warnings");

  await app.getButton("Helm values").click();
  await app.getButton("Copy values").click();
  await expect.poll(() => app.readClipboard()).toBe("settings:\n  rules:\n    quota.replicas: warn\n");
});

test("misspelled rule id is reported with its location and closest match", async ({ app }) => {
  await app.setPaneText("Settings", "rules:\n  quota.replica: warn\n");
  await expect(app.errors).toHaveText([/quota\.replicas.*settings, line 2/]);
});

test("CEL build is fetched and run only for custom rules", async ({ app, page, requests }) => {
  const getCelRequests = () => requests.filter((url) => url.includes("/cel"));
  await app.setReplicas(3);
  await expect(app.status).toHaveText("Admitted");
  expect(getCelRequests()).toEqual([]);

  await app.openScenario(getScenarioTitle("custom-rule"));
  await expect(app.findings).toHaveText([/custom\.costCentre/]);
  expect(getCelRequests()).toContainEqual(expect.stringMatching(/\.wasm$/));
  await app.moveCursorToLineEnd("app: lab");
  await page.keyboard.insertText("\n    cost-centre: science");
  await expect(app.status).toHaveText("Admitted");
});

test("mutation is shown as diff and as response patch", async ({ app, page }) => {
  await app.openScenario(getScenarioTitle("hash-is-patched"));
  await expect(page.getByRole("deletion")).toHaveText(/1130E816AECB/);
  await expect(page.getByRole("insertion")).toHaveText(/1130e816aecb/);

  await app.selectTab("Response");
  const admissionReview = await page.getByRole("list", { name: "Responses" }).locator("pre").innerText();
  const { response } = JSON.parse(admissionReview) as { response: { allowed: boolean; patch: string } };
  expect(response.allowed).toBe(true);
  expect(JSON.parse(atob(response.patch))).toEqual([
    { op: "replace", path: "/spec/revocations/1/artifactSha256", value: expect.stringMatching(/^1130e816aecb/) },
  ]);
});

test("dropped files replace pane until undone", async ({ app, page }) => {
  const texts = ["one", "two"].map((name) =>
    buildManifest("MCPGGateway", name, "platform", "image: {tag: 1.0.0}", "config: {}"),
  );
  const dataTransfer = await page.evaluateHandle((texts) => {
    const transfer = new DataTransfer();
    for (const text of texts) transfer.items.add(new File([text.trim()], "gateway.yaml"));
    return transfer;
  }, texts);
  await app.getEditor().dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("status")).toContainText("2 checked");
  expect(await app.getPaneText("Manifests")).toBe(
    texts.map((text) => `# Opened file: gateway.yaml\n${text}`).join("---\n"),
  );

  await app.getButton("Undo").click();
  await expect(app.findings).toHaveText([/quota\.replicas/]);
});

test("file input accepts UTF-16 with CRLF and rejects binary data", async ({ app }) => {
  const text = buildManifest("MCPGGateway", "edge", "platform", "image: {tag: 1.0.0}", "config: {}");
  await app.loadFile("Manifests", Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"));
  await expect(app.status).toHaveText("Admitted");
  await app.loadFile("Manifests", Buffer.from([0x1f, 0x8b, 0, 0]));
  await expect(app.notice).toContainText("It is not a text file");
  expect(await app.getPaneText("Manifests")).toBe(text);
});

test("file input accepts 16 MiB and rejects one byte more", async ({ app }) => {
  const comments = `#${"x".repeat(1022)}\n`.repeat(16 * 1024);
  await app.loadFile("Manifests", `${comments}\n`);
  await expect(app.notice).toContainText("larger than 16 MiB");
  await app.loadFile("Manifests", comments);
  await expect(app.status).toHaveText("Nothing to check");
});

test("worker is replaced without losing text after error", async ({ app, page }) => {
  const worker = page.workers().find((candidate) => candidate.url().includes("/worker-"));
  const closed = worker?.waitForEvent("close");
  await worker?.evaluate(() => void setTimeout(() => reportError(new Error("injected error"))));
  expect(await closed).toBe(worker);
  await app.setReplicas(3);
  await expect(app.status).toHaveText("Admitted");
  expect(await app.getPaneText("Cluster")).toContain("kind: MCPGTenant");
});

test("check has no result until CEL build can be fetched", async ({ app, context }) => {
  await context.route(/\/cel.*\.wasm$/, (route) => route.abort());
  await app.openScenario(getScenarioTitle("custom-rule"));
  await expect(app.status).toHaveText("No result");
  await context.unrouteAll();
  await app.getButton("Try again").click();
  await expect(app.status).toHaveText("Denied");
});
