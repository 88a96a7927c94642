import type { FindingView } from "../engine/types";
import { formatSentence } from "../util/format";
import { InlineMarkdown } from "./InlineMarkdown";

/** As in the CLI, the path precedes the message, because it is the subject of a message such as "is blank". */
export function FindingHeadline({ path, message }: FindingView) {
  return (
    <strong class="headline">
      {path && <code>{path}:</code>} <InlineMarkdown text={path ? message : formatSentence(message)} />
    </strong>
  );
}
