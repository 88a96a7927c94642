import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Dialog } from "../components/Dialog";
import { PaginatedList } from "../components/PaginatedList";
import { SearchBar } from "../components/SearchBar";
import { useAsync } from "../components/useAsync";
import { useEditorTexts } from "../components/useEditorTexts";
import { callWorker } from "../engine/client";
import type { ObjectName } from "../engine/types";
import { report } from "../state/checkState";
import { markAsDeleted } from "../state/edits";
import { formatObject, formatObjectName, formatSentence } from "../util/format";
import { matchesQuery } from "../util/search";

/** Selects an object of the cluster pane, and marks it as deleted. */
export function DeleteDialog({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const texts = useEditorTexts();
  const { value: objects, error } = useAsync(
    () => callWorker((client) => client.callWithTexts(texts, "listClusterObjects")),
    [texts],
  );
  const { deletions = [], objects: changedObjects = [] } = report.value ?? {};
  const excludedLabels = new Set([...deletions, ...changedObjects].map(formatObject));
  const candidates = (objects ?? []).filter((object) => !excludedLabels.has(formatObject(object)));
  const matchingObjects = candidates.filter((object) => matchesQuery([formatObject(object)], query));

  function getEmptyText() {
    if (candidates.length > 0) return "No object matches. Try fewer words.";
    return objects?.length
      ? "The Manifests pane already replaces or deletes every object of the Cluster pane."
      : "The Cluster pane has no objects.";
  }

  function handleSelect(object: ObjectName) {
    onClose();
    void markAsDeleted(object);
  }

  return (
    <Dialog title="Delete an object" class="tall" onClose={onClose}>
      <p class="dialog-intro">
        This adds a comment to the Manifests pane, which makes the deletion part of the change. The Cluster pane keeps
        the object.
      </p>
      <SearchBar
        label="Search the cluster's objects"
        placeholder="Search by kind or name"
        query={query}
        onChange={setQuery}
        matchCount={objects && matchingObjects.length}
        itemNoun="object"
      />
      {error && (
        <p class="empty" role="alert">
          The objects cannot be listed. {formatSentence(error)}
        </p>
      )}
      {objects && matchingObjects.length === 0 && <p class="empty">{getEmptyText()}</p>}
      <PaginatedList items={matchingObjects} class="cluster-objects" label="Objects of the cluster">
        {(object) => (
          <button onClick={() => handleSelect(object)}>
            <span class="muted">{object.kind}</span> <span>{formatObjectName(object)}</span> <Trash2 />
          </button>
        )}
      </PaginatedList>
    </Dialog>
  );
}
