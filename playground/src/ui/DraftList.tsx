import { Trash2 } from "lucide-preact";
import { PaginatedList } from "../components/PaginatedList";
import type { DraftPreview, PreviewLine } from "../project/draftPreview";
import type { Draft } from "../project/drafts";
import { EXAMPLE_PLATFORM } from "../project/scenarios";
import { currentProject } from "../project/session";

/** Few enough that the scenarios below the list remain in view. */
const PAGE_SIZE = 6;

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

function describeDraft({ isEdited, savedAt, texts: { cluster } }: Draft) {
  const hasOwnCluster = cluster.trim() !== "" && cluster !== EXAMPLE_PLATFORM;
  return `${isEdited ? "Edited" : "Opened"} ${dateFormat.format(savedAt)}${hasOwnCluster ? " · has its own cluster" : ""}`;
}

function PreviewRow({ pane, change, text }: PreviewLine) {
  return (
    <span class="preview-line">
      <code>
        {change === "added" && <ins>+ {text}</ins>}
        {change === "removed" && <del>− {text}</del>}
        {!change && text}
      </code>
      {pane !== "manifests" && <span>{pane}</span>}
    </span>
  );
}

interface Props {
  title: string;
  previews: DraftPreview[];
  onOpen: (draft: Draft) => void;
  onDelete: (draft: Draft, description: string) => void;
}

export function DraftList({ title, previews, onOpen, onDelete }: Props) {
  if (previews.length === 0) return null;
  return (
    <section class="card-group">
      <h3>{title}</h3>
      <PaginatedList items={previews} class="cards" label={title} pageSize={PAGE_SIZE}>
        {({ draft, lines }) => {
          const description = draft.isEdited ? `the draft of “${draft.title}”` : `“${draft.title}”`;
          return (
            <>
              <button class="card" onClick={() => onOpen(draft)}>
                <strong>
                  {draft.title} {draft.id === currentProject.value.revision?.id && <span class="tag">open</span>}
                </strong>
                <span id={`draft-${draft.id}`}>{describeDraft(draft)}</span>
                {lines.map((line, index) => (
                  <PreviewRow key={index} {...line} />
                ))}
              </button>
              <button
                class="button subtle"
                aria-label={`Delete ${description}`}
                aria-describedby={`draft-${draft.id}`}
                title="Delete"
                onClick={() => onDelete(draft, description)}
              >
                <Trash2 />
              </button>
            </>
          );
        }}
      </PaginatedList>
    </section>
  );
}
