import { expect, test } from "@playwright/test";
import type { Point } from "../src/diagram/columnLayout";
import { computeLayout, type LayoutEdge, type LayoutNode } from "../src/diagram/layout";

type Rectangle = Point & { width: number; height: number };

/** Returns a platform whose routes refer to the gateways of any namespace, so that containers can form cycles. */
function generateGraph(seed: number) {
  let state = seed;
  const getRandomInteger = (limit: number) => (state = (state * 48_271) % 0x7fff_ffff) % limit;
  const nodes: LayoutNode[] = [];
  const edges: LayoutEdge[] = [];
  const pickItem = <T>(items: T[]) => items[getRandomInteger(items.length)];
  const addNodes = (kind: string, parents: (string | null)[], maxCount: number) =>
    Array.from({ length: 1 + getRandomInteger(maxCount) }, (_, index) => {
      const size = { width: 112 + getRandomInteger(150), height: 42 + 16 * getRandomInteger(3) };
      const id = `${kind} ${index}`;
      nodes.push({ id, parent: pickItem(parents) ?? null, ...size, isInLastColumn: kind === "plugin" });
      return id;
    });
  function addEdges(sources: string[], targets: string[], maxCount: number) {
    for (const from of sources) {
      const selectedTargets = Array.from({ length: getRandomInteger(maxCount + 1) }, () => pickItem(targets) ?? "");
      for (const to of new Set(selectedTargets)) edges.push({ id: `${from} to ${to}`, from, to });
    }
  }
  const namespaces = addNodes("namespace", [null, ...addNodes("tenant", [null], 3)], 6);
  const [gateways, pluginSets] = [addNodes("gateway", namespaces, 6), addNodes("plugin set", namespaces, 6)];
  addEdges(addNodes("route", namespaces, 16), gateways, 1);
  addEdges(gateways, pluginSets, 1);
  addEdges(pluginSets, addNodes("plugin", [null], 6), 4);
  return { nodes, edges };
}

const isIntersecting = (a: Rectangle, b: Rectangle) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const containsRectangle = (outer: Rectangle, { x, y, width, height }: Rectangle) =>
  outer.x <= x && outer.y <= y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;

/** Returns a description of each constraint that the layout of the graph violates. */
function findViolations({ nodes, edges }: ReturnType<typeof generateGraph>) {
  const { width, height, nodeBounds, edgePoints } = computeLayout(nodes, edges);
  const getBounds = (id: string | null) => nodeBounds.get(id ?? "") ?? { x: 0, y: 0, width, height };
  /** Returns the bounds of an object, or of a container's header. */
  const getLabelBounds = (node: LayoutNode) => ({ ...getBounds(node.id), width: node.width, height: node.height });
  const violations: string[] = [];
  for (const node of nodes) {
    if (!containsRectangle(getBounds(node.parent), getBounds(node.id))) violations.push(`${node.id} is outside`);
    for (const other of nodes) {
      const isSibling = other !== node && other.parent === node.parent;
      const bounds = isSibling ? getBounds(other.id) : other.id === node.parent && getLabelBounds(other);
      if (bounds && isIntersecting(getBounds(node.id), bounds)) violations.push(`${node.id} overlaps ${other.id}`);
    }
  }
  for (const { id, from, to } of edges) {
    const points = (edgePoints.get(id) ?? []).map((point) => ({ ...point, width: 0, height: 0 }));
    const isAttached = (nodeId: string, point?: Rectangle) => point && containsRectangle(getBounds(nodeId), point);
    if (!isAttached(from, points.at(0)) || !isAttached(to, points.at(-1))) violations.push(`${id} is detached`);
    for (const [index, a] of points.entries()) {
      const b = points[index + 1] ?? a;
      const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
      const line = { x, y, width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
      if (line.width > 0 && line.height > 0) violations.push(`${id} is diagonal`);
      for (const node of nodes)
        if (isIntersecting(line, getLabelBounds(node))) violations.push(`${id} hits ${node.id}`);
    }
  }
  return violations;
}

test("layout has no overlapping nodes and no edge through a label for random graphs", () => {
  for (let seed = 1; seed <= 150; seed++) expect(findViolations(generateGraph(seed)), `seed ${seed}`).toEqual([]);
});

test("layout has no nodes when graph is empty", () => {
  expect(computeLayout([], []).nodeBounds.size).toBe(0);
});
