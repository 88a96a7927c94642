/** Share links and drafts must not lose the user's text, or share the cluster without consent. */

import { createHash } from "node:crypto";
import { decodeFragment, encodeFragment, MAX_DECOMPRESSED_BYTES, MAX_FRAGMENT_LENGTH } from "../src/project/shareLink";
import { generateCluster, getScenarioTitle } from "./support/examples";
import { buildFragment, decodeLink } from "./support/links";
import { expect, Playground, test } from "./support/playground";

test("share link reproduces findings in another browser", async ({ app, browser }) => {
  await app.setReplicas(5);
  await app.setPaneText("Settings", "rules: {quota.replicas: warn} # ünïcödé 🚀");
  const link = await app.createShareLink();

  const recipient = new Playground(await browser.newPage());
  await recipient.open(link);
  await expect(recipient.status).toHaveText("Admitted with warnings");
  expect(await recipient.getPaneText("Manifests")).toContain("replicas: 5");
  expect(await recipient.getPaneText("Settings")).toContain("ünïcödé 🚀");
  await recipient.page.close();
});

test("share link omits cluster unless option is checked", async ({ app }) => {
  const cluster = generateCluster(1);
  await app.loadFile("Cluster", cluster);
  const [linkWithoutCluster, linkWithCluster] = [
    await app.createShareLink(),
    await app.createShareLink({ withCluster: true }),
  ];
  expect(Object.keys(decodeLink(linkWithoutCluster))).toEqual(["manifests", "settings", "examplePlatform"]);

  await app.open(linkWithoutCluster);
  await expect(app.notice).toContainText("omits the cluster");
  expect(await app.getPaneText("Cluster")).toBe("");
  await app.open(linkWithCluster);
  await expect.poll(() => app.getPaneText("Cluster")).toBe(cluster);
});

// A minimal link in the version 1 format, which every release must open.
const VERSION_1_LINK = "v1.eJyrVspNzMtMSy0uKVayUlJWgPMUDq-MyVPSUSpOLSnJzEsHyRaV5qQWWylU14IlknNKi0tSi8C6oOyYPKVaAJ6kHI0";

test("version 1 link restores all panes", async ({ app }) => {
  await app.open(`./#${VERSION_1_LINK}`);
  await expect(app.title).toHaveText("Shared link");
  expect(await app.getPaneTexts()).toEqual({
    manifests: "# manifests é\n",
    cluster: "# cluster\n",
    settings: "rules: {}\n",
  });
});

test("version 1 draft restores all panes", async ({ app, page }) => {
  const texts = { manifests: "# manifests\n", cluster: "# cluster\n", settings: "rules: {}\n" };
  await page.evaluate(
    (draft) =>
      new Promise((resolve) => {
        const request = indexedDB.open("mcpg-policies-playground");
        request.onsuccess = () => {
          const transaction = request.result.transaction("drafts", "readwrite");
          transaction.objectStore("drafts").put(draft, draft.id);
          transaction.oncomplete = () => resolve(null);
        };
      }),
    { version: 1, id: "1-2", savedAt: 1_700_000_000_000, title: "Old", hint: "Still here", texts },
  );
  await page.evaluate(() => sessionStorage.setItem("mcpg-policies-playground.draft", "1-2"));
  await page.reload();
  await expect(page.locator(".scenario-header")).toContainText("Still here");
  expect(await app.getPaneTexts()).toEqual(texts);
});

for (const [description, fragment, expectedMessage] of [
  ["truncated", VERSION_1_LINK.slice(0, -6), "truncated"],
  ["of wrong type", buildFragment('{"manifests": 1}'), "corrupt"],
  ["of later version", "v2.abc", "newer version"],
  ["oversized", buildFragment(" ".repeat(MAX_DECOMPRESSED_BYTES + 1)), "too large"],
]) {
  test(`share link shows error and changes nothing when ${description}`, async ({ app, page }) => {
    await app.open(`./#${fragment}`);
    await expect(app.notice).toContainText(expectedMessage);
    await expect(page).toHaveURL("./");
    await expect(app.findings).toHaveText([/quota\.replicas/]);
  });
}

test("share link enforces its size limits", async () => {
  const buildStateOfSize = (byteCount: number) => ({
    manifests: "x".repeat(byteCount - '{"manifests":"","settings":""}'.length),
    settings: "",
  });
  const largest = buildStateOfSize(MAX_DECOMPRESSED_BYTES);
  expect((await decodeFragment(await encodeFragment(largest))).manifests).toHaveLength(largest.manifests.length);
  await expect(encodeFragment(buildStateOfSize(MAX_DECOMPRESSED_BYTES + 1))).rejects.toThrow("too large");

  const buildIncompressibleState = (outputLength: number) => ({
    manifests: createHash("shake128", { outputLength }).digest("base64"),
    settings: "",
  });
  expect(await decodeFragment(await encodeFragment(buildIncompressibleState(365_000)))).toEqual(
    buildIncompressibleState(365_000),
  );
  await expect(encodeFragment(buildIncompressibleState(376_000))).rejects.toThrow("too large");
  await expect(decodeFragment("v1.".padEnd(MAX_FRAGMENT_LENGTH + 1, "A"))).rejects.toThrow("too large");
});

test("edits to share link persist after reload", async ({ app, page }) => {
  await app.open(await app.createShareLink());
  await expect(app.title).toHaveText("Shared link");
  await app.setReplicas(3);
  await app.waitUntilSaved();
  await page.reload();
  await expect(app.status).toHaveText("Admitted");
  expect(await app.getPaneText("Manifests")).toContain("replicas: 3");
});

test("edits are saved as draft when scenario or link is opened", async ({ app, page }) => {
  await app.setReplicas(6);
  await app.openScenario(getScenarioTitle("plugin-not-allowed"));
  await expect(app.notice).toContainText("saved as a draft");
  await app.getButton("Go back").click();
  await expect(app.getEditor()).toContainText("replicas: 6");

  await page.goto("about:blank");
  await app.open(`./#${VERSION_1_LINK}`);
  await expect(app.notice).toContainText("saved as a draft");
  await app.getButton("Scenarios").click();
  await app.drafts.getByText(getScenarioTitle("01")).click();
  await expect(app.getEditor()).toContainText("replicas: 6");

  await app.deleteDraft(app.drafts);
  await expect(app.title).toHaveText("Your own cluster");
});

test("both versions persist when two tabs edit one draft", async ({ app }) => {
  await app.setReplicas(4);
  await app.waitUntilSaved();
  const secondTab = await app.openTab();
  for (const [tab, replicas] of [
    [secondTab, 5],
    [app, 6],
  ] as const) {
    await tab.setReplicas(replicas);
    await tab.waitUntilSaved();
  }
  await Promise.all([app.page.reload(), secondTab.page.reload()]);
  await expect(secondTab.getEditor()).toContainText("replicas: 5");
  await expect(app.getEditor()).toContainText("replicas: 6");
});

test("page warns and confirms discard when edits cannot be saved", async ({ app, page }) => {
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("The disk is full.", "QuotaExceededError");
    };
  });
  await app.setReplicas(6);
  await expect(app.notice).toContainText("could not save your edits");
  await app.getButton("Scenarios").click();
  const dismissal = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await app.dialog.getByText(getScenarioTitle("plugin-not-allowed")).click();
  await dismissal;
  await expect(app.getEditor()).toContainText("replicas: 6");
});
