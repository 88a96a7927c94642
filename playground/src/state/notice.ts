import { signal } from "@preact/signals";
import { editorEvents } from "../editor/editors";
import type { LevelView } from "../engine/types";

export interface Notice {
  text: string;
  level?: LevelView;
  action?: { label: string; run: () => void };
}

/** A message that is not part of the check's result. It is shown until it is dismissed or replaced. */
export const notice = signal<Notice | null>(null);

/**
 * Shows `text` with an Undo button, and returns the notice. The next edit removes the button, because `undo` would
 * discard that edit too.
 */
export function showUndoNotice(text: string, undo: () => void): Notice {
  const action = { label: "Undo", run: undo };
  function removeAction() {
    if (notice.value?.action === action) notice.value = { text };
  }
  editorEvents.addEventListener("edit", removeAction, { once: true });
  return (notice.value = { text, action });
}
