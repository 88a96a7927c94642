/** Each browser tab keeps its own content, and everything that is stored is listed and can be deleted. */

import { getScenarioTitle } from "./support/examples";
import { buildLink } from "./support/links";
import { expect, Playground, test } from "./support/playground";
import { dumpStorage, failStorageWrites } from "./support/storage";

const SCENARIO_TITLE = getScenarioTitle("too-many-replicas");
const OTHER_SCENARIO_TITLE = getScenarioTitle("plugin-not-allowed");
const PRIVATE_TEXT = "# private-cluster";
const PRIVATE_LINK = buildLink({ manifests: "# first", cluster: PRIVATE_TEXT });

async function openLink(app: Playground, link: string) {
  await app.open(link);
  await expect(app.page).toHaveURL("./");
}

/** Opens a tab with a copy of `app`'s session storage, as the browser's Duplicate command does. */
async function duplicateTab({ page }: Playground) {
  const [duplicate] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  return new Playground(duplicate);
}

async function expectTextAfterReload(app: Playground, expectedText: string) {
  await app.waitUntilSaved();
  await app.page.reload();
  await expect(app.getEditor()).toContainText(expectedText);
}

test("each tab keeps its link or scenario after reload", async ({ app }) => {
  const firstTab = await app.openTab(PRIVATE_LINK);
  const secondTab = await app.openTab(buildLink({ manifests: "# second" }));
  await secondTab.setPaneText("Settings", "# edited");
  await expectTextAfterReload(secondTab, "# second");
  await expectTextAfterReload(firstTab, "# first");
  await expect(firstTab.title).toHaveText("Shared link");
  await expectTextAfterReload(app, "replicas: 8");
  await expect(app.title).toHaveText(SCENARIO_TITLE);
});

