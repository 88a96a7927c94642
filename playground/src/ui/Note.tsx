import { Info } from "lucide-preact";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { formatSentence } from "../util/format";

/** What a result assumes or omits. */
export function Note({ text }: { text: string }) {
  return (
    <p class="note">
      <Info />
      <span>
        <InlineMarkdown text={formatSentence(text)} />
      </span>
    </p>
  );
}
