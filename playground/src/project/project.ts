import type { PaneTexts } from "../engine/types";

/** Content that can be opened in the editors: a scenario, a rule's example, a share link or a draft. */
export interface Project {
  title: string;
  /** A suggestion of what to try, shown below the title. */
  hint: string;
  texts: PaneTexts;
}
