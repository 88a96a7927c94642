/** The types of the Wasm module. They are generated from `crates/playground`, and are the same in both builds. */

import type { Pane } from "../../wasm/builtin";

export type * from "../../wasm/builtin";

/** All panes, in the order of their tabs. */
export const PANES: readonly Pane[] = ["manifests", "cluster", "settings"];
