/**
 * Tracks the open project. A share link is stored as a draft when it is opened, and any other project at its first
 * edit. The open project is replaced only while no save is in progress.
 */

import { signal } from "@preact/signals";
import { getEditorTexts, setEditorTexts } from "../editor/editors";
import { PANES } from "../engine/types";
import { notice, type Notice } from "../state/notice";
import { coalesce } from "../util/coalesce";
import { getErrorMessage } from "../util/format";
import {
  deleteDrafts,
  loadDraft,
  loadDrafts,
  onRemoteDraftChange,
  saveDraft,
  type Draft,
  type DraftChange,
  type DraftRevision,
} from "./drafts";
import type { Project } from "./project";
import { BLANK_PROJECT, SCENARIOS } from "./scenarios";
import { readTabState, writeTabState } from "./tabState";

/** The open project without its text, which the editors hold. */
interface ProjectState extends Pick<Draft, "title" | "hint" | "isEdited" | "savedAt"> {
  /** What this browser tab last loaded or saved. It is absent if the project has no draft. */
  revision?: DraftRevision;
}

export const currentProject = signal<ProjectState>({ title: "", hint: "", isEdited: false, savedAt: 0 });

/** Whether replacing the open project would lose text. */
let isDirty = false;
let saveFailureNotice: Notice | undefined;

const describeUnsavedText = () => (currentProject.value.isEdited ? "your edits" : "the contents of this link");

const runSave = coalesce(async (isOutdated) => {
  const { revision: base, ...metadata } = currentProject.value;
  try {
    const revision = await saveDraft({ ...metadata, texts: getEditorTexts() }, base);
    writeTabState({ draftId: revision.id });
    currentProject.value = { ...currentProject.value, revision };
    isDirty = isOutdated();
    if (notice.value === saveFailureNotice) notice.value = null;
  } catch (error) {
    const text = `This browser could not save ${describeUnsavedText()}, so copy any text that you need.`;
    notice.value = saveFailureNotice = { level: "warn", text: `${text} ${getErrorMessage(error)}` };
  }
});

function saveCurrentProject() {
  isDirty = true;
  return runSave();
}

/** Saves the editors' text, in a new draft if the project has none. */
export function saveEdit() {
  currentProject.value = { ...currentProject.value, isEdited: true, savedAt: Date.now() };
  void saveCurrentProject();
}

/** Replaces the open project with `project`, without saving it. */
function setProject(project: Project | Draft) {
  const { title, hint, texts } = project;
  if ("id" in project) {
    const { id, savedAt, isEdited } = project;
    currentProject.value = { title, hint, isEdited, savedAt, revision: { id, savedAt } };
    writeTabState({ draftId: id });
  } else {
    currentProject.value = { title, hint, isEdited: false, savedAt: Date.now() };
  }
  isDirty = false;
  setEditorTexts(texts);
}

/** Returns a notice that says where `project` is stored, or `null` if it has no draft. */
function buildSavedNotice({ title, isEdited, revision }: ProjectState): Notice | null {
  if (!revision) return null;
  return {
    text: isEdited ? `Your edits to “${title}” are saved as a draft.` : `“${title}” is saved under Scenarios.`,
    action: { label: "Go back", run: () => void openDraft(revision.id) },
  };
}

/** Saves the open project and replaces it. Returns false if the save fails and the user declines to discard the text. */
async function switchProject(project: Project | Draft) {
  if (isDirty) await runSave();
  if (isDirty && !confirm(`This browser could not save ${describeUnsavedText()}. Discard them?`)) return false;
  const [previous, isDiscarded] = [currentProject.value, isDirty];
  setProject(project);
  const isSameDraft = previous.revision?.id === currentProject.value.revision?.id;
  notice.value = isDiscarded || isSameDraft ? null : buildSavedNotice(previous);
  return true;
}

/** Opens a scenario or a rule's example. */
export async function openProject(example: Project) {
  if (await switchProject(example)) writeTabState({ example });
}

/** Opens the latest revision of the draft `id`, unless that draft is already open. */
export async function openDraft(id: string) {
  if (id === currentProject.value.revision?.id) return;
  try {
    const draft = await loadDraft(id);
    if (!draft) throw new Error("It was deleted.");
    await switchProject(draft);
  } catch (error) {
    notice.value = { level: "deny", text: `The draft cannot be opened. ${getErrorMessage(error)}` };
  }
}

/** Opens the contents of a share link, and stores them unless they are stored already. Returns whether it opened. */
export async function openSharedProject(project: Project) {
  const drafts = await loadDrafts().catch(() => []);
  const draft = drafts.find(
    ({ isEdited, texts }) => !isEdited && PANES.every((pane) => texts[pane] === project.texts[pane]),
  );
  const isOpened = await switchProject(draft ?? project);
  if (isOpened && !draft) await saveCurrentProject();
  return isOpened;
}

const includesOpenDraft = (ids: string[]) => ids.some((id) => id === currentProject.value.revision?.id);

/** Replaces the open project with the blank one, which also clears the editors' undo history. */
function closeProject() {
  setProject(BLANK_PROJECT);
  writeTabState({ example: BLANK_PROJECT });
}

/** Deletes the drafts `ids`, and closes the one that is open. Rejects if the storage fails. */
export async function discardDrafts(ids: string[]) {
  if (isDirty) await runSave();
  await deleteDrafts(ids);
  if (includesOpenDraft(ids)) closeProject();
  // The notice may refer to a deleted draft.
  if (!isDirty) notice.value = null;
}

function handleRemoteChange({ type, ids }: DraftChange) {
  if (!includesOpenDraft(ids)) return;
  if (type === "replaced") {
    // The base revision is no longer stored, so this adds a draft with the text that this tab shows.
    void saveCurrentProject();
  } else if (!isDirty) {
    notice.value = { text: `“${currentProject.value.title}” was deleted in another tab.` };
    closeProject();
  }
}

/** Opens the first that exists of this browser tab's project, the newest edited draft and the first scenario. */
export async function restoreSession() {
  const { draftId, example } = readTabState();
  const drafts = example ? [] : await loadDrafts().catch(() => []);
  const draft = drafts.find(({ id }) => id === draftId) ?? drafts.find(({ isEdited }) => isEdited);
  setProject(example ?? draft ?? SCENARIOS[0] ?? BLANK_PROJECT);

  onRemoteDraftChange(handleRemoteChange);
  addEventListener("beforeunload", (event) => {
    if (isDirty) event.preventDefault();
  });
}
