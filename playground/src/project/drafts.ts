/** Stores drafts in IndexedDB. A cluster snapshot can exceed the size limit of `localStorage`. */

import { signal } from "@preact/signals";
import { createStore, delMany, get, promisifyRequest, values } from "idb-keyval";
import type { Project } from "./project";

/** Identifies a draft's content at one time. */
export interface DraftRevision {
  id: string;
  /** The time of the last edit, or at which an unedited link was opened, in milliseconds since the Unix epoch. */
  savedAt: number;
}

/** A stored project. Users' browsers hold these records, so the field names, inherited ones included, are fixed. */
export interface Draft extends Project, DraftRevision {
  version: 1;
  /** False for a share link that was only opened. */
  isEdited: boolean;
}

/** The records of version 0.1.0 have no `isEdited`. */
type DraftRecord = Omit<Draft, "isEdited"> & Partial<Draft>;

/** A write to existing drafts, which other browser tabs may have open. */
export interface DraftChange {
  type: "replaced" | "deleted";
  ids: string[];
}

/** The `id` under which version 0.1.0 stores the last project that it opened without an edit. */
const LEGACY_UNEDITED_ID = "unedited";

const DATABASE_NAME = "mcpg-policies-playground";

const store = createStore(DATABASE_NAME, "drafts");
const channel = new BroadcastChannel(DATABASE_NAME);

/** Increases when any browser tab writes or deletes a draft. */
export const draftChangeCount = signal(0);

/** Calls `listener` after each write by another browser tab. */
export function onRemoteDraftChange(listener: (change: DraftChange) => void) {
  channel.addEventListener("message", ({ data }: MessageEvent<DraftChange>) => listener(data));
}

onRemoteDraftChange(() => draftChangeCount.value++);

function publishChange(change: DraftChange) {
  draftChangeCount.value++;
  channel.postMessage(change);
}

const generateDraftId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

const isDraftRecord = (record?: { version: unknown }): record is DraftRecord => record?.version === 1;

const migrateRecord = (record: DraftRecord): Draft => ({ isEdited: record.id !== LEGACY_UNEDITED_ID, ...record });

/** Returns all drafts, newest first. */
export async function loadDrafts(): Promise<Draft[]> {
  const records = await values<{ version: unknown }>(store);
  return records
    .filter(isDraftRecord)
    .map(migrateRecord)
    .sort((a, b) => b.savedAt - a.savedAt);
}

export async function loadDraft(id: string): Promise<Draft | undefined> {
  const record = await get<{ version: unknown }>(id, store);
  return isDraftRecord(record) ? migrateRecord(record) : undefined;
}

/** Replaces the revision `base` with `content`. Adds a draft if there is no `base`, or if it is no longer stored. */
export function saveDraft(content: Omit<Draft, "version" | "id">, base?: DraftRevision): Promise<DraftRevision> {
  return store("readwrite", async (objectStore) => {
    const record = base && (await promisifyRequest(objectStore.get(base.id) as IDBRequest<DraftRecord | undefined>));
    const replaced = record?.savedAt === base?.savedAt ? record : undefined;
    // A browser tab that still runs version 0.1.0 would overwrite edits under the legacy id.
    const id = replaced && replaced.id !== LEGACY_UNEDITED_ID ? replaced.id : generateDraftId();
    await promisifyRequest(objectStore.put({ version: 1, id, ...content } satisfies Draft, id));
    if (replaced && replaced.id !== id) objectStore.delete(replaced.id);
    await promisifyRequest(objectStore.transaction);
    publishChange({ type: "replaced", ids: replaced && replaced.savedAt !== content.savedAt ? [replaced.id] : [] });
    return { id, savedAt: content.savedAt };
  });
}

export async function deleteDrafts(ids: string[]) {
  await delMany(ids, store);
  publishChange({ type: "deleted", ids });
}
