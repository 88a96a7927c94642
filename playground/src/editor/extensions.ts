import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Prec, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  tooltips,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Pane } from "../engine/types";
import { createCompletionSource } from "./completion";
import { createHoverTooltip } from "./hover";
import { yamlIndentation } from "./indentation";

const PLACEHOLDERS: Record<Pane, string> = {
  manifests: "# Paste or drop the YAML to check.",
  cluster: "# Paste or drop the cluster's current objects:\n# their manifests, or the output of mcpg-policy snapshot.",
  settings: "# Empty settings are the safe defaults. Ctrl+Space lists the keys.\n# rules:\n#   quota.replicas: warn",
};

/** How long after Esc the Tab key moves the focus instead of indenting. */
const TAB_FOCUS_TIMEOUT_MS = 2000;

/** The minimum distance in pixels between a tooltip and the viewport's border. */
const TOOLTIP_MARGIN = 8;

function getTooltipSpace() {
  const { clientWidth, clientHeight } = document.documentElement;
  const [right, bottom] = [clientWidth - TOOLTIP_MARGIN, clientHeight - TOOLTIP_MARGIN];
  return { top: TOOLTIP_MARGIN, left: TOOLTIP_MARGIN, right, bottom };
}

const highlightStyle = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--code-string)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
  { tag: [tags.punctuation, tags.meta, tags.labelName, tags.typeName], color: "var(--muted)" },
]);

export const createExtensions = (pane: Pane): Extension => [
  lintGutter(),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  yaml(),
  yamlIndentation,
  syntaxHighlighting(highlightStyle),
  bracketMatching(),
  closeBrackets(),
  // Completions that match equally well keep their order, in which the required fields are first.
  autocompletion({ override: [createCompletionSource(pane)], compareCompletions: () => 0, icons: false }),
  // In a shared tooltip, a diagnostic comes before the explanation of its field.
  Prec.lowest(createHoverTooltip(pane)),
  tooltips({ tooltipSpace: getTooltipSpace }),
  placeholder(PLACEHOLDERS[pane]),
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
    ...lintKeymap,
  ]),
  EditorView.contentAttributes.of({
    "aria-label": `YAML of the ${pane}`,
    "aria-describedby": "editor-keys",
    tabindex: "0",
  }),
  // CodeMirror enables tab focus mode only if Esc did not dismiss a selection or a completion. Enable it on every Esc.
  EditorView.domEventObservers({
    keydown: ({ key }, view) => {
      if (key === "Escape") view.setTabFocusMode(TAB_FOCUS_TIMEOUT_MS);
    },
  }),
  // A dropped file replaces the whole pane (see `EditorPanel`). Prevent CodeMirror from inserting it at the pointer.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
];
