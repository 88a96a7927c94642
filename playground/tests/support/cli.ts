/** Runs the CLI on the text of the panes. */

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FindingView, PaneTexts, SummaryView } from "../../src/engine/types";
import { REPOSITORY_ROOT } from "./examples";
import { expect, test } from "./playground";

export type CliFinding = Omit<FindingView, "location"> & { file: string; line: number; change?: string };

export interface CliReport {
  findings: CliFinding[];
  summary: SummaryView;
}

export interface CliCallers {
  audience: string;
  tenants: string[];
}

interface CliTool {
  gateway: string;
  tool: string;
}

export type CliAccessRow = CliTool & CliCallers & { routes: string[] };
export type CliAccessChange = CliTool & { widened: boolean; before: CliCallers | null; after: CliCallers | null };

/** Writes `files` to the test's directory, runs the CLI in its subdirectory `change`, and returns the JSON output. */
function runCli(files: Record<string, string>, commandLine: string): unknown {
  for (const [name, text] of Object.entries(files)) {
    const path = test.info().outputPath(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const args = [...commandLine.split(" "), "--format", "json"];
  const cli = spawnSync(join(REPOSITORY_ROOT, "target/debug/mcpg-policy"), args, {
    cwd: test.info().outputPath("change"),
    encoding: "utf8",
  });
  expect([0, 1], cli.error?.message ?? cli.stderr + cli.stdout).toContain(cli.status);
  return JSON.parse(cli.stdout);
}

/** Returns `Kind namespace/name` for a document in block style. */
function getReference(document: string) {
  const [kind, namespace, name] = [/^kind: (.*)/m, /^ {2}namespace: (.*)/m, /^ {2}name: (.*)/m].map(
    (pattern) => pattern.exec(document)?.[1],
  );
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** Divides the objects of the cluster into those that the change replaces or deletes, and the others. */
function splitCluster({ manifests, cluster }: PaneTexts) {
  const deleted = Array.from(manifests.matchAll(/^# playground: delete (.*)/gm), ([, reference]) => reference);
  const changed = new Set([...deleted, ...manifests.split(/^---\n/m).map(getReference)]);
  const documents = Object.groupBy(cluster.split(/^---\n/m), (text) =>
    changed.has(getReference(text)) ? "changed" : "kept",
  );
  const [changedText, keptText] = [documents.changed, documents.kept].map((texts = []) => texts.join("---\n"));
  return { hasDeletions: deleted.length > 0, changedText, keptText };
}

/** Runs `check` with the cluster as the context. A deletion also needs a base, which has the objects that change. */
export function runCliCheck(texts: PaneTexts) {
  const { hasDeletions, changedText } = splitCluster(texts);
  const files = {
    "change/manifests.yaml": texts.manifests,
    "base/manifests.yaml": changedText,
    "cluster.yaml": texts.cluster,
    "settings.yaml": texts.settings,
  };
  const commandLine = "check manifests.yaml --allow-no-tenants --context ../cluster.yaml --settings ../settings.yaml";
  return runCli(files, hasDeletions ? `${commandLine} --base ../base` : commandLine) as CliReport;
}

/** Runs `access` on the objects after the change, and `check --base` on them with the whole cluster as the base. */
export function runCliAccess(texts: PaneTexts) {
  const files = {
    "change/all.yaml": `${splitCluster(texts).keptText}---\n${texts.manifests}`,
    "base/all.yaml": texts.cluster,
  };
  const { access } = runCli(files, "access all.yaml") as { access: CliAccessRow[] };
  const { accessChanges } = runCli(files, "check all.yaml --base ../base") as { accessChanges: CliAccessChange[] };
  return { access, accessChanges };
}
