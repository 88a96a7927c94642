import { useState } from "preact/hooks";
import { Callout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import type { FindingView } from "../engine/types";
import { checkedTexts } from "../state/checkState";
import { waiveFinding } from "../state/edits";
import { findRule } from "../state/rules";
import { formatObject } from "../util/format";

const DEFAULT_DURATION_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;

/** Returns the UTC date in `dayCount` days, as the value of a date input. */
const formatFutureDate = (dayCount: number) => new Date(Date.now() + dayCount * DAY_MS).toISOString().slice(0, 10);

/** Asks for the terms of an exception for `finding`, and adds it to the settings. */
export function WaiveDialog({ finding, onClose }: { finding: FindingView; onClose: () => void }) {
  const [texts] = useState(checkedTexts.peek());
  const [reason, setReason] = useState("");
  const [date, setDate] = useState(formatFutureDate(DEFAULT_DURATION_DAYS));

  function handleSubmit(event: Event) {
    event.preventDefault();
    onClose();
    void waiveFinding({ ...finding, reason: reason.trim(), until: `${date}T00:00:00Z` }, texts);
  }

  return (
    <Dialog title="Waive this denial" onClose={onClose}>
      <form class="dialog-body" onSubmit={handleSubmit}>
        <p>
          This adds an exception to the Settings pane. Until it expires, <code class="tag">{finding.rule}</code> only
          warns of this violation on {formatObject(finding)}. A different or a larger one is still denied.
        </p>
        {findRule(finding.rule)?.isEnforcedUpstream && (
          <Callout level="warn">The operator enforces this rule too, and reads no exception.</Callout>
        )}
        <label class="field">
          Reason
          <input
            required
            autofocus
            pattern=".*\S.*"
            placeholder="Why it is needed, or a link to its ticket"
            value={reason}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
        </label>
        <label class="field">
          <span>
            Expires <small>at the start of this day, in UTC</small>
          </span>
          <input
            type="date"
            required
            min={formatFutureDate(1)}
            max="9999-12-31"
            value={date}
            onInput={(event) => setDate(event.currentTarget.value)}
          />
        </label>
        <div class="row end">
          <button class="button primary">Add the exception</button>
        </div>
      </form>
    </Dialog>
  );
}
