import { CalendarClock, Wrench } from "lucide-preact";
import type { FindingView } from "../engine/types";
import { checkedTexts, isReportOutdated } from "../state/checkState";
import { applyEditsIfCurrent } from "../state/edits";

/** The buttons that resolve a finding. */
export function FindingActions({ finding: { fix, canWaive }, onWaive }: { finding: FindingView; onWaive: () => void }) {
  const texts = checkedTexts.value;
  if (!fix && !canWaive) return null;
  return (
    <div class="finding-actions">
      {fix && (
        <button
          class="button"
          disabled={isReportOutdated}
          onClick={() => applyEditsIfCurrent(fix.edits, texts, { reveal: true })}
        >
          <Wrench /> <span>{fix.title}</span>{" "}
          {!fix.isSafe && (
            <span class="unsafe" title="This fix changes what the manifest means, so review its result.">
              unsafe
            </span>
          )}
        </button>
      )}
      {canWaive && (
        <button class="button" disabled={isReportOutdated} onClick={onWaive}>
          <CalendarClock /> Waive this
        </button>
      )}
    </div>
  );
}
