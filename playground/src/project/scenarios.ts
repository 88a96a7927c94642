/** The scenarios in `examples/scenarios/`. Each is a change to the example platform in `examples/platform/`. */

import type { Project } from "./project";

const platformFiles = import.meta.glob<string>("../../../examples/platform/*.yaml", {
  query: "?raw",
  import: "default",
  eager: true,
});
const scenarioFiles = import.meta.glob<string>("../../../examples/scenarios/*.yaml", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const EXAMPLE_PLATFORM = Object.values(platformFiles).join("---\n");

/** The first line of the file's leading comment is the title, and its other lines are the hint. */
function parseScenario(path: string, text: string): Project {
  const [leadingComment = ""] = /^(#.*\n)*\n*/.exec(text) ?? [];
  const [title = path, ...hintLines] = leadingComment.split("\n").map((line) => line.replace(/^#\s*/, ""));
  const settings = scenarioFiles[path.replace(/\.yaml$/, ".settings.yaml")] ?? "";
  return {
    title,
    hint: hintLines.join(" ").trim(),
    texts: { manifests: text.slice(leadingComment.length), cluster: EXAMPLE_PLATFORM, settings },
  };
}

export const SCENARIOS = Object.entries(scenarioFiles)
  .filter(([path]) => !path.endsWith(".settings.yaml"))
  .map(([path, text]) => parseScenario(path, text));

export const BLANK_PROJECT: Project = {
  title: "Your own cluster",
  hint: "Paste or drop your manifests. Put the cluster's current objects, such as its tenants, in the Cluster pane.",
  texts: { manifests: "", cluster: "", settings: "" },
};
