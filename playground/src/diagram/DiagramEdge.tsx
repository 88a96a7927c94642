import { revealLocation } from "../editor/editors";
import type { LevelView } from "../engine/types";
import type { Point } from "./columnLayout";
import { describeFindings } from "./FindingsTooltip";
import { LevelBadge } from "./LevelBadge";
import type { EdgeModel } from "./model";
import type { Tooltip } from "./useTooltip";

/** The distance in pixels from the start of an edge to the center of its marker. */
const MARKER_OFFSET = 12;

const MARKER_LABELS: Record<LevelView, string> = { deny: "Denied reference", warn: "Reference with a warning" };

interface Props {
  edge: EdgeModel;
  points: Point[];
  tooltip: Tooltip;
}

function revealFirstFinding({ findings }: EdgeModel) {
  const location = findings[0]?.location;
  if (location) revealLocation(location);
}

/** The line of an edge. It is only visual: screen readers get its marker, and the description of its source. */
export function EdgeLine({ edge, points, tooltip }: Props) {
  const [end, lastCorner] = [points.at(-1), points.at(-2)];
  if (!end || !lastCorner) return null;
  // The line starts at the target, so that the dashes of edges that merge coincide.
  const coordinates = points
    .toReversed()
    .map(({ x, y }) => `${x},${y}`)
    .join(" ");
  return (
    <g class={tooltip.state?.subjectId === edge.id ? "edge highlighted" : "edge"} data-level={edge.level}>
      <polyline points={coordinates} />
      <path class="arrowhead" d={`M${end.x},${end.y} l${6 * Math.sign(lastCorner.x - end.x)},-3.5 v7 z`} />
      {edge.level && (
        <path
          class="pointer-target"
          d={`M${coordinates}`}
          onClick={() => revealFirstFinding(edge)}
          {...tooltip.getLineProps(edge.id)}
        />
      )}
    </g>
  );
}

/** The button at the start of an edge that has a finding. */
export function EdgeMarker({ edge, points: [start, next], tooltip }: Props) {
  if (!edge.level || !start || !next) return null;
  return (
    <button
      class="edge-marker"
      style={{ left: `${start.x + MARKER_OFFSET * Math.sign(next.x - start.x)}px`, top: `${start.y}px` }}
      aria-label={`${MARKER_LABELS[edge.level]} from ${edge.label}`}
      aria-description={describeFindings(edge.findings).join(" ")}
      onClick={() => revealFirstFinding(edge)}
      {...tooltip.getButtonProps(edge.id)}
    >
      <LevelBadge level={edge.level} />
    </button>
  );
}
