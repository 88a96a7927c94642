import type { LevelView } from "../engine/types";

const SYMBOL_PATHS: Record<LevelView, string> = { deny: "M-3,-3 3,3 M3,-3 -3,3", warn: "M0,-3.5 v4 m0,2.5 v.5" };

/** The symbol of an edge that has a finding. */
export function LevelBadge({ level }: { level: LevelView }) {
  return (
    <svg class="level-badge" data-level={level} width="16" height="16" viewBox="-8 -8 16 16" aria-hidden="true">
      <circle r="7.5" />
      <path d={SYMBOL_PATHS[level]} />
    </svg>
  );
}
