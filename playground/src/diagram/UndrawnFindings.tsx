import { LevelIcon } from "../components/LevelIcon";
import { revealLocation } from "../editor/editors";
import type { FindingView } from "../engine/types";
import { formatCount, formatObject } from "../util/format";
import { getObjectKey } from "./model";

/** Counts the `findings` that the diagram omits, and links to the first. They must have the denials first. */
export function UndrawnFindings({ findings }: { findings: FindingView[] }) {
  const [firstFinding] = findings;
  if (!firstFinding) return null;
  const { level, location } = firstFinding;
  const findingsByNoun = Map.groupBy(findings, ({ level }) => (level === "deny" ? "denial" : "warning"));
  const counts = [...findingsByNoun].map(([noun, { length }]) => formatCount(length, noun));
  const otherObjectCount = new Set(findings.map(getObjectKey)).size - 1;
  return (
    <p class="undrawn-findings" role="note" data-level={level}>
      <LevelIcon level={level} />
      <span>
        {counts.join(" and ")} {findings.length === 1 ? "is" : "are"} not drawn:{" "}
        <button class="link" disabled={!location} onClick={() => location && revealLocation(location)}>
          {formatObject(firstFinding)}
        </button>
        {otherObjectCount > 0 && ` and ${formatCount(otherObjectCount, "more object")}`}
      </span>
    </p>
  );
}
