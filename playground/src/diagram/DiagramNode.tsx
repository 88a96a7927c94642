import { Blocks, Box, Network, Puzzle, Route, Server, Users, type LucideIcon } from "lucide-preact";
import { LevelIcon } from "../components/LevelIcon";
import { revealLocation } from "../editor/editors";
import { callWorker } from "../engine/client";
import type { GraphNode, NodeKind, PaneObjectRef } from "../engine/types";
import { describeFindings } from "./FindingsTooltip";
import type { Layout } from "./layout";
import { KIND_LABELS, type EdgeModel, type NodeModel } from "./model";
import { isContainer } from "./nodeSize";
import { QuotaMeter } from "./QuotaMeter";
import type { Tooltip } from "./useTooltip";

const KIND_ICONS: Record<NodeKind, LucideIcon> = {
  tenant: Users,
  namespace: Box,
  gateway: Network,
  route: Route,
  server: Server,
  pluginSet: Blocks,
  plugin: Puzzle,
  inlinePlugin: Puzzle,
};

async function revealDeclaration(declaration: PaneObjectRef) {
  const location = await callWorker((client) => client.call("locateObject", declaration));
  if (location) revealLocation(location);
}

/** Returns an empty string for a node that is declared in the cluster pane. */
function getStatusLabel(node: GraphNode) {
  if (!node.declaration) return isContainer(node) ? "no tenant" : "not found";
  return node.declaration.pane === "manifests" ? "changed" : "";
}

interface Props {
  node: NodeModel;
  /** The edges that start at `node`. */
  edges: EdgeModel[];
  layout: Layout;
  tooltip: Tooltip;
}

export function DiagramNode({ node, edges, layout, tooltip }: Props) {
  const bounds = layout.nodeBounds.get(node.id);
  if (!bounds) return null;
  const { kind, name, level, declaration, quotas } = node;
  const Icon = KIND_ICONS[kind];
  const references = edges.map(({ targetLabel }) => `Refers to ${targetLabel}.`);
  const statusLabel = getStatusLabel(node);
  const { x, y, width, height } = bounds;
  return (
    <div
      class={`node ${isContainer(node) ? kind : "object"}`}
      style={{ left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` }}
      data-level={level}
      data-status={statusLabel}
    >
      <button
        disabled={!declaration}
        title={isContainer(node) && !level && statusLabel ? `${node.label} (${statusLabel})` : undefined}
        aria-description={[...describeFindings(node.findings), ...references].join(" ") || undefined}
        onClick={() => declaration && void revealDeclaration(declaration)}
        {...(level && tooltip.getButtonProps(node.id))}
      >
        <span class="kind">
          <Icon /> {KIND_LABELS[kind]}
          {!isContainer(node) && statusLabel && ` · ${statusLabel}`}
        </span>{" "}
        <span class="name">{name}</span>
        <LevelIcon level={level} />
        {quotas.map((quota) => (
          <QuotaMeter key={quota.resource} {...quota} />
        ))}
      </button>
    </div>
  );
}
