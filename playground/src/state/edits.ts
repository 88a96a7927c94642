/** The edits that the page makes for the user. The worker computes them, so the text can change in the meantime. */

import { applyEdits, getEditorTexts } from "../editor/editors";
import { callWorker } from "../engine/client";
import { PANES, type ObjectName, type PaneEdit, type PaneTexts, type WaiverRequest } from "../engine/types";
import { formatSentence, getErrorMessage } from "../util/format";
import { notice } from "./notice";

/** Applies `edits`, which were computed from `texts`, unless a pane has changed since. Returns whether it did. */
export function applyEditsIfCurrent(edits: PaneEdit[], texts: PaneTexts, options?: { reveal: boolean }) {
  const currentTexts = getEditorTexts();
  const isCurrent = PANES.every((pane) => currentTexts[pane] === texts[pane]);
  if (isCurrent) applyEdits(edits, options);
  else
    notice.value = {
      level: "warn",
      text: "Nothing was edited, because the text has changed since its check. Try again.",
    };
  return isCurrent;
}

/** Marks `object` of the cluster pane as deleted. */
export async function markAsDeleted(object: ObjectName) {
  const texts = getEditorTexts();
  try {
    applyEditsIfCurrent(await callWorker((client) => client.callWithTexts(texts, "planDeletion", object)), texts);
  } catch (error) {
    notice.value = {
      level: "deny",
      text: `The object cannot be marked as deleted. ${formatSentence(getErrorMessage(error))}`,
    };
  }
}

/** Adds an exception to the settings, and shows it. `texts` are those that have the denial of `request`. */
export async function waiveFinding(request: WaiverRequest, texts: PaneTexts) {
  try {
    const edits = await callWorker((client) => client.callWithTexts(texts, "planWaiver", request, Date.now()));
    applyEditsIfCurrent(edits, texts, { reveal: true });
  } catch (error) {
    notice.value = { level: "deny", text: `The Settings pane is unchanged, because ${getErrorMessage(error)}.` };
  }
}
