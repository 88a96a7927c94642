/** The worker's entry point. It starts with the build without CEL, and loads the other when a rule needs it. */

import initBuiltin, { Workspace } from "../../wasm/builtin";
import { getErrorMessage } from "../util/format";
import type { WorkerRequest, WorkerResponse } from "./protocol";
import { PANES, type PaneTexts } from "./types";

/** The current text of each pane, with which the CEL build is initialized. */
const texts: PaneTexts = { manifests: "", cluster: "", settings: "" };
let workspacePromise = initBuiltin().then(() => new Workspace());
// Each request reports a failure to load the module, but the first can arrive after it.
workspacePromise.catch(() => {});

/** Downloads the build that includes CEL, and returns a workspace that holds `texts`. */
async function loadCelBuild(): Promise<Workspace> {
  const celBuild = await import("../../wasm/cel");
  await celBuild.default();
  const workspace = new celBuild.Workspace();
  for (const pane of PANES) workspace.setText(pane, texts[pane]);
  return workspace;
}

async function setTexts(changedTexts: Partial<PaneTexts>) {
  const workspace = await workspacePromise;
  Object.assign(texts, changedTexts);
  for (const pane of PANES) if (pane in changedTexts) workspace.setText(pane, texts[pane]);
  if (workspace.requiresCel()) {
    workspace.free();
    workspacePromise = loadCelBuild();
    await workspacePromise;
  }
}

async function dispatchRequest({ method, args }: WorkerRequest): Promise<unknown> {
  if (method === "setTexts") return setTexts(...args);
  const workspace = await workspacePromise;
  // `WorkerRequest` pairs each method with its arguments, but TypeScript loses that correlation in a union.
  return (workspace[method] as (...args: unknown[]) => unknown)(...args);
}

async function handleRequest(request: WorkerRequest): Promise<WorkerResponse> {
  try {
    return { result: await dispatchRequest(request) };
  } catch (error) {
    return { error: getErrorMessage(error) };
  }
}

// The client matches responses to requests by their order, so requests are handled one at a time.
let queue = Promise.resolve();
addEventListener("message", ({ data: request }: MessageEvent<WorkerRequest>) => {
  queue = queue.then(async () => postMessage(await handleRequest(request)));
});
