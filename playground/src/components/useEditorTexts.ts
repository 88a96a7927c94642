import { useLayoutEffect, useState } from "preact/hooks";
import { editorEvents, getEditorTexts } from "../editor/editors";

/** Returns the text of the panes, and renders again when it changes. A drop or a link can change it under a dialog. */
export function useEditorTexts() {
  const [texts, setTexts] = useState(getEditorTexts);
  useLayoutEffect(() => {
    const controller = new AbortController();
    for (const type of ["edit", "reset"]) {
      editorEvents.addEventListener(type, () => setTexts(getEditorTexts()), controller);
    }
    return () => controller.abort();
  }, []);
  return texts;
}
