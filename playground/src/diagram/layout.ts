/**
 * Computes the positions of the diagram's nodes and edges.
 *
 * dagre orders the nodes. Its clusters have no header and no minimum width, so the coordinates are computed here: each
 * container is laid out separately, innermost first, and is then one box in the layout of its parent.
 */

import { Graph, graphlib } from "@dagrejs/dagre";
import { layOutColumns, type Box, type Point, type Port, type Segment } from "./columnLayout";
import { computeVerticalOrder } from "./verticalOrder";

export interface LayoutNode {
  id: string;
  parent: string | null;
  /** The size of the node, or of its header if it has children. */
  width: number;
  height: number;
  isInLastColumn: boolean;
}

export interface LayoutEdge {
  id: string;
  from: string;
  to: string;
}

/** All values are in pixels, relative to the top left corner. */
export interface Layout {
  width: number;
  height: number;
  nodeBounds: Map<string, Point & { width: number; height: number }>;
  /** The start, the corners and the end of each edge. An edge that leaves the layout has only those inside it. */
  edgePoints: Map<string, Point[]>;
}

/** A graph in which no containers form a cycle. */
interface OrderedGraph {
  nodes: LayoutNode[];
  /** Sorted by the sort keys of their targets. */
  edges: LayoutEdge[];
  getSortKey: (nodeId: string) => number;
}

/** A child of the container that is being laid out. */
interface ChildBox extends Box {
  isInLastColumn: boolean;
  content: Layout;
}

/** An edge between two children of a container. `source` or `target` is absent if that end is outside the container. */
interface Link {
  edge: LayoutEdge;
  source?: ChildBox;
  target?: ChildBox;
}

const DIAGRAM_PADDING = 14;
const CONTAINER_PADDING = 8;
const HEADER_GAP = 2;
/** The vertical distance between the edges that leave a node. Each has room for a marker. */
const PORT_GAP = 24;

export function computeLayout(nodes: LayoutNode[], edges: LayoutEdge[]): Layout {
  const parents = new Map(nodes.map(({ id, parent }) => [id, parent]));
  const getSortKey = computeVerticalOrder(parents, edges);
  const backEdges = findBackEdges(parents, edges);
  const forwardEdges = edges
    .map((edge) => (backEdges.has(edge) ? { ...edge, from: edge.to, to: edge.from } : edge))
    .sort((a, b) => getSortKey(a.to) - getSortKey(b.to));
  const layout = layOutContainer(null, { nodes, edges: forwardEdges, getSortKey });
  for (const { id } of backEdges) layout.edgePoints.get(id)?.reverse();
  return layout;
}

/** Returns the edges that must run from right to left, because containers refer to each other's objects. */
function findBackEdges(parents: Map<string, string | null>, edges: LayoutEdge[]) {
  const listAncestors = (id?: string | null): string[] => (id ? [...listAncestors(parents.get(id)), id] : []);
  const siblingGraph = new Graph<never, never, never>();
  const backEdges = new Set<LayoutEdge>();
  for (const edge of edges) {
    const [sources, targets] = [listAncestors(edge.from), listAncestors(edge.to)];
    const source = sources.find((id) => !targets.includes(id)) ?? edge.from;
    const target = targets.find((id) => !sources.includes(id)) ?? edge.to;
    if (siblingGraph.hasEdge(source, target) || graphlib.alg.isAcyclic(siblingGraph.setEdge(source, target))) continue;
    siblingGraph.removeEdge(source, target);
    backEdges.add(edge);
  }
  return backEdges;
}

/** Edges enter a leaf at the middle of its left side, and each leaves at its own point of the right side. */
function layOutLeaf({ id, width, height: minHeight }: LayoutNode, { edges }: OrderedGraph): Layout {
  const outgoingEdges = edges.filter(({ from }) => from === id);
  const height = Math.max(minHeight, outgoingEdges.length * PORT_GAP);
  const edgePoints = new Map<string, Point[]>();
  for (const edge of edges) if (edge.to === id) edgePoints.set(edge.id, [{ x: 0, y: height / 2 }]);
  for (const [index, edge] of outgoingEdges.entries()) {
    edgePoints.set(edge.id, [{ x: width, y: height / 2 + (index - (outgoingEdges.length - 1) / 2) * PORT_GAP }]);
  }
  return { width, height, nodeBounds: new Map([[id, { x: 0, y: 0, width, height }]]), edgePoints };
}

