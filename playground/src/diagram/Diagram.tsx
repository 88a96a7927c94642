import { Fragment, type RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { EdgeLine, EdgeMarker } from "./DiagramEdge";
import { DiagramNode } from "./DiagramNode";
import { FindingsTooltip } from "./FindingsTooltip";
import { computeLayout } from "./layout";
import type { DiagramModel, EdgeModel } from "./model";
import { measureNode } from "./nodeSize";
import { findSubject, scrollToSubject } from "./scroll";
import { useTooltip } from "./useTooltip";

/** Names are unreadable at a smaller scale, so a diagram that still does not fit scrolls. */
const MIN_SCALE = 0.8;

/** Where edges overlap, the one whose level is later in this list is visible. */
const PAINT_ORDER = [null, "warn", "deny"];

/** Returns the layout of `model`. It is computed again only if a node's size or the graph's structure changes. */
function useLayout(model: DiagramModel) {
  const nodes = model.nodes.map((node) => {
    const { id, parent, kind } = node;
    return { id, parent, ...measureNode(node), isInLastColumn: kind === "plugin" || kind === "inlinePlugin" };
  });
  const edges = model.edges.map(({ id, from, to }) => ({ id, from, to }));
  return useMemo(() => computeLayout(nodes, edges), [JSON.stringify([nodes, edges])]);
}

function useContentWidth(element: RefObject<Element | null>) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return width;
}

/** The diagram scrolls horizontally. `verticalScroller` is the ancestor that scrolls it vertically. */
export function Diagram({
  model,
  verticalScroller,
}: {
  model: DiagramModel;
  verticalScroller: RefObject<Element | null>;
}) {
  const layout = useLayout(model);
  const tooltip = useTooltip();
  const [container, canvas] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const containerWidth = useContentWidth(container);

  const subject = findSubject(model);
  useLayoutEffect(() => {
    const scrollers = [container.current, verticalScroller.current].filter((element) => element !== null);
    if (canvas.current) scrollToSubject(subject, layout, canvas.current, scrollers);
  }, [subject.nodeId, subject.edgeId, layout, containerWidth]);

  const tooltipSubject = [...model.nodes, ...model.edges].find(
    ({ id, level }) => level && id === tooltip.state?.subjectId,
  );
  // An element that an edit removes from under the pointer receives no `pointerleave` event.
  useLayoutEffect(() => {
    if (!tooltipSubject) tooltip.hide();
  }, [tooltipSubject]);

  const getEdgeProps = (edge: EdgeModel) => ({ edge, points: layout.edgePoints.get(edge.id) ?? [], tooltip });
  const edgesBySource = Map.groupBy(model.edges, ({ from }) => from);
  return (
    <div class="diagram" ref={container} role="group" aria-label="Tenancy diagram">
      <div
        class="canvas"
        ref={canvas}
        style={{
          width: `${layout.width}px`,
          height: `${layout.height}px`,
          zoom: Math.max(MIN_SCALE, Math.min(1, (containerWidth - 1) / layout.width)),
        }}
      >
        {/* In the keyboard's focus order, the markers of a node's edges follow that node. */}
        {model.nodes.map((node) => (
          <Fragment key={node.id}>
            <DiagramNode node={node} edges={edgesBySource.get(node.id) ?? []} layout={layout} tooltip={tooltip} />
            {edgesBySource.get(node.id)?.map((edge) => (
              <EdgeMarker key={edge.id} {...getEdgeProps(edge)} />
            ))}
          </Fragment>
        ))}
        <svg width={layout.width} height={layout.height} aria-hidden="true">
          {model.edges
            .toSorted((a, b) => PAINT_ORDER.indexOf(a.level) - PAINT_ORDER.indexOf(b.level))
            .map((edge) => (
              <EdgeLine key={edge.id} {...getEdgeProps(edge)} />
            ))}
        </svg>
      </div>
      {tooltipSubject && (
        <FindingsTooltip label={tooltipSubject.label} findings={tooltipSubject.findings} tooltip={tooltip} />
      )}
    </div>
  );
}
