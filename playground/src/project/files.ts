import { effect } from "@preact/signals";
import { replaceText } from "../editor/editors";
import type { Pane } from "../engine/types";
import { report } from "../state/checkState";
import { notice, showUndoNotice, type Notice } from "../state/notice";
import { formatCount, formatSentence, getErrorMessage } from "../util/format";
import { formatFileLocations, joinFiles, type TextFile } from "./fileHeaders";

const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** Unlike `file.text()`, this detects UTF-16 by its byte order mark. PowerShell writes that encoding. */
function decodeFile(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error ?? new Error("The read failed."));
    reader.readAsText(file);
  });
}

async function readTextFile(file: File): Promise<TextFile> {
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error("It is larger than 16 MiB.");
    const text = await decodeFile(file);
    if (text.includes("\0")) throw new Error("It is not a text file.");
    return { name: file.name, text };
  } catch (error) {
    throw new Error(`${file.name} cannot be read. ${getErrorMessage(error)}`, { cause: error });
  }
}

/**
 * Appends the next report's first error in `pane` to `loadNotice`, if that is still shown. On a narrow screen the list
 * of errors can be outside the viewport.
 */
function appendNextError(loadNotice: Notice, pane: Pane) {
  const outdatedReport = report.value;
  const dispose = effect(() => {
    if (report.value === outdatedReport) return;
    dispose();
    const error = report.value?.errors.find(({ locations }) => locations.some((location) => location.pane === pane));
    if (!error || notice.value !== loadNotice) return;
    const location = formatFileLocations(error.locations) || `line ${error.locations[0]?.start.line}`;
    const text = `${loadNotice.text} Error at ${location}: ${formatSentence(error.message)}`;
    notice.value = { ...loadNotice, level: "deny", text };
  });
}

/** Replaces the text of `pane` with `files`, joined as YAML documents. The replacement can be undone. */
export async function loadFiles(pane: Pane, files: File[]) {
  const [firstFile] = files;
  if (!firstFile) return;
  try {
    const undo = replaceText(pane, joinFiles(await Promise.all(files.map(readTextFile))));
    const subject = files.length === 1 ? firstFile.name : formatCount(files.length, "file");
    appendNextError(showUndoNotice(`${subject} replaced the ${pane}.`, undo), pane);
  } catch (error) {
    notice.value = { level: "deny", text: getErrorMessage(error) };
  }
}
