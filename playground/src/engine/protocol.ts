/** The messages between the page and the worker. */

import type { PaneTexts, Workspace } from "./types";

/** The worker's methods. All except `setTexts` are forwarded to the Wasm module unchanged. */
export interface WorkerApi extends Pick<
  Workspace,
  | "check"
  | "compareAccess"
  | "complete"
  | "formatHelmValues"
  | "getInvalidExample"
  | "hover"
  | "listClusterObjects"
  | "listRules"
  | "locateObject"
  | "planDeletion"
  | "planWaiver"
> {
  /** `changedTexts` has only the panes that changed since the last call. The worker caches the others, parsed. */
  setTexts(changedTexts: Partial<PaneTexts>): void;
}

export type WorkerRequest = {
  [Method in keyof WorkerApi]: { method: Method; args: Parameters<WorkerApi[Method]> };
}[keyof WorkerApi];

/**
 * The worker sends one response for each request, in request order. After an error its state is undefined, so the
 * client replaces it.
 */
export type WorkerResponse = { result: unknown } | { error: string };
