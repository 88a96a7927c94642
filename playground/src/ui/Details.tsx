import { Maximize2, Minimize2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { getPanelProps, Tabs, type Tab } from "../components/Tabs";
import { TenancyView } from "../diagram/TenancyView";
import { editorEvents } from "../editor/editors";
import { isPending, report } from "../state/checkState";
import { Access } from "./Access";
import { Mutations } from "./Mutations";
import { Responses } from "./Responses";

type TabId = "tenancy" | "access" | "mutations" | "response";

export function Details() {
  const [selectedTab, setSelectedTab] = useState<TabId | null>(null);
  const [isExpanded, setExpanded] = useState(false);
  // Each project starts on the tab that shows its subject.
  useEffect(() => {
    const controller = new AbortController();
    editorEvents.addEventListener("reset", () => setSelectedTab(null), controller);
    return () => controller.abort();
  }, []);
  const hasResult = report.value?.errors.length === 0;
  const objects = report.value?.objects ?? [];
  const mutatedObjects = objects.filter(({ mutation }) => mutation);
  const hasDeletions = Boolean(report.value?.deletions.length);
  const activeTab = selectedTab ?? (hasDeletions ? "access" : mutatedObjects.length > 0 ? "mutations" : "tenancy");
  const resizeLabel = isExpanded ? "Shrink this panel" : "Enlarge this panel";
  const tabs: Tab<TabId>[] = [
    { id: "tenancy", title: "Tenancy" },
    { id: "access", title: "Access" },
    {
      id: "mutations",
      title: "Mutations",
      badge: mutatedObjects.length > 0 && <span class="badge">{mutatedObjects.length}</span>,
    },
    { id: "response", title: "Response" },
  ];
  return (
    <section
      class={isExpanded ? "panel details expanded" : "panel details"}
      aria-label="Details"
      aria-busy={isPending.value}
    >
      <div class="panel-header">
        <Tabs<TabId> label="Details" tabs={tabs} activeId={activeTab} onChange={setSelectedTab} />
        <button
          class="button subtle wide-only"
          aria-label={resizeLabel}
          title={resizeLabel}
          onClick={() => setExpanded(!isExpanded)}
        >
          {isExpanded ? <Minimize2 /> : <Maximize2 />}
        </button>
      </div>
      <div class="tab-panel" {...getPanelProps(activeTab)} tabIndex={0}>
        {activeTab === "tenancy" && <TenancyView />}
        {activeTab === "access" && <Access onRestore={() => setSelectedTab("access")} />}
        {activeTab === "mutations" && <Mutations objects={hasResult ? mutatedObjects : undefined} />}
        {activeTab === "response" && <Responses objects={objects} />}
      </div>
    </section>
  );
}
