import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Callout } from "../components/Callout";
import { Dialog } from "../components/Dialog";
import { InlineMarkdown } from "../components/InlineMarkdown";
import { useAsync } from "../components/useAsync";
import { buildPreviews, type DraftPreview } from "../project/draftPreview";
import { draftChangeCount, loadDrafts, type Draft } from "../project/drafts";
import type { Project } from "../project/project";
import { BLANK_PROJECT, SCENARIOS } from "../project/scenarios";
import { discardDrafts, openDraft, openProject } from "../project/session";
import { getErrorMessage } from "../util/format";
import { DraftList } from "./DraftList";

/** Lists everything that the page has stored in the browser. */
function StoredProjects({ previews, onClose }: { previews: DraftPreview[]; onClose: () => void }) {
  const [deletionError, setDeletionError] = useState<string | null>(null);

  function confirmDeletion(drafts: Draft[], description: string) {
    if (!confirm(`Delete ${description}?`)) return;
    setDeletionError(null);
    discardDrafts(drafts.map(({ id }) => id)).catch((error: unknown) => setDeletionError(getErrorMessage(error)));
  }
  function handleOpen({ id }: Draft) {
    onClose();
    void openDraft(id);
  }
  const handleDelete = (draft: Draft, description: string) => confirmDeletion([draft], description);

  const drafts = previews.map(({ draft }) => draft);
  const { edited = [], unedited = [] } = Object.groupBy(previews, ({ draft }) =>
    draft.isEdited ? "edited" : "unedited",
  );
  return (
    <>
      <DraftList title="Drafts" previews={edited} onOpen={handleOpen} onDelete={handleDelete} />
      <DraftList title="Opened without edits" previews={unedited} onOpen={handleOpen} onDelete={handleDelete} />
      {deletionError !== null && <Callout level="deny">Nothing was deleted. {deletionError}</Callout>}
      <div class="row storage-footer">
        <small>These stay in this browser until you delete them.</small>
        <button class="button" onClick={() => confirmDeletion(drafts, "all drafts and opened links")}>
          <Trash2 /> Delete all
        </button>
      </div>
    </>
  );
}

export function ScenariosDialog({ onClose }: { onClose: () => void }) {
  const { value: previews, error } = useAsync(() => loadDrafts().then(buildPreviews), [draftChangeCount.value]);
  // The drafts come first. Rendering the scenarios without them would move the scenarios under the pointer.
  if (!previews && error === undefined) return null;

  function handleOpen(scenario: Project) {
    onClose();
    void openProject(scenario);
  }
  return (
    <Dialog title="Scenarios and drafts" class="wide" onClose={onClose}>
      <div class="dialog-body">
        {error !== undefined && <Callout level="warn">This browser cannot load drafts. {error}</Callout>}
        {previews && previews.length > 0 && <StoredProjects previews={previews} onClose={onClose} />}
        <section class="card-group">
          <h3>Scenarios</h3>
          <ul class="cards" aria-label="Scenarios">
            {[...SCENARIOS, BLANK_PROJECT].map((scenario) => (
              <li key={scenario.title}>
                <button class="card" onClick={() => handleOpen(scenario)}>
                  <strong>{scenario.title}</strong>
                  <span>
                    <InlineMarkdown text={scenario.hint} />
                  </span>
                </button>
              </li>
            ))}
          </ul>
        </section>
      </div>
    </Dialog>
  );
}
