/** Compares the findings and the access on the page with those of the CLI. */

import { createHash } from "node:crypto";
import type { Locator } from "@playwright/test";
import type { PaneTexts } from "../src/engine/types";
import { runCliAccess, runCliCheck, type CliCallers, type CliFinding } from "./support/cli";
import { generateCluster, SCENARIOS } from "./support/examples";
import { expect, test, type Playground } from "./support/playground";

const SEED = "1";
const SAMPLE_SIZE = 16;

/** Returns, for each of `items`, the text of the elements that each of `selectors` matches. */
const getCells = (items: Locator, selectors: string[]) =>
  items.evaluateAll(
    (items, selectors) =>
      items.map((item) =>
        selectors.map((selector) =>
          Array.from(
            item.querySelectorAll(selector),
            (element) => element.ariaLabel ?? element.textContent.trim(),
          ).join(" "),
        ),
      ),
    selectors,
  );

function formatFinding({ level, message, help, rule, kind, namespace, name, path, file, line, change }: CliFinding) {
  const isDeleted = change === "deleted";
  return [
    level === "deny" ? "Denied" : "Warning",
    `${path}: ${message}`,
    file === "manifests.yaml" && !isDeleted ? `line ${line}` : "cluster",
    help,
    `${rule} ${kind} ${namespace ? `${namespace}/` : ""}${name}${isDeleted ? " (deleted)" : ""}`,
  ].join(" | ");
}

/** Asserts that the page shows the findings and the summary of `check` for `texts`, and returns those findings. */
async function expectCliFindings(app: Playground, texts: PaneTexts) {
  const { findings, summary } = runCliCheck(texts);
  const getActualRows = async () => {
    const rows = await getCells(app.findings, [".level", "strong", ".location", ".help", ".subject"]);
    return rows.map((cells) => cells.map((cell) => cell.replace(/^cluster, line \d+$/, "cluster")).join(" | "));
  };
  await expect.poll(async () => (await getActualRows()).sort()).toEqual(findings.map(formatFinding).sort());
  const counts = Object.entries(summary).filter(([, count]) => count > 0);
  for (const [label, count] of counts) await expect(app.page.getByRole("status")).toContainText(`${count} ${label}`);
  return findings;
}

/** Asserts that the page shows the rows of `access` and the changes of `check --base` for `texts`. */
async function expectCliAccess(app: Playground, texts: PaneTexts) {
  const { access, accessChanges } = runCliAccess(texts);
  const formatCallers = (callers: CliCallers | null) => (callers ? [callers.audience, callers.tenants.join(", ")] : []);
  const callersSelector = ".audience, .requirements";
  await app.selectTab("Access");
  await expect
    .poll(() => getCells(app.accessRows, [".gateway", ".tool", callersSelector, ".routes"]))
    .toEqual(
      access.map(({ gateway, tool, routes, ...callers }) => [
        gateway,
        tool,
        formatCallers(callers).join(" ").trim(),
        routes.length > 0 ? `via ${routes.join(", ")}` : "no route",
      ]),
    );
  expect(
    await getCells(app.accessChanges, [".gateway", ".tool", "[data-level=warn] > .kind", callersSelector]),
  ).toEqual(
    accessChanges.map(({ gateway, tool, widened, before, after }) => [
      gateway,
      tool,
      widened ? "widened" : "",
      [before, after].flatMap(formatCallers).filter(Boolean).join(" "),
    ]),
  );
}

test.use({ scenario: null });

for (const { name, title } of SCENARIOS) {
  test(`findings and access match CLI for scenario ${name}`, async ({ app }) => {
    await app.openScenario(title);
    const texts = await app.getPaneTexts();
    expect(texts.cluster).toBe(generateCluster(0));
    const findings = await expectCliFindings(app, texts);
    // A scenario without findings demonstrates a mutation.
    if (findings.length === 0) await expect(app.page.getByRole("status")).toContainText("1 mutated");
    await expectCliAccess(app, texts);
  });
}

test("findings and access match CLI for deleted objects of each kind", async ({ app }) => {
  for (const [object, expectedRule] of [
    ["MCPGRoute research/papers", "route.tools.exposed"],
    ["MCPGGateway platform/shared", "change.deletesReferenced"],
    ["MCPGPlugin redactor", "change.deletesReferenced"],
    ["MCPGTenant research", "change.removesTenant"],
    ["MCPGRevocationList cluster-default", "revocationList.removed"],
  ]) {
    await app.setPaneText("Manifests", "");
    await app.deleteObject(object);
    const texts = await app.getPaneTexts();
    expect((await expectCliFindings(app, texts)).map(({ rule }) => rule)).toContain(expectedRule);
    await expectCliAccess(app, texts);
  }
});

test("findings match CLI for seeded sample of rule examples", async ({ app, page }) => {
  test.slow();
  await app.getButton("Rules").click();
  const rules = app.dialog.locator("details:has(.link) summary:has(.level) > code");
  await expect(rules).not.toHaveCount(0);
  const computeSortKey = (rule: string) =>
    createHash("sha256")
      .update(SEED + rule)
      .digest("hex");
  const sample = (await rules.allTextContents())
    .sort((a, b) => computeSortKey(a).localeCompare(computeSortKey(b)))
    .slice(0, SAMPLE_SIZE);
  await page.keyboard.press("Escape");

  for (const rule of sample) {
    await app.openExample(rule);
    const findings = await expectCliFindings(app, await app.getPaneTexts());
    expect(findings.map((finding) => finding.rule)).toContain(rule);
  }
});
