import { Info } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { LevelView } from "../engine/types";
import { LevelIcon } from "./LevelIcon";

/** A highlighted message inside a dialog. */
export function Callout({ level, children }: { level?: LevelView; children: ComponentChildren }) {
  return (
    <p class="callout" role="alert" data-level={level ?? "none"}>
      {level ? <LevelIcon level={level} /> : <Info />}
      <span>{children}</span>
    </p>
  );
}
