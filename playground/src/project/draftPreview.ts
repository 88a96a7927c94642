/** Selects the lines that distinguish a draft from its scenario, and from other drafts with the same title. */

import { PANES, type Pane } from "../engine/types";
import type { Draft } from "./drafts";
import { BLANK_PROJECT, SCENARIOS } from "./scenarios";

const MAX_PREVIEW_LINE_COUNT = 2;
const MAX_PREVIEW_LINE_LENGTH = 200;

/** Matches a line that identifies no object: an `apiVersion`, a document marker, or a key without a value. */
const GENERIC_LINE = /^apiVersion:|^---|:$/;

export interface PreviewLine {
  pane: Pane;
  /** How the line differs from the draft's scenario. It is absent if the draft is not of a scenario. */
  change?: "added" | "removed";
  text: string;
}

/** Returns the lines of `text` that are not blank, without one occurrence for each line of `otherText`. */
function subtractLines(text: string, otherText: string) {
  if (text === otherText) return [];
  const otherLines = Map.groupBy(otherText.split("\n"), (line) => line);
  return text.split("\n").filter((line) => line.trim() && otherLines.get(line)?.pop() === undefined);
}

/** Returns the lines that `draft` adds to and removes from its scenario, or all its lines if it has no scenario. */
function listChangedLines({ title, texts }: Draft): PreviewLine[] {
  const scenario = SCENARIOS.find((candidate) => candidate.title === title);
  const baseTexts = (scenario ?? BLANK_PROJECT).texts;
  return PANES.flatMap((pane) => {
    const buildLines = (lines: string[], change: PreviewLine["change"]) =>
      lines.map((line) => ({ pane, change, text: line.trim().slice(0, MAX_PREVIEW_LINE_LENGTH) }));
    return [
      ...buildLines(subtractLines(texts[pane], baseTexts[pane]), scenario && "added"),
      ...buildLines(subtractLines(baseTexts[pane], texts[pane]), "removed"),
    ];
  });
}

/** Returns each draft with its preview: the changed lines that the fewest drafts with the same title also have. */
export function buildPreviews(drafts: Draft[]) {
  const candidates = drafts.map((draft) => ({
    draft,
    lines: new Map(listChangedLines(draft).map((line) => [`${line.pane} ${line.change} ${line.text}`, line])),
  }));
  return candidates.map(({ draft, lines }) => {
    const siblings = candidates.filter((candidate) => candidate.draft.title === draft.title);
    const rankedLines = Array.from(lines, ([key, line]) => ({
      line,
      draftCount: siblings.filter((sibling) => sibling.lines.has(key)).length,
      isGeneric: GENERIC_LINE.test(line.text),
    })).sort((a, b) => a.draftCount - b.draftCount || Number(a.isGeneric) - Number(b.isGeneric));
    return { draft, lines: rankedLines.slice(0, MAX_PREVIEW_LINE_COUNT).map(({ line }) => line) };
  });
}

export type DraftPreview = ReturnType<typeof buildPreviews>[number];
