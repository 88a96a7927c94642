/** When a pane holds several files, each starts with a comment that has its name. This maps lines back to the files. */

import type { Text } from "@codemirror/state";
import { editors } from "../editor/editors";
import type { PaneLocation } from "../engine/types";

const HEADER_PREFIX = "# Opened file: ";

/** Matches text that starts with a YAML directive, which is valid only after a document end marker. */
const LEADING_DIRECTIVE = /^(?:[ \t]*(?:#.*)?\r?\n)*%/;

interface FileHeader {
  fileName: string;
  line: number;
}

export interface TextFile {
  name: string;
  text: string;
}

/** Joins `files` as YAML documents. If there are several, each gets a header. */
export function joinFiles(files: TextFile[]) {
  const sections = files.map(({ name, text }, index) => {
    const separator = LEADING_DIRECTIVE.test(text) ? "...\n" : "---\n";
    // A line break in `name` would end the comment.
    const header = `${HEADER_PREFIX}${name.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n`;
    return (index > 0 ? separator : "") + (files.length > 1 ? header : "") + text.replace(/\r?\n?$/, "\n");
  });
  return sections.join("");
}

/** Avoids scanning a large document once for each error. */
const headerCache = new WeakMap<Text, FileHeader[]>();

function findHeaders(doc: Text) {
  const headers =
    headerCache.get(doc) ??
    Array.from(doc.iterLines()).flatMap((text, index) =>
      text.startsWith(HEADER_PREFIX) ? [{ fileName: text.slice(HEADER_PREFIX.length), line: index + 1 }] : [],
    );
  headerCache.set(doc, headers);
  return headers;
}

/** Formats each of `locations` that follows a header as its file and its line in that file. Omits the others. */
export function formatFileLocations(locations: PaneLocation[]) {
  return locations
    .flatMap(({ pane, start }) => {
      const header = findHeaders(editors[pane].state.doc).findLast(({ line }) => line < start.line);
      return header ? [`line ${start.line - header.line} of ${header.fileName}`] : [];
    })
    .join(" and ");
}
