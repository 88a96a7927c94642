/** Measures the nodes of the diagram. The constants are in pixels, and match `styles/diagram.css`. */

import type { GraphNode } from "../engine/types";

/** Limits for a node's width, which otherwise fits its name. A detailed node also shows a status label or quotas. */
const NODE_WIDTH = { min: 112, minDetailed: 150, maxObject: 260, maxContainer: 420 };
/** The width that a node needs in addition to its name: for padding, icons and the label of its kind. */
const LABEL_PADDING = { object: 42, tenant: 104, namespace: 116 };
/** The height of a node that has one line for its name, and no quotas. */
const BASE_HEIGHT = { object: 42, container: 26 };
const NAME_LINE_HEIGHT = 17;
/** The most that remains unused at the end of a line of a wrapped name. */
const MAX_CHARACTER_WIDTH = 15;
const QUOTA_ROW_HEIGHT = 16;

/** Whether other nodes are drawn inside this one. */
export const isContainer = ({ kind }: GraphNode) => kind === "tenant" || kind === "namespace";

const measureContext = document.createElement("canvas").getContext("2d");
let nameFont: string | undefined;

function measureName(name: string) {
  if (measureContext) measureContext.font = nameFont ??= `600 13px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(measureContext?.measureText(name).width ?? 0);
}

/** Returns the size of an object, or of a container's header. A name that exceeds the maximum width is wrapped. */
export function measureNode(node: GraphNode) {
  const { kind, name, quotas, declaration } = node;
  const nameWidth = measureName(name);
  const padding = LABEL_PADDING[kind === "tenant" || kind === "namespace" ? kind : "object"];
  const minWidth = quotas.length > 0 || declaration?.pane !== "cluster" ? NODE_WIDTH.minDetailed : NODE_WIDTH.min;
  const maxWidth = isContainer(node) ? NODE_WIDTH.maxContainer : NODE_WIDTH.maxObject;
  const isWrapped = nameWidth + padding > maxWidth;
  const lineCount = isWrapped ? Math.ceil(nameWidth / (maxWidth - padding - MAX_CHARACTER_WIDTH)) : 1;
  const baseHeight = BASE_HEIGHT[isContainer(node) ? "container" : "object"];
  return {
    width: Math.min(maxWidth, Math.max(minWidth, nameWidth + padding)),
    height: baseHeight + (lineCount - 1) * NAME_LINE_HEIGHT + quotas.length * QUOTA_ROW_HEIGHT,
  };
}
