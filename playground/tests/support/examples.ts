import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const REPOSITORY_ROOT = join(import.meta.dirname, "../../..");

const scenarioDirectory = join(REPOSITORY_ROOT, "examples/scenarios");

export const SCENARIOS = readdirSync(scenarioDirectory)
  .filter((name) => !name.endsWith(".settings.yaml"))
  .map((name) => {
    const file = join(scenarioDirectory, name);
    const text = readFileSync(file, "utf8");
    return { name, file, text, title: text.slice("# ".length, text.indexOf("\n")) };
  });

/** Returns the title of the first scenario whose file name contains `substring`. */
export function getScenarioTitle(substring: string) {
  const scenario = SCENARIOS.find(({ name }) => name.includes(substring));
  if (!scenario) throw new Error(`no scenario file name contains "${substring}"`);
  return scenario.title;
}

export function buildManifest(kind: string, name: string, namespace: string | null, ...specLines: string[]) {
  const metadata = [`name: ${name}`, ...(namespace ? [`namespace: ${namespace}`] : [])];
  const indentLines = (lines: string[]) => lines.map((line) => `  ${line}\n`).join("");
  return `apiVersion: mcpg.dev/v1alpha1\nkind: ${kind}\nmetadata:\n${indentLines(metadata)}spec:\n${indentLines(specLines)}`;
}

/** Returns the example platform and `tenantCount` more tenants, each with five objects and its own gateway. */
export function generateCluster(tenantCount: number) {
  const objects = Array.from({ length: tenantCount }, (_, index) => {
    const team = `team-${String(index + 1).padStart(2, "0")}`;
    const buildRoute = (name: string) =>
      buildManifest(
        "MCPGRoute",
        name,
        team,
        "gatewayRef: {name: main}",
        `match: {tools: [{id: ${name}}]}`,
        `attributes: {tenant: ${team}}`,
      );
    return [
      buildManifest(
        "MCPGTenant",
        team,
        null,
        `namespaces: [${team}]`,
        "allowedPlugins: [{name: redactor}]",
        `quotas: {maxGateways: 4, maxRoutes: ${2 + (index % 7)}}`,
      ),
      buildManifest(
        "MCPGGateway",
        "main",
        team,
        "image: {tag: 1.0.0}",
        "pluginSetRef: {name: filters}",
        "config: {mcp: {capabilities: {tools: [{name: read}, {name: write}]}}}",
      ),
      buildManifest(
        "MCPGPluginSet",
        "filters",
        team,
        "entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]",
      ),
      buildRoute("read"),
      buildRoute("write"),
    ];
  });
  const platformDirectory = join(REPOSITORY_ROOT, "examples/platform");
  const platformTexts = readdirSync(platformDirectory).map((name) =>
    readFileSync(join(platformDirectory, name), "utf8"),
  );
  return [...platformTexts, ...objects.flat()].join("---\n");
}
