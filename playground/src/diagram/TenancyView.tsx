import { useMemo, useRef } from "preact/hooks";
import type { ReportView } from "../engine/types";
import { report, selectedTenant, selectTenant } from "../state/checkState";
import { formatCount } from "../util/format";
import { Diagram } from "./Diagram";
import { LevelBadge } from "./LevelBadge";
import { buildDiagramModel } from "./model";
import { TenantList } from "./TenantList";
import { UndrawnFindings } from "./UndrawnFindings";

/** The Tenancy tab: the diagram, its legend and the list of tenants. */
export function TenancyView() {
  const scroller = useRef<HTMLDivElement>(null);
  // Invalid YAML has no graph. The previous diagram stays mounted but hidden, so it reappears without a new layout.
  const drawnReport = useRef<ReportView | null>(null);
  const currentTenancy = report.value?.tenancy;
  if (currentTenancy) drawnReport.current = report.value;
  const { tenancy, findings = [] } = drawnReport.current ?? {};
  const model = useMemo(() => tenancy && buildDiagramModel(tenancy, findings), [drawnReport.current]);
  const isVisible = Boolean(currentTenancy?.nodes.length);

  function handleSelect(name: string | null) {
    selectTenant(name);
    // On a narrow screen, the page scrolls instead of `scroller`.
    scroller.current?.scrollTo(0, 0);
    scroller.current?.scrollIntoView({ block: "nearest" });
  }

  return (
    <div class="tenancy">
      {currentTenancy && model && <UndrawnFindings findings={model.undrawnFindings} />}
      {!isVisible && (
        <p class="empty">
          {currentTenancy
            ? "Tenants and the objects in their namespaces are drawn here."
            : "The diagram is shown when the check has a result."}
        </p>
      )}
      {tenancy && model && (
        <div class="tenancy-content" ref={scroller} hidden={!isVisible}>
          <Diagram model={model} verticalScroller={scroller} />
          <p class="legend">
            <span>→ refers to</span>
            <span>
              <LevelBadge level="deny" /> denied
            </span>
            <span>
              <LevelBadge level="warn" /> warned
            </span>
            {tenancy.omittedCount > 0 && <span>{formatCount(tenancy.omittedCount, "more object")} not drawn</span>}
            {selectedTenant.value !== null && (
              <button class="link" onClick={() => handleSelect(null)}>
                Back to the change
              </button>
            )}
          </p>
          {tenancy.tenants.length > 0 && <TenantList tenants={tenancy.tenants} onSelect={handleSelect} />}
        </div>
      )}
    </div>
  );
}
