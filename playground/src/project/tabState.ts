/** Records in `sessionStorage` what this browser tab has open, for a reload. It never contains the user's text. */

import { readStorageItem, writeStorageItem } from "../util/webStorage";
import type { Project } from "./project";

const DRAFT_ID_KEY = "mcpg-policies-playground.draft";
const EXAMPLE_KEY = "mcpg-policies-playground.example";

/** At most one field is set. */
interface TabState {
  draftId?: string;
  /** An unedited scenario or rule example. */
  example?: Project;
}

export function readTabState(): TabState {
  const draftId = readStorageItem("sessionStorage", DRAFT_ID_KEY);
  if (draftId) return { draftId };
  const exampleJson = readStorageItem("sessionStorage", EXAMPLE_KEY);
  return exampleJson ? { example: JSON.parse(exampleJson) as Project } : {};
}

export function writeTabState({ draftId, example }: TabState) {
  writeStorageItem("sessionStorage", DRAFT_ID_KEY, draftId ?? null);
  writeStorageItem("sessionStorage", EXAMPLE_KEY, example ? JSON.stringify(example) : null);
}
