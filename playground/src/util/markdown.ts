/** Parses the Markdown of messages and documentation, which has only paragraphs and code spans. */

/** A code span, or a string in double quotes. Messages quote users' text that way, so its backticks are not markup. */
const TOKEN = /"(?:\\.|[^"\\])*"|`([^`]+)`/g;

/** Splits `markdown` into plain text and code spans. A backtick without a closing one is plain text. */
export function splitCodeSpans(markdown: string) {
  const spans: { text: string; isCode: boolean }[] = [];
  let textStart = 0;
  for (const { 0: token, 1: code, index } of markdown.matchAll(TOKEN)) {
    if (code === undefined) continue;
    spans.push({ text: markdown.slice(textStart, index), isCode: false }, { text: code, isCode: true });
    textStart = index + token.length;
  }
  return [...spans, { text: markdown.slice(textStart), isCode: false }];
}
