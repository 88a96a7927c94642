import { ArrowRight } from "lucide-preact";
import { PaginatedList } from "../components/PaginatedList";
import type { AccessView } from "../engine/types";
import { formatCount } from "../util/format";
import { Callers } from "./Callers";

function formatHeading({ changes, isIncomplete }: AccessView) {
  const widenedCount = changes.filter(({ kind }) => kind === "widened").length;
  if (widenedCount > 0) return `This change widens access to ${formatCount(widenedCount, "tool")}`;
  if (isIncomplete) return "Whether this change widens access is unknown";
  return changes.length > 0 ? "This change widens no access" : "This change does not affect access";
}

export function AccessChanges(access: AccessView) {
  return (
    <section>
      <h3 aria-live="polite">{formatHeading(access)}</h3>
      <PaginatedList items={access.changes} class="access-changes" label="Changes of access">
        {({ kind, tool, gateway, before, after }) => (
          <div data-level={kind === "widened" ? "warn" : "none"}>
            <b class="kind">{kind}</b>
            <span>
              <code class="tool">{tool}</code> <span class="muted">on</span> <span class="gateway">{gateway}</span>
            </span>
            <span class="sides">
              <Callers callers={before} /> <ArrowRight role="img" aria-label="becomes" /> <Callers callers={after} />
            </span>
          </div>
        )}
      </PaginatedList>
    </section>
  );
}
