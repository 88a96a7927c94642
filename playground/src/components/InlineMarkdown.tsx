import { splitCodeSpans } from "../util/markdown";

/** Renders the spans of `text` between backticks as code. No other Markdown syntax is interpreted. */
export function InlineMarkdown({ text }: { text: string }) {
  return (
    <>{splitCodeSpans(text).map(({ text, isCode }, index) => (isCode ? <code key={index}>{text}</code> : text))}</>
  );
}
