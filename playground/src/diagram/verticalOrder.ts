import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from "@dagrejs/dagre";

/**
 * Returns a function that gives the sort key of a node. If the nodes of a column are sorted by it, few edges cross.
 *
 * An object's key is its position in dagre's layout of all objects. A container's is the mean of its children's.
 */
export function computeVerticalOrder(parents: Map<string, string | null>, edges: { from: string; to: string }[]) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>()
    .setGraph({ rankdir: "LR" })
    .setDefaultNodeLabel(() => ({ width: 1, height: 1 }))
    .setDefaultEdgeLabel(() => ({}));
  for (const { from, to } of edges) graph.setEdge(from, to);
  layout(graph);

  function findPosition(id: string): number | undefined {
    if (graph.hasNode(id)) return graph.node(id).y;
    const positions = [...parents].flatMap(([child, parent]) => (parent === id ? (findPosition(child) ?? []) : []));
    return positions.length > 0 ? positions.reduce((sum, position) => sum + position) / positions.length : undefined;
  }
  const positions = new Map([...parents.keys()].map((id) => [id, findPosition(id)]));
  // Nodes without any edge come last.
  return (id: string) => positions.get(id) ?? Number.MAX_SAFE_INTEGER;
}
