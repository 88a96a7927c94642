import { splitCodeSpans } from "../util/markdown";

/** Returns an element with the paragraphs and code spans of `markdown`. Any other syntax, and HTML, remains text. */
export function renderMarkdown(markdown: string) {
  const createElement = (tagName: string, children: (Node | string)[]) => {
    const element = document.createElement(tagName);
    element.append(...children);
    return element;
  };
  const renderSpans = (paragraph: string) =>
    splitCodeSpans(paragraph).map(({ text, isCode }) => (isCode ? createElement("code", [text]) : text));
  const paragraphs = markdown.split("\n\n").map((paragraph) => createElement("p", renderSpans(paragraph)));
  return Object.assign(createElement("div", paragraphs), { className: "markdown" });
}
