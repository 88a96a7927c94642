/** Indents the line that Enter starts. The YAML language indents by its syntax tree, in which a new value is absent. */

import { indentService, syntaxTree, type IndentContext } from "@codemirror/language";
import type { SyntaxNode } from "@lezer/common";

/** The indentation with the dashes of list items, the last of those dashes, and the text before any comment. */
const LINE = /^(?<prefix> *(?<dash>-(?: +|$))*)(?<content>.*?)(?:(?:^|(?<= ))#.*)?$/;
/** A key whose value starts on the next line. An anchor, a tag or the header of a block scalar can follow it. */
const OPEN_KEY = /:(?: +[&!]\S*)*(?: +[|>][\d+-]*)? *$/;
const KEY_WITH_VALUE = /^(?:"[^"]*"|'[^']*'|[^"'[{].*?): /;

const countIndentation = (text: string) => text.search(/[^ ]|$/);

function hasAncestor(node: SyntaxNode | null, isMatch: (node: SyntaxNode) => boolean): boolean {
  return node !== null && (isMatch(node) || hasAncestor(node.parent, isMatch));
}

/** Returns the column for a line break at `offset`, or `undefined` where the language's own indentation applies. */
function findIndentation({ state, simulatedBreak, unit }: IndentContext, offset: number) {
  if (simulatedBreak === null) return undefined;
  const node = syntaxTree(state).resolveInner(offset, -1);
  // A collection that ends at `offset` is closed, unless its last character is not a bracket.
  const isOpen = ({ to, lastChild }: SyntaxNode) => to > offset || !/^[\]}]$/.test(lastChild?.name ?? "");
  if (hasAncestor(node, (ancestor) => ancestor.name.startsWith("Flow") && isOpen(ancestor))) return undefined;

  const line = state.doc.lineAt(offset);
  const { prefix = "", dash = "", content = "" } = LINE.exec(line.text.slice(0, offset - line.from))?.groups ?? {};
  if (node.name === "BlockLiteralContent" || !content.trim()) return countIndentation(line.text);
  if (!OPEN_KEY.test(content)) return prefix.length - (KEY_WITH_VALUE.test(content) ? 0 : dash.length);

  // If the key already has a value, match it. kubectl writes a list's dashes in the column of its key.
  const nextText = line.number < state.doc.lines ? state.doc.line(line.number + 1).text : "";
  const nextColumn = countIndentation(nextText);
  const minValueColumn = prefix.length + (nextText.startsWith("- ", nextColumn) ? 0 : 1);
  return nextText.trim() && nextColumn >= minValueColumn ? nextColumn : prefix.length + unit;
}

export const yamlIndentation = indentService.of(findIndentation);
