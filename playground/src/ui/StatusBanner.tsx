import { CircleCheck, CircleDashed, CircleHelp, OctagonX, TriangleAlert } from "lucide-preact";
import { isPending, report } from "../state/checkState";
import { formatCount } from "../util/format";

const ICONS = { deny: OctagonX, warn: TriangleAlert, pass: CircleCheck, unknown: CircleHelp, none: CircleDashed };

function getStatus(): [severity: keyof typeof ICONS, title: string, detail: string] {
  if (isPending.value) return ["none", "Checking…", ""];
  if (!report.value) return ["unknown", "No result", "The worker failed"];
  const { errors, findings, objects, deletions, summary } = report.value;
  const { checked, skipped, denied, warned } = summary;
  if (errors.length > 0) return ["unknown", "No result", `${formatCount(errors.length, "error")} to fix first`];
  if (checked === 0) {
    return ["none", "Nothing to check", skipped > 0 ? `${formatCount(skipped, "object")} skipped` : ""];
  }
  const mutated = objects.filter(({ mutation }) => mutation).length;
  const counts = Object.entries({ checked, deleted: deletions.length, denied, warned, mutated, skipped }).filter(
    ([, count]) => count > 0,
  );
  const detail = counts.map(([label, count]) => `${count} ${label}`).join(", ");
  if (denied > 0) return ["deny", "Denied", detail];
  // A warning on the settings, or on a field that rules ignore, is not in the summary.
  return findings.length > 0 ? ["warn", "Admitted with warnings", detail] : ["pass", "Admitted", detail];
}

export function StatusBanner() {
  const [severity, title, detail] = getStatus();
  const Icon = ICONS[severity];
  return (
    <div class="status-banner" data-level={severity} role="status">
      <Icon />
      <h2>{title}</h2>
      <p>{detail}</p>
    </div>
  );
}
