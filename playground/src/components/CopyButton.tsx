import { Check, Copy } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";

export function CopyButton({ text, label, isPrimary }: { text: string; label: string; isPrimary?: boolean }) {
  const [feedback, setFeedback] = useState<"Copied" | "Select the text to copy it" | null>(null);
  useEffect(() => setFeedback(null), [text]);
  async function copyText() {
    try {
      await navigator.clipboard.writeText(text);
      setFeedback("Copied");
    } catch {
      // The Clipboard API is unavailable on pages that are served over plain HTTP.
      setFeedback("Select the text to copy it");
    }
  }
  return (
    <button
      class={isPrimary ? "button primary" : "button"}
      disabled={!text}
      onClick={() => void copyText()}
      onBlur={() => setFeedback(null)}
    >
      {feedback === "Copied" ? <Check /> : <Copy />}
      <span aria-live="polite">{feedback ?? label}</span>
    </button>
  );
}
