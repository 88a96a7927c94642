/** Shows the explanation that `crates/ide` has for the key or the value under the pointer. */

import { hoverTooltip } from "@codemirror/view";
import { callEditorWorker } from "../engine/client";
import type { Pane } from "../engine/types";
import { createCursorRequest } from "./cursor";
import { renderMarkdown } from "./markdown";

export const createHoverTooltip = (pane: Pane) =>
  hoverTooltip(
    async ({ state }, offset) => {
      const { request, textStart } = createCursorRequest(pane, state.doc, offset);
      const hover = await callEditorWorker((client) => client.call("hover", request)).catch(() => undefined);
      if (!hover) return null;
      const { range, markdown } = hover;
      return {
        pos: textStart + range.start,
        end: textStart + range.end,
        create: () => ({ dom: renderMarkdown(markdown) }),
      };
    },
    { hideOnChange: true },
  );
