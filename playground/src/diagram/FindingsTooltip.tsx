import { useLayoutEffect, useRef } from "preact/hooks";
import { FindingHeadline } from "../components/FindingHeadline";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { LevelIcon } from "../components/LevelIcon";
import type { FindingView } from "../engine/types";
import { formatCount, formatFindingMessage } from "../util/format";
import type { Tooltip } from "./useTooltip";

const MAX_LISTED_FINDINGS = 3;
/** The distance in pixels between the tooltip and its anchor. */
const ANCHOR_GAP = 4;
/** The minimum distance in pixels between the tooltip and the viewport's border. */
const VIEWPORT_MARGIN = 8;

/** Returns the text of the tooltip for `findings`, for screen readers. */
export const describeFindings = (findings: FindingView[]) =>
  findings.slice(0, MAX_LISTED_FINDINGS).map(formatFindingMessage);

/**
 * Positions `tooltip` below `anchor`, or above it if it does not fit and there is more room. It extends to the left,
 * so that it does not cover the edges that start at `anchor`.
 */
function positionTooltip(tooltip: HTMLElement, anchor: DOMRect) {
  const { clientWidth, clientHeight } = document.documentElement;
  const { width, height } = tooltip.getBoundingClientRect();
  const roomBelow = clientHeight - anchor.bottom - ANCHOR_GAP - VIEWPORT_MARGIN;
  const top =
    height > roomBelow && anchor.top > roomBelow ? anchor.top - ANCHOR_GAP - height : anchor.bottom + ANCHOR_GAP;
  const left = Math.min(anchor.right - width, clientWidth - width - VIEWPORT_MARGIN);
  tooltip.style.top = `${Math.max(VIEWPORT_MARGIN, top)}px`;
  tooltip.style.left = `${Math.max(VIEWPORT_MARGIN, left)}px`;
}

interface Props {
  label: string;
  findings: FindingView[];
  tooltip: Tooltip;
}

/** Lists the findings of a node or an edge. It is a popover, so that no panel clips it. */
export function FindingsTooltip({ label, findings, tooltip: { state, tooltipProps } }: Props) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const updatePosition = () => element.current && state && positionTooltip(element.current, state.getAnchor());
    element.current?.togglePopover(true);
    updatePosition();
    addEventListener("scroll", updatePosition, { capture: true });
    return () => removeEventListener("scroll", updatePosition, { capture: true });
  });

  const unlistedCount = findings.length - MAX_LISTED_FINDINGS;
  return (
    <div ref={element} class="findings-tooltip" role="tooltip" popover="manual" {...tooltipProps}>
      <small>{label}</small>
      <ul>
        {findings.slice(0, MAX_LISTED_FINDINGS).map((finding, index) => (
          <li key={index}>
            <LevelIcon level={finding.level} />
            <FindingHeadline {...finding} />
            <span>
              {findings.length === 1 && <InlineMarkdown text={finding.help} />} <code class="tag">{finding.rule}</code>
            </span>
          </li>
        ))}
      </ul>
      {unlistedCount > 0 && <small>And {formatCount(unlistedCount, "more finding")}</small>}
    </div>
  );
}
