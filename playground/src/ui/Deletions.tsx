import { Trash2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { PaginatedList } from "../components/PaginatedList";
import type { PaneEdit } from "../engine/types";
import { checkedTexts, isReportOutdated, report } from "../state/checkState";
import { applyEditsIfCurrent } from "../state/edits";
import { formatObject } from "../util/format";
import { DeleteDialog } from "./DeleteDialog";

/** The objects that are marked as deleted, and the controls that add and remove a mark. */
export function Deletions({ onRestore }: { onRestore: () => void }) {
  const [isDialogOpen, setDialogOpen] = useState(false);
  const deleteButton = useRef<HTMLButtonElement>(null);
  const [deletions, texts] = [report.value?.deletions ?? [], checkedTexts.value];

  function restoreObject(removal: PaneEdit) {
    onRestore();
    // The focused button is removed with its mark.
    if (applyEditsIfCurrent([removal], texts)) deleteButton.current?.focus();
  }

  return (
    <div class="deletions">
      {deletions.length === 0 && <p class="muted">Deleting a route can open its tools to every tenant.</p>}
      <PaginatedList items={deletions} class="deleted-objects" label="Deleted objects">
        {({ removal, ...object }) => {
          const label = formatObject(object);
          return (
            <>
              <span>
                <span class="muted">Deletes</span> {label}
              </span>
              <button
                class="link"
                disabled={isReportOutdated}
                aria-label={`Restore ${label}`}
                onClick={() => removal && restoreObject(removal)}
              >
                Restore
              </button>
            </>
          );
        }}
      </PaginatedList>
      <button ref={deleteButton} class="button" onClick={() => setDialogOpen(true)}>
        <Trash2 /> Delete an object
      </button>
      {isDialogOpen && <DeleteDialog onClose={() => setDialogOpen(false)} />}
    </div>
  );
}
