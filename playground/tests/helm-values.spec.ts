/** Renders the chart with the values that the page copies, and checks that it enforces what the page denies. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { runCliCheck } from "./support/cli";
import { buildManifest, REPOSITORY_ROOT, SCENARIOS } from "./support/examples";
import { expect, test, type Playground } from "./support/playground";

const CHART = join(REPOSITORY_ROOT, "charts/mcpg-policies");
const MODULE_DEFINITIONS = readFileSync(join(CHART, "modules.yaml"), "utf8");

/** Returns the names of the modules that have `rule`. There is none for a kind that exists only in files. */
function listModules(rule: string) {
  if (rule.startsWith("custom.")) return ["custom-rules"];
  const [, items = ""] =
    new RegExp(`^ {2}${RegExp.escape(rule)}:\\n((?: {4}- .*\\n)+)`, "m").exec(MODULE_DEFINITIONS) ?? [];
  return Array.from(items.matchAll(/- (.*)/g), ([, name]) => name);
}

/** Returns the module, and the words of the webhook rules, of each policy that the chart installs with `values`. */
function renderPolicies(values: string) {
  const args = ["template", "test", CHART, "--set", "registry=example.com", "--values", "-"];
  const env = { ...process.env, PATH: `${join(REPOSITORY_ROOT, ".tools/bin")}${delimiter}${process.env.PATH}` };
  const documents = execFileSync("helm", args, { input: values, env, encoding: "utf8" }).split(/^---$/m);
  return documents
    .filter((text) => /^kind: ClusterAdmissionPolicy$/m.test(text))
    .map((text) => ({
      module: /module: registry:\/\/example\.com\/([\w-]+)/.exec(text)?.[1],
      resources: /^ {2}rules:\n(?: {4}.*\n)+/m.exec(text)?.[0].match(/[\w-]+/g),
    }));
}

/** Asserts that the copied values install a module for the rule and the kind of each denial. Returns their count. */
async function expectDenialsEnforced(app: Playground, getResource = (kind: string) => `${kind.toLowerCase()}s`) {
  const denials = runCliCheck(await app.getPaneTexts()).findings.filter(({ level }) => level === "deny");
  await app.getButton("Helm values").click();
  await app.getButton("Copy values").click();
  await expect(app.getButton("Copied")).toBeVisible();
  await app.page.keyboard.press("Escape");
  const values = await app.readClipboard();
  const policies = renderPolicies(values);
  for (const { rule, kind } of denials) {
    const modules = listModules(rule);
    const covering = policies.filter(
      ({ module = "", resources }) => modules.includes(module) && resources?.includes(getResource(kind)),
    );
    if (modules.length === 0) expect(values).toContain("exist only in files");
    else expect(covering, `${rule} on ${kind} with:\n${values}`).not.toEqual([]);
  }
  return denials.length;
}

test.use({ scenario: null });

test("values of every scenario enforce its denials", async ({ app }) => {
  test.slow();
  let denialCount = 0;
  for (const { title } of SCENARIOS) {
    await app.openScenario(title);
    denialCount += await expectDenialsEnforced(app);
  }
  expect(denialCount).toBeGreaterThanOrEqual(10);
});

const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: payments}\n";
const POLICY = `policies:
  - name: frozen
    matchConstraints:
      resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    validations: [{expression: "false"}]
`;

test("values enforce custom rules and policies", async ({ app }) => {
  const gateway = buildManifest("MCPGGateway", "lab", "research", "image: {tag: 1.0.0}", "config: {}");
  await app.setPaneText("Manifests", `${gateway}---\n${CONFIG_MAP}`);
  for (const [settings, expectedCount] of [
    ['validations: [{kinds: [ConfigMap], expression: "false"}]', 1],
    ['validations: [{kinds: [ConfigMap], expression: "true"}, {expression: "false"}]', 2],
    [POLICY, 1],
    [`${POLICY}validations: [{kinds: [mcpg.dev/MCPGGateway], expression: "false"}]`, 2],
  ] as const) {
    await app.setPaneText("Settings", settings);
    expect(await expectDenialsEnforced(app)).toBe(expectedCount);
  }
});

test("values name the irregular plural that a CRD declares", async ({ app }) => {
  const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mice.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Mouse, plural: mice}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`;
  await app.setPaneText("Manifests", `${crd}---\n{apiVersion: example.com/v1, kind: Mouse, metadata: {name: a}}`);
  await app.setPaneText("Settings", 'validations: [{kinds: [Mouse], expression: "false"}]');
  expect(await expectDenialsEnforced(app, () => "mice")).toBe(1);
});