test("link is kept when duplicated tab edits it", async ({ app }) => {
  await openLink(app, PRIVATE_LINK);
  const duplicate = await duplicateTab(app);
  await expect(duplicate.getEditor()).toHaveText("# first");
  await duplicate.setPaneText("Manifests", "# variant");
  await duplicate.getButton("Scenarios").click();
  await expect(duplicate.drafts).toHaveText([/# variant/]);
  await expect(duplicate.uneditedProjects).toHaveText([/# first/]);
  await expectTextAfterReload(duplicate, "# variant");
  await expectTextAfterReload(app, "# first");
});

test("draft is kept in tab that shows it when another tab edits it", async ({ app }) => {
  await app.setReplicas(4);
  await app.waitUntilSaved();
  const secondTab = await app.openTab();
  await secondTab.setReplicas(5);
  await app.getButton("Scenarios").click();
  await expect(app.drafts).toHaveText([/replicas: 5/, /open.*replicas: 4/]);
  await expectTextAfterReload(app, "replicas: 4");
  await expectTextAfterReload(secondTab, "replicas: 5");
});

test("unedited link can be reopened after scenario is opened", async ({ app }) => {
  await openLink(app, PRIVATE_LINK);
  await app.openScenario(OTHER_SCENARIO_TITLE);
  await app.getButton("Go back").click();
  await expect(app.getEditor()).toHaveText("# first");

  await app.openScenario(OTHER_SCENARIO_TITLE);
  await app.page.reload();
  await app.getButton("Scenarios").click();
  await app.uneditedProjects.getByText("Shared link").click();
  await expect(app.title).toHaveText("Shared link");
  expect(await app.getPaneTexts()).toEqual({ manifests: "# first", cluster: PRIVATE_TEXT, settings: "" });
});

test("unedited link is listed once, does not open at bare address, and can be deleted", async ({ app }) => {
  await openLink(app, PRIVATE_LINK);
  await app.openScenario(OTHER_SCENARIO_TITLE);
  await openLink(app, PRIVATE_LINK);
  await app.page.close();

  const newTab = await app.openTab();
  await expect(newTab.title).not.toContainText("Shared link");
  await newTab.getButton("Scenarios").click();
  await expect(newTab.uneditedProjects).toHaveText([/Shared link.*has its own cluster/]);
  await newTab.page.keyboard.press("Escape");
  expect(await dumpStorage(newTab.page)).toContain(PRIVATE_TEXT);
  await newTab.deleteDraft(newTab.uneditedProjects);
  expect(await dumpStorage(newTab.page)).not.toContain(PRIVATE_TEXT);
});

test("edited link leaves nothing in any tab when its draft is deleted", async ({ app }) => {
  await openLink(app, PRIVATE_LINK);
  await app.setPaneText("Manifests", "# edited");
  await app.waitUntilSaved();
  const duplicate = await duplicateTab(app);
  await expect(duplicate.getEditor()).toHaveText("# edited");

  await app.deleteDraft(app.drafts);
  await expect(duplicate.notice).toHaveText("“Shared link” was deleted in another tab.");
  for (const { title, page } of [app, duplicate]) {
    await expect(title).toHaveText("Your own cluster");
    expect(await dumpStorage(page)).not.toContain(PRIVATE_TEXT);
  }
});

test("Delete all removes drafts and links only when confirmed", async ({ app, page }) => {
  await app.setPaneText("Cluster", PRIVATE_TEXT);
  await openLink(app, PRIVATE_LINK);
  await app.getButton("Scenarios").click();
  const storedProjects = app.drafts.or(app.uneditedProjects);
  page.once("dialog", (dialog) => void dialog.dismiss());
  await app.getButton("Delete all").click();
  await expect(storedProjects).toHaveCount(2);

  page.once("dialog", (dialog) => void dialog.accept());
  await app.getButton("Delete all").click();
  await expect(storedProjects).toHaveCount(0);
  await expect(app.notice).toBeHidden();
  expect(await dumpStorage(page)).not.toContain(PRIVATE_TEXT);
});

test("Go back reports draft that another tab deleted", async ({ app }) => {
  await app.setReplicas(4);
  await app.openScenario(OTHER_SCENARIO_TITLE);
  const secondTab = await app.openTab();
  await secondTab.deleteDraft(secondTab.drafts);
  await app.getButton("Go back").click();
  await expect(app.notice).toHaveText("The draft cannot be opened. It was deleted.");
});

test("drafts of one scenario show their differences and precede scenarios", async ({ app }) => {
  for (const replicas of [4, 5]) {
    await app.setPaneText("Manifests", `# shared 1\n# shared 2\n${await app.getPaneText("Manifests")}`);
    await app.setPaneText("Settings", `# variant ${replicas}`);
    await app.openScenario(SCENARIO_TITLE);
  }
  await app.getButton("Scenarios").click();
  await expect(app.drafts).toHaveText([/\+ # variant 5settings/, /\+ # variant 4settings/]);
  await expect(app.dialog.getByRole("heading", { level: 3 })).toHaveText(["Drafts", "Scenarios"]);
});

for (const [description, changeText, expectedWarning] of [
  ["edits", (app: Playground) => app.setReplicas(6), "could not save your edits"],
  ["link", (app: Playground) => openLink(app, PRIVATE_LINK), "could not save the contents of this link"],
] as const) {
  test(`no draft is announced after discarding ${description} that cannot be saved`, async ({ app, page }) => {
    await failStorageWrites(page);
    await changeText(app);
    await expect(app.notice).toContainText(expectedWarning);
    page.once("dialog", (dialog) => void dialog.accept());
    await app.openScenario(OTHER_SCENARIO_TITLE);
    await expect(app.notice).toBeHidden();
  });
}

test("storage failure is reported until save succeeds", async ({ app, page }) => {
  await app.setReplicas(4);
  await app.waitUntilSaved();
  const restoreWrites = await failStorageWrites(page);
  await app.getButton("Scenarios").click();
  page.once("dialog", (dialog) => void dialog.accept());
  await app.getButton("Delete all").click();
  await expect(app.dialog.getByRole("alert")).toHaveText("Nothing was deleted. The disk is full.");
  await page.keyboard.press("Escape");

  await app.setReplicas(5);
  await expect(app.notice).toContainText("could not save your edits");
  await restoreWrites();
  await app.setReplicas(6);
  await expect(app.notice).toBeHidden();
  await expectTextAfterReload(app, "replicas: 6");
});

test("page works when browser blocks all storage", async ({ app, page }) => {
  await page.addInitScript(() => {
    for (const name of ["indexedDB", "localStorage", "sessionStorage"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("Access is denied.", "SecurityError");
        },
      });
    }
  });
  await page.reload();
  await app.openScenario(SCENARIO_TITLE);
  await app.setReplicas(3);
  await expect(app.status).toHaveText("Admitted");
  await expect(app.notice).toContainText("could not save your edits");
  await app.getButton("Scenarios").click();
  await expect(app.dialog.getByRole("alert")).toHaveText("This browser cannot load drafts. Access is denied.");
});
