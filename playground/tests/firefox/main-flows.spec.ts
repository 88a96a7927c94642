import { getScenarioTitle } from "../support/examples";
import { expect, test } from "./playground";

const SCENARIO_TITLE = getScenarioTitle("too-many-replicas");
const STATUS = "[role=status] h2";
const FINDINGS = "ul[aria-label=Findings]";

test("first visit and scenarios show their results", async ({ openApp }) => {
  const app = await openApp();
  await app.expectText("[role=status]", "checked");
  await app.openScenario(getScenarioTitle("route-not-accepted"));
  await app.expectText(FINDINGS, "route.gateway.accepts");
  await app.clickText("[role=tab]", "Tenancy");
  await app.expectText("[aria-label='Tenancy diagram']", "payouts");
  await app.openScenario(getScenarioTitle("custom-rule"));
  await app.expectText(FINDINGS, "custom.costCentre");
});

test("edit removes and adds finding", async ({ openApp }) => {
  const app = await openApp();
  await app.openScenario(SCENARIO_TITLE);
  await app.setReplicas(3);
  await app.expectText(STATUS, "Admitted");
  await app.setReplicas(7);
  await app.expectText(FINDINGS, "quota.replicas");
  await app.expectText(".cm-lintRange-error", "7");
});

test("share link reproduces result in another profile", async ({ openApp }) => {
  const settings = "rules: {quota.replicas: warn} # ünïcödé";
  const sender = await openApp();
  await sender.openScenario(SCENARIO_TITLE);
  await sender.setReplicas(5);
  await sender.clickText("[role=tab]", "Settings");
  await sender.page.type("#panel-settings .cm-content", settings);
  await sender.clickText("header button", "Share");
  await sender.page.waitForSelector("input[aria-label=Link]");
  const readLink = () => sender.page.$eval("input[aria-label=Link]", ({ value }) => value);
  await expect.poll(readLink).toContain("#v1.");

  const recipient = await openApp(await readLink());
  await recipient.expectText(STATUS, "Admitted with warnings");
  await recipient.expectText("#panel-manifests", "replicas: 5");
  await recipient.clickText("[role=tab]", "Settings");
  await recipient.expectText("#panel-settings", settings);
});

test("draft is restored after reload until it is deleted", async ({ openApp }) => {
  const app = await openApp();
  await app.openScenario(SCENARIO_TITLE);
  await app.setReplicas(2);
  await app.clickText("header button", "Scenarios");
  await app.expectText("[aria-label=Drafts]", "replicas: 2");
  await app.page.reload();
  await app.expectText(".scenario-header h2", `${SCENARIO_TITLE} edited`);
  await app.expectText("#panel-manifests", "replicas: 2");

  app.page.once("dialog", (dialog) => void dialog.accept());
  await app.clickText("header button", "Scenarios");
  await app.clickText("dialog button", "Delete all");
  await app.expectText(".scenario-header h2", "Your own cluster");
});
