/** Shows the completions that `crates/ide` computes. */

import {
  insertCompletionText,
  pickedCompletion,
  startCompletion,
  type Completion,
  type CompletionSource,
} from "@codemirror/autocomplete";
import { callEditorWorker } from "../engine/client";
import type { CompletionView, Pane } from "../engine/types";
import { createCursorRequest } from "./cursor";
import { renderMarkdown } from "./markdown";

/** Typing a word that starts with a letter opens the list. */
const TRIGGER = /[a-z][\w./*-]*/i;
/** While the typed text matches this, the editor filters the list without another request. */
const WORD = /^[\w./*-]*$/;

export function createCompletionSource(pane: Pane): CompletionSource {
  return async (context) => {
    if (!context.explicit && !context.matchBefore(TRIGGER)) return null;
    const { request, textStart } = createCursorRequest(pane, context.state.doc, context.pos);
    const list = await callEditorWorker((client) => client.call("complete", request)).catch(() => undefined);
    if (!list) return null;
    // CodeMirror filters by all the text that it replaces. Only the text before the cursor must match.
    const suffixLength = list.range.end - request.offset;
    const options = list.items.map((item) => toCompletion(item, suffixLength));
    return { from: textStart + list.range.start, options, validFor: WORD };
  };
}

/** Returns a completion that also replaces the `suffixLength` code units after the cursor. */
function toCompletion({ label, insertText, detail, documentation }: CompletionView, suffixLength: number): Completion {
  return {
    label,
    detail: detail ?? undefined,
    info: documentation ? () => renderMarkdown(documentation) : undefined,
    apply(view, completion, from, to) {
      const transaction = insertCompletionText(view.state, insertText, from, to + suffixLength);
      view.dispatch({ ...transaction, annotations: pickedCompletion.of(completion) });
      // The key's value follows on the same line.
      if (insertText.endsWith(": ")) startCompletion(view);
    },
  };
}
