import type { Text } from "@codemirror/state";
import type { CursorRequest, Pane } from "../engine/types";

/** How many UTF-16 code units are sent from each side of the cursor, so that a request's cost has a limit. */
const MAX_CONTEXT_LENGTH = 100_000;

/**
 * Returns the `request` for `offset` in `doc`, and the offset in `doc` at which the request's text starts. The settings
 * are sent completely, because they can define a custom rule anywhere.
 */
export function createCursorRequest(pane: Pane, doc: Text, offset: number) {
  const contextLength = pane === "settings" ? doc.length : MAX_CONTEXT_LENGTH;
  const textStart = Math.max(0, offset - contextLength);
  const text = doc.sliceString(textStart, offset + contextLength);
  const request: CursorRequest = { pane, text, offset: offset - textStart };
  return { request, textStart };
}
