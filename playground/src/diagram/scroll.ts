/** Scrolls the most important part of the diagram into view. */

import type { Point } from "./columnLayout";
import type { Layout } from "./layout";
import type { DiagramModel } from "./model";

/** The distance in pixels around the subject that is also made visible. It shows markers and containers' borders. */
const MARGIN = 28;

/** Returns the first node that has a denial, or else a warning, or else a change, with its edge that has a finding. */
export function findSubject({ nodes, edges }: DiagramModel) {
  for (const level of ["deny", "warn"]) {
    const edge = edges.find((edge) => edge.level === level);
    const nodeId = edge?.from ?? nodes.find((node) => node.level === level)?.id;
    if (nodeId) return { nodeId, edgeId: edge?.id };
  }
  return { nodeId: nodes.find(({ declaration }) => declaration?.pane === "manifests")?.id };
}

/** Returns the smallest scroll distance that moves all `positions` into the view. If they do not fit, the lowest is shown. */
function getScrollDistance(positions: number[], viewStart: number, viewLength: number) {
  const [start, end] = [Math.min(...positions) - MARGIN, Math.max(...positions) + MARGIN];
  return Math.min(start - viewStart, Math.max(0, end - viewStart - viewLength));
}

/**
 * Scrolls each of `scrollers` so that it shows `subject`, which is drawn in `canvas`. If the edge does not fit, its source
 * is shown. Unlike `scrollIntoView`, this never scrolls the page, in whose editor the user may be typing.
 */
export function scrollToSubject(
  { nodeId = "", edgeId = "" }: ReturnType<typeof findSubject>,
  layout: Layout,
  canvas: Element,
  scrollers: Element[],
) {
  const bounds = layout.nodeBounds.get(nodeId);
  if (!bounds) return;
  const corners: Point[] = [bounds, { x: bounds.x + bounds.width, y: bounds.y + bounds.height }];
  const edgePoints = layout.edgePoints.get(edgeId) ?? [];
  // In increasing order of priority.
  for (const points of [[...corners, ...edgePoints], corners, edgePoints.slice(0, 1)].filter(({ length }) => length)) {
    for (const scroller of scrollers) {
      const { left, top, width } = canvas.getBoundingClientRect();
      const scale = width / layout.width;
      const view = scroller.getBoundingClientRect();
      scroller.scrollBy(
        getScrollDistance(
          points.map(({ x }) => left + x * scale),
          view.left,
          scroller.clientWidth,
        ),
        getScrollDistance(
          points.map(({ y }) => top + y * scale),
          view.top,
          scroller.clientHeight,
        ),
      );
    }
  }
}
