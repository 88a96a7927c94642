/** Checks the editors' text after each change, and publishes the result as signals. */

import { batch, signal } from "@preact/signals";
import { getEditorTexts, showDiagnostics } from "../editor/editors";
import { callWorker } from "../engine/client";
import type { PaneTexts, ReportView } from "../engine/types";
import { coalesce } from "../util/coalesce";
import { getErrorMessage } from "../util/format";
import { loadRules } from "./rules";

/** How long a check must run before `isPending` is set. Setting it for shorter checks would make the page flicker. */
const PENDING_DELAY_MS = 100;

/** The result of the latest check. It is `null` before the first one, and if the worker failed. */
export const report = signal<ReportView | null>(null);
/** The text that `report` is about. */
export const checkedTexts = signal<PaneTexts>({ manifests: "", cluster: "", settings: "" });
/** The error message if the worker failed during the latest check. */
export const workerError = signal<string | null>(null);
/** Whether the text has changed since `report` was computed. */
export const isReportOutdated = signal(true);
/** Like `isReportOutdated`, but set only after `PENDING_DELAY_MS`. */
export const isPending = signal(true);
/** The tenant that the diagram shows. If `null`, it shows the tenants that the manifests affect. */
export const selectedTenant = signal<string | null>(null);

let pendingTimer: number | undefined;

const runCheck = coalesce(async (isOutdated) => {
  const texts = getEditorTexts();
  const result = await callWorker((client) =>
    client.callWithTexts(texts, "check", selectedTenant.value, Date.now()),
  ).then(
    (value) => ({ value, error: null }),
    (error: unknown) => ({ value: null, error: getErrorMessage(error) }),
  );
  if (isOutdated()) return;
  clearTimeout(pendingTimer);
  pendingTimer = undefined;
  batch(() => {
    report.value = result.value;
    checkedTexts.value = texts;
    workerError.value = result.error;
    isReportOutdated.value = false;
    isPending.value = false;
  });
  showDiagnostics(result.value);
  // Listing the rules needs no CEL, so it can succeed after a check has failed.
  await loadRules();
});

export function scheduleCheck() {
  isReportOutdated.value = true;
  pendingTimer ??= window.setTimeout(() => (isPending.value = true), PENDING_DELAY_MS);
  void runCheck();
}

export function selectTenant(name: string | null) {
  selectedTenant.value = name;
  scheduleCheck();
}
