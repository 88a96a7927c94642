import { ShipWheel, Upload } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { LevelIcon } from "../components/LevelIcon";
import { getPanelProps, Tabs } from "../components/Tabs";
import { activePane, editors } from "../editor/editors";
import { PANES, type LevelView, type Pane } from "../engine/types";
import { loadFiles } from "../project/files";
import { report } from "../state/checkState";
import { HelmDialog } from "./HelmDialog";

const PANE_LABELS: Record<Pane, { title: string; description: string }> = {
  manifests: { title: "Manifests", description: "The change to evaluate, as you would apply it." },
  cluster: { title: "Cluster", description: "The cluster's current objects, which rules look up." },
  settings: { title: "Settings", description: "Rule levels, exceptions and your own rules in CEL." },
};

const hasError = (pane: Pane) =>
  report.value?.errors.some(({ locations }) => locations.some((location) => location.pane === pane));

/** Returns the highest level of the findings in `pane`. An error counts as a denial. */
function getHighestLevel(pane: Pane): LevelView | undefined {
  const levels = report.value?.findings.filter(({ location }) => location?.pane === pane).map(({ level }) => level);
  return hasError(pane) || levels?.includes("deny") ? "deny" : levels?.[0];
}

/**
 * Loads files that are dropped anywhere on the page into the active pane. By default the browser would navigate to
 * them. Returns whether files are being dragged over the page.
 */
function useDroppedFiles() {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    function handleDrag(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") void loadFiles(activePane.value, [...event.dataTransfer.files]);
    }
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, handleDrag, controller);
    return () => controller.abort();
  }, []);
  return isDragging;
}

/** Ref callbacks that attach the editors to the DOM. They are created once, so that a render does not reattach them. */
const editorRefs = new Map(PANES.map((pane) => [pane, (host: HTMLElement | null) => host?.append(editors[pane].dom)]));

export function EditorPanel() {
  const active = activePane.value;
  const isDragging = useDroppedFiles();
  const [isHelmDialogOpen, setHelmDialogOpen] = useState(false);
  const fileInput = useRef<HTMLInputElement>(null);

  function handleFileChange(input: HTMLInputElement) {
    void loadFiles(active, [...(input.files ?? [])]);
    input.value = "";
  }

  const tabs = PANES.map((id) => ({
    id,
    title: PANE_LABELS[id].title,
    badge: <LevelIcon level={getHighestLevel(id)} />,
  }));
  return (
    <section class="panel editors" aria-label="Editors">
      <div class="panel-header">
        <Tabs label="Editors" tabs={tabs} activeId={active} onChange={(pane) => (activePane.value = pane)} />
        {active === "settings" && (
          <button class="button" disabled={hasError("settings")} onClick={() => setHelmDialogOpen(true)}>
            <ShipWheel /> Helm values
          </button>
        )}
        <button class="button" onClick={() => fileInput.current?.click()}>
          <Upload /> Open files
        </button>
        <input
          ref={fileInput}
          type="file"
          hidden
          multiple
          accept=".yaml,.yml,.json"
          onChange={(event) => handleFileChange(event.currentTarget)}
        />
      </div>
      {PANES.map((pane) => (
        <div key={pane} class="editor" {...getPanelProps(pane)} hidden={pane !== active} ref={editorRefs.get(pane)} />
      ))}
      <p class="panel-footer">
        <span>{PANE_LABELS[active].description}</span>
        <span id="editor-keys" class="wide-only">
          <kbd>Esc</kbd> then <kbd>Tab</kbd> leaves the editor
        </span>
      </p>
      {isDragging && <div class="drop-overlay">Drop files to replace the {active}</div>}
      {isHelmDialogOpen && <HelmDialog onClose={() => setHelmDialogOpen(false)} />}
    </section>
  );
}
