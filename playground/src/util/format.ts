import type { FindingView, ObjectName } from "../../wasm/builtin";

/** Returns `count` followed by `noun`, which is pluralized with "s" unless `count` is 1. */
export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Returns `namespace/name`, or `name` for a cluster-scoped object. */
export const formatObjectName = ({ namespace, name }: ObjectName) => (namespace ? `${namespace}/${name}` : name);

/** Returns the kind of `object`, followed by its name. */
export const formatObject = (object: ObjectName) => `${object.kind} ${formatObjectName(object)}`;

/** Returns the message of a finding as plain text. Its path, if it has one, is the subject. */
export const formatFindingMessage = ({ path, message }: FindingView) => `${path && `${path}: `}${message}.`;

/** Capitalizes `text`, unless it starts with a key or a field path, and appends a period if it has none. */
export const formatSentence = (text: string) =>
  text.replace(/^[a-z](?=[a-z]*[ ,'])/, (initial) => initial.toUpperCase()) + (/[.!?]$/.test(text) ? "" : ".");

export const getErrorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));
