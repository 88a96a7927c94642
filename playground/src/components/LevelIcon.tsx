import { OctagonX, TriangleAlert } from "lucide-preact";
import type { LevelView } from "../engine/types";

const LEVEL_LABELS: Record<LevelView, string> = { deny: "Denied", warn: "Warning" };

/** Each level has its own icon and label, so color is never the only indicator. */
export function LevelIcon({ level }: { level: LevelView | null | undefined }) {
  if (!level) return null;
  const Icon = level === "deny" ? OctagonX : TriangleAlert;
  return <Icon class="level" data-level={level} role="img" aria-label={LEVEL_LABELS[level]} />;
}