/** Lays out the children of `container` below its header. `container` is `null` for the whole diagram. */
function layOutContainer(container: LayoutNode | null, graph: OrderedGraph): Layout {
  const children = graph.nodes.filter(({ parent }) => parent === (container?.id ?? null));
  const boxes = children.map((child) => createChildBox(child, graph));
  const findBox = (nodeId: string) => boxes.find(({ content }) => content.nodeBounds.has(nodeId));
  const links = graph.edges
    .map((edge): Link => ({ edge, source: findBox(edge.from), target: findBox(edge.to) }))
    .filter(({ source, target }) => source !== target);
  const { lanes, segmentsByLink } = splitLinks(links, assignColumns(boxes, links), graph);
  const columns = layOutColumns([...boxes, ...lanes], [...segmentsByLink.values()].flat());

  const padding = container ? CONTAINER_PADDING : DIAGRAM_PADDING;
  const origin = { x: padding, y: container ? container.height + HEADER_GAP : padding };
  const width = Math.max(container?.width ?? 0, columns.width + 2 * padding);
  const height = origin.y + columns.height + padding;
  const nodeBounds: Layout["nodeBounds"] = new Map(container && [[container.id, { x: 0, y: 0, width, height }]]);
  const edgePoints: Layout["edgePoints"] = new Map();
  const getPosition = (box: Box) => translate(columns.positions.get(box) ?? { x: 0, y: 0 }, origin);
  const getPoints = (box: ChildBox | undefined, edgeId: string) =>
    box?.content.edgePoints.get(edgeId)?.map((point) => translate(point, getPosition(box))) ?? [];
  for (const box of boxes) {
    for (const [id, bounds] of box.content.nodeBounds) nodeBounds.set(id, translate(bounds, getPosition(box)));
    for (const id of box.content.edgePoints.keys()) edgePoints.set(id, getPoints(box, id));
  }
  for (const [{ edge, source, target }, segments] of segmentsByLink) {
    const corners = segments.flatMap((segment) => columns.corners.get(segment) ?? []);
    edgePoints.set(edge.id, [
      ...getPoints(source, edge.id),
      ...corners.map((corner) => translate(corner, origin)),
      ...getPoints(target, edge.id),
    ]);
  }
  return { width, height, nodeBounds, edgePoints };
}

function createChildBox(node: LayoutNode, graph: OrderedGraph): ChildBox {
  const { id, isInLastColumn } = node;
  const hasChildren = graph.nodes.some(({ parent }) => parent === id);
  const content = hasChildren ? layOutContainer(node, graph) : layOutLeaf(node, graph);
  const { width, height } = content;
  return { columnIndex: 0, sortKey: graph.getSortKey(id), width, height, isInLastColumn, content };
}

/** Moves each box to the column after the last of those that link to it. Returns the number of columns. */
function assignColumns(boxes: ChildBox[], links: Link[]) {
  function moveTargets(box: Box) {
    for (const { source, target } of links) {
      if (source !== box || !target || target.columnIndex > box.columnIndex) continue;
      target.columnIndex = box.columnIndex + 1;
      moveTargets(target);
    }
  }
  boxes.forEach(moveTargets);
  const lastColumnIndex = Math.max(0, ...boxes.map(({ columnIndex }) => columnIndex));
  for (const box of boxes) if (box.isInLastColumn) box.columnIndex = lastColumnIndex;
  return lastColumnIndex + 1;
}

/**
 * Splits each link into segments between adjacent columns. A lane is an empty box that reserves room for a link in a
 * column that it crosses. Links to the same node share their lanes.
 */
function splitLinks(links: Link[], columnCount: number, { getSortKey }: OrderedGraph) {
  const lanes = new Map<string, Box>();
  function listPorts({ edge, source, target }: Link) {
    const getPort = (box: ChildBox, pointIndex: number): Port => ({
      box,
      offset: box.content.edgePoints.get(edge.id)?.at(pointIndex)?.y ?? 0,
    });
    const ports = source ? [getPort(source, -1)] : [];
    const [startIndex, endIndex] = [source ? source.columnIndex + 1 : 0, target?.columnIndex ?? columnCount];
    for (let columnIndex = startIndex; columnIndex < endIndex; columnIndex++) {
      const key = `${columnIndex} ${edge.to}`;
      const box = lanes.get(key) ?? { columnIndex, sortKey: getSortKey(edge.to), width: 0, height: 0 };
      lanes.set(key, box);
      ports.push({ box, offset: 0 });
    }
    return target ? [...ports, getPort(target, 0)] : ports;
  }
  const connectPorts = (ports: Port[]) =>
    ports.flatMap((source, index): Segment[] =>
      ports.slice(index + 1, index + 2).map((target) => ({ source, target })),
    );
  const segmentsByLink = new Map(links.map((link) => [link, connectPorts(listPorts(link))]));
  return { lanes: lanes.values(), segmentsByLink };
}

const translate = <T extends Point>(point: T, { x, y }: Point): T => ({ ...point, x: point.x + x, y: point.y + y });
