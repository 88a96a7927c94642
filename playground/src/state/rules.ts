/** The documentation of the built-in rules. */

import { signal } from "@preact/signals";
import { callWorker } from "../engine/client";
import type { RuleView } from "../engine/types";
import { getErrorMessage } from "../util/format";

/** All built-in rules, or `null` until they are loaded. */
export const rules = signal<RuleView[] | null>(null);
/** The error message if the latest attempt to load the rules failed. */
export const rulesError = signal<string | null>(null);

/** Returns `undefined` if `id` is a custom rule, or the rules are not loaded. */
export const findRule = (id: string) => rules.value?.find((rule) => rule.id === id);

/** Loads the rules, unless they are loaded. */
export async function loadRules() {
  rulesError.value = null;
  try {
    rules.value ??= await callWorker((client) => client.call("listRules"));
  } catch (error) {
    rulesError.value = getErrorMessage(error);
  }
}
