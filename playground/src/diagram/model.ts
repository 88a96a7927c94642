/** Joins the tenancy graph with the findings of its report. */

import type { FindingView, GraphEdge, GraphNode, NodeKind, ObjectName, TenancyGraph } from "../engine/types";
import { formatObjectName } from "../util/format";

export interface NodeModel extends GraphNode {
  /** The kind and the name, with the namespace of a namespaced object. */
  label: string;
  /** Denials first. */
  findings: FindingView[];
}

export interface EdgeModel extends GraphEdge {
  id: string;
  /** The `label` of the node `to`. */
  targetLabel: string;
  label: string;
  /** Denials first. */
  findings: FindingView[];
}

export interface DiagramModel {
  /** In depth-first order. */
  nodes: NodeModel[];
  edges: EdgeModel[];
  /** The findings on the objects and references that the diagram omits, denials first. */
  undrawnFindings: FindingView[];
}

export const KIND_LABELS: Record<NodeKind, string> = {
  tenant: "Tenant",
  namespace: "Namespace",
  gateway: "Gateway",
  route: "Route",
  server: "Server",
  pluginSet: "Plugin set",
  plugin: "Plugin",
  inlinePlugin: "Inline plugin",
};

export const getObjectKey = ({ kind, namespace, name }: ObjectName) => JSON.stringify([kind, namespace, name]);

/** Kubernetes' limit for the length of a name. */
const MAX_NAME_LENGTH = 253;

/** Returns `name`, which is truncated only if it is too long to be valid. */
export const truncateName = (name: string) =>
  name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name;

/** `findings` must have the denials first. */
export function buildDiagramModel(tenancy: TenancyGraph, findings: FindingView[]): DiagramModel {
  const findingsByObject = Map.groupBy(findings, getObjectKey);
  const graphNodes = tenancy.nodes.map((node) => ({ ...node, name: truncateName(node.name) }));
  const listDescendants = (parent?: GraphNode): NodeModel[] =>
    graphNodes
      .filter((node) => node.parent === (parent?.id ?? null))
      .flatMap((node) => {
        const { kind, name, level, declaration } = node;
        const fullName = formatObjectName({ kind, namespace: parent?.kind === "namespace" ? parent.name : null, name });
        // A namespace or an inline plugin has no `level`. Its `declaration` is that of another node.
        const findings = (level && declaration && findingsByObject.get(getObjectKey(declaration))) ?? [];
        return [{ ...node, label: `${KIND_LABELS[kind]} ${fullName}`, findings }, ...listDescendants(node)];
      });
  const nodes = new Map(listDescendants().map((node) => [node.id, node]));

  const listEdgeFindings = ({ from, findingPaths }: GraphEdge) =>
    nodes.get(from)?.findings.filter(({ path }) => findingPaths.includes(path)) ?? [];
  const edges = tenancy.edges.map((edge): EdgeModel => {
    const [sourceLabel = "", targetLabel = ""] = [edge.from, edge.to].map((id) => nodes.get(id)?.label);
    const id = JSON.stringify([edge.from, edge.to]);
    return { ...edge, id, targetLabel, label: `${sourceLabel} to ${targetLabel}`, findings: listEdgeFindings(edge) };
  });

  const nodeFindings = new Set(nodes.values().flatMap(({ findings }) => findings));
  const drawnFindings = nodeFindings.difference(new Set(tenancy.omittedEdges.flatMap(listEdgeFindings)));
  const isUndrawn = (finding: FindingView) => !drawnFindings.has(finding) && finding.location?.pane !== "settings";
  return { nodes: [...nodes.values()], edges, undrawnFindings: findings.filter(isUndrawn) };
}
