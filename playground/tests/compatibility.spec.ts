/** Share links and browser storage that version 0.1.0 wrote must open without loss in every later version. */

import type { Page } from "@playwright/test";
import storage from "./fixtures/v0.1.0/browser-storage.json" with { type: "json" };
import shareLinks from "./fixtures/v0.1.0/share-links.json" with { type: "json" };
import { generateCluster } from "./support/examples";
import { expect, test } from "./support/playground";
import { dumpStorage } from "./support/storage";

const { records } = storage.indexedDB;
const [draft] = Object.values(records).filter(({ id }) => id !== "unedited");

/** Replaces the origin's storage with the fixture. The database is created here, with the fixture's schema. */
async function restoreStorage(page: Page, sessionEntries = storage.sessionStorage) {
  // A page of the same origin that does not open the database.
  await page.goto("icon.svg");
  await page.evaluate(
    async ({ fixture, sessionEntries }) => {
      const { database, version, store, records } = fixture.indexedDB;
      indexedDB.deleteDatabase(database);
      const request = indexedDB.open(database, version);
      request.onupgradeneeded = () => {
        const objectStore = request.result.createObjectStore(store);
        for (const [key, record] of Object.entries(records)) objectStore.put(record, key);
      };
      await new Promise((resolve) => (request.onsuccess = resolve));
      request.result.close();
      Object.assign(localStorage, fixture.localStorage);
      sessionStorage.clear();
      Object.assign(sessionStorage, sessionEntries);
    },
    { fixture: storage, sessionEntries },
  );
}

for (const [variant, expectedCluster, expectedStatus] of [
  ["withCluster", shareLinks.texts.cluster, "Admitted with warnings"],
  ["withoutCluster", "", "No result"],
  ["examplePlatform", generateCluster(0), "Admitted with warnings"],
] as const) {
  test(`share link opens all panes: ${variant}`, async ({ app }) => {
    await app.open(`./${shareLinks.fragments[variant]}`);
    await expect(app.title).toHaveText("Shared link");
    expect(await app.getPaneTexts()).toEqual({ ...shareLinks.texts, cluster: expectedCluster });
    await expect(app.status).toHaveText(expectedStatus);
  });
}

test("unedited record is restored on load", async ({ app, page }) => {
  await restoreStorage(page);
  await app.open();
  await expect(app.title).toHaveText(records.unedited.title);
  await expect(page.locator(".scenario-header p")).toHaveText(records.unedited.hint.replaceAll("`", ""));
  expect(await app.getPaneTexts()).toEqual(records.unedited.texts);
});

test("draft is restored on load when session storage names it", async ({ app, page }) => {
  await restoreStorage(page, { "mcpg-policies-playground.draft": draft.id });
  await app.open();
  await expect(app.title).toHaveText(`${draft.title} edited`);
  await expect(page.locator(".scenario-header p")).toHaveText(draft.hint);
  expect(await app.getPaneTexts()).toEqual(draft.texts);
});

test("draft opens from draft list", async ({ app, page }) => {
  await restoreStorage(page);
  await app.open();
  await app.getButton("Scenarios").click();
  await expect(app.drafts).toHaveCount(1);
  await app.drafts.getByText(draft.title).click();
  await expect(app.title).toHaveText(`${draft.title} edited`);
  expect(await app.getPaneTexts()).toEqual(draft.texts);
});

test("unedited record is listed, opens whole and can be deleted in new tab", async ({ app, page }) => {
  await restoreStorage(page, { "mcpg-policies-playground.draft": "" });
  await app.open();
  await expect(app.title).toHaveText(`${draft.title} edited`);
  await app.getButton("Scenarios").click();
  await app.uneditedProjects.getByText(records.unedited.title).click();
  await expect(app.title).toHaveText(records.unedited.title);
  expect(await app.getPaneTexts()).toEqual(records.unedited.texts);

  await app.deleteDraft(app.uneditedProjects);
  expect(await dumpStorage(page)).not.toContain(records.unedited.title);
});

test("unedited record moves to new draft when edited", async ({ app, page }) => {
  await restoreStorage(page);
  await app.open();
  await app.setPaneText("Settings", "# edited");
  await app.waitUntilSaved();
  await page.reload();
  await expect(app.title).toHaveText(`${records.unedited.title} edited`);
  expect(await app.getPaneTexts()).toEqual({ ...records.unedited.texts, settings: "# edited" });
  expect(await dumpStorage(page)).not.toContain('"unedited"');
});

test("theme is restored on load", async ({ app, page }) => {
  await restoreStorage(page);
  await app.open();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
