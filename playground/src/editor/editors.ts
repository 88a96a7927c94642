/** The editors of the three panes. They exist outside the component tree, and are the source of truth for the text. */

import { isolateHistory } from "@codemirror/commands";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import {
  PANES,
  type Pane,
  type PaneEdit,
  type PaneLocation,
  type PanePosition,
  type PaneTexts,
  type ReportView,
} from "../engine/types";
import { formatFindingMessage, formatSentence } from "../util/format";
import { createExtensions } from "./extensions";
import { renderMarkdown } from "./markdown";

export const activePane = signal<Pane>("manifests");

/** Dispatches `edit` when the text of one pane changes, and `reset` when `setEditorTexts` replaces all three. */
export const editorEvents = new EventTarget();

const mapPanes = <T>(createValue: (pane: Pane) => T) =>
  Object.fromEntries(PANES.map((pane) => [pane, createValue(pane)])) as Record<Pane, T>;

export const editors = mapPanes(() => new EditorView());

const editListener = EditorView.updateListener.of(({ docChanged }) => {
  if (docChanged) editorEvents.dispatchEvent(new Event("edit"));
});

/** Avoids converting a large, unchanged document to a string on each keystroke in another pane. */
const stringCache = new WeakMap<Text, string>();

export const getEditorTexts = (): PaneTexts =>
  mapPanes((pane) => {
    const { doc } = editors[pane].state;
    const text = stringCache.get(doc) ?? doc.toString();
    stringCache.set(doc, text);
    return text;
  });

/** Replaces the text of all panes, clears their undo history, and activates the manifests pane. */
export function setEditorTexts(texts: PaneTexts) {
  for (const pane of PANES) {
    const extensions = [createExtensions(pane), editListener];
    editors[pane].setState(EditorState.create({ doc: texts[pane], extensions }));
    editors[pane].scrollDOM.scrollTo(0, 0);
  }
  activePane.value = "manifests";
  editorEvents.dispatchEvent(new Event("reset"));
}

/**
 * Replaces the text of `pane` in one undo step. Returns a function that restores the previous text, even after further
 * edits.
 */
export function replaceText(pane: Pane, text: string | Text): () => void {
  const editor = editors[pane];
  const previousDoc = editor.state.doc;
  editor.dispatch({
    changes: { from: 0, to: previousDoc.length, insert: text },
    annotations: isolateHistory.of("full"),
  });
  return () => replaceText(pane, previousDoc);
}

/** Converts a position, whose `column` counts code points, to an offset in UTF-16 code units. */
function toOffset(doc: Text, { line, column }: PanePosition) {
  if (line > doc.lines) return doc.length;
  const { from, to, text } = doc.line(line);
  // Positions do not count a byte order mark.
  let codeUnitCount = line === 1 && text.startsWith("\ufeff") ? column : column - 1;
  for (const { index } of text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)) if (index < codeUnitCount) codeUnitCount += 1;
  return Math.min(from + codeUnitCount, to);
}

function toRange({ pane, start, end }: PaneLocation) {
  const { doc } = editors[pane].state;
  const [from, to] = [toOffset(doc, start), toOffset(doc, end)];
  // The location of a syntax error is empty. Extend it to the end of the line, so that it is visible.
  return { from, to: to > from ? to : doc.lineAt(from).to };
}

/**
 * Applies `edits` to the current text of one pane, as one undo step. With `reveal`, also activates that pane and moves
 * the cursor to the end of the last edit.
 */
export function applyEdits(edits: PaneEdit[], { reveal = false } = {}) {
  const lastLocation = edits.at(-1)?.location;
  if (!lastLocation) return;
  const editor = editors[lastLocation.pane];
  const { doc } = editor.state;
  const changes = editor.state.changes(
    edits.map(({ location: { start, end }, replacement }) => ({
      from: toOffset(doc, start),
      to: toOffset(doc, end),
      insert: replacement,
    })),
  );
  const selection = reveal ? { anchor: changes.mapPos(toOffset(doc, lastLocation.end), 1) } : undefined;
  editor.dispatch({ changes, selection, annotations: isolateHistory.of("full") });
  if (!reveal) return;
  activePane.value = lastLocation.pane;
  // A hidden editor cannot be measured or focused, so wait until the pane is rendered.
  requestAnimationFrame(() => {
    editor.dispatch({ scrollIntoView: true });
    editor.focus();
  });
}

/** Underlines the errors and findings of `report` in their panes, and removes all earlier diagnostics. */
export function showDiagnostics(report: ReportView | null) {
  const diagnostics = mapPanes((): Diagnostic[] => []);
  for (const { locations, message } of report?.errors ?? []) {
    for (const location of locations) {
      diagnostics[location.pane].push({ ...toRange(location), severity: "error", message: formatSentence(message) });
    }
  }
  for (const finding of report?.findings ?? []) {
    const { location, level, rule, help } = finding;
    if (!location) continue;
    const [severity, label] = level === "deny" ? (["error", "Denied"] as const) : (["warning", "Warning"] as const);
    const text = `${label}: ${formatFindingMessage(finding)} ${help}`;
    diagnostics[location.pane].push({ ...toRange(location), severity, source: rule, message: text });
  }
  for (const pane of PANES) {
    for (const diagnostic of diagnostics[pane]) diagnostic.renderMessage = () => renderMarkdown(diagnostic.message);
    editors[pane].dispatch(setDiagnostics(editors[pane].state, diagnostics[pane]));
  }
}

/** Activates the pane of `location`, selects its range, and focuses the editor. */
export function revealLocation(location: PaneLocation) {
  activePane.value = location.pane;
  // A hidden editor cannot be measured or focused, so wait until the pane is rendered.
  requestAnimationFrame(() => {
    const editor = editors[location.pane];
    const { from, to } = toRange(location);
    editor.dispatch({
      selection: { anchor: to, head: from },
      effects: EditorView.scrollIntoView(from, { yMargin: 120 }),
    });
    editor.focus();
  });
}
