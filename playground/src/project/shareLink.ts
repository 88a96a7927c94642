/** The URL fragment of a share link: `v1.`, followed by `SharedState` as zlib-compressed JSON in URL-safe Base64. */

import { decodeBase64, encodeBase64Url } from "../util/base64";

export const MAX_FRAGMENT_LENGTH = 500_000;
export const MAX_DECOMPRESSED_BYTES = 16 * 1024 * 1024;

/** The content of a link. Users hold links that have these keys, so their names are fixed. */
export interface SharedState {
  manifests: string;
  settings: string;
  cluster?: string;
  /** Whether the omitted `cluster` is the example platform, which is bundled with the page. */
  examplePlatform?: boolean;
}

const OVERSIZED_LINK_MESSAGE = "It is too large: the limits are 500,000 characters, and 16 MiB after decompression.";
const CORRUPT_LINK_MESSAGE = "It is truncated or corrupt. Ask the sender for the complete link.";
const UNSUPPORTED_VERSION_MESSAGE = "It was created by a newer version of the playground.";

/** An error whose message is shown to the user. */
class ShareLinkError extends Error {}

/** Returns the fragment, without `#`. Rejects if `state` exceeds a size limit. */
export async function encodeFragment(state: SharedState): Promise<string> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > MAX_DECOMPRESSED_BYTES) throw new ShareLinkError(OVERSIZED_LINK_MESSAGE);
  const compressed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const fragment = `v1.${encodeBase64Url(new Uint8Array(compressed))}`;
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw new ShareLinkError(OVERSIZED_LINK_MESSAGE);
  return fragment;
}

/** Rejects if `fragment`, which has no `#`, exceeds a size limit, is corrupt, or has a version other than 1. */
export async function decodeFragment(fragment: string): Promise<SharedState> {
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw new ShareLinkError(OVERSIZED_LINK_MESSAGE);
  const [, version, payload] = /^v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (payload === undefined) throw new ShareLinkError(CORRUPT_LINK_MESSAGE);
  if (version !== "1") throw new ShareLinkError(UNSUPPORTED_VERSION_MESSAGE);
  const state = await decodePayload(payload).catch((error: unknown) => {
    throw error instanceof ShareLinkError ? error : new ShareLinkError(CORRUPT_LINK_MESSAGE, { cause: error });
  });
  if (!isSharedState(state)) throw new ShareLinkError(CORRUPT_LINK_MESSAGE);
  return state;
}

/** Decompresses incrementally, so that it stops as soon as the output exceeds `MAX_DECOMPRESSED_BYTES`. */
async function decodePayload(payload: string): Promise<unknown> {
  const compressed = new Blob([decodeBase64(payload)]);
  const reader = compressed.stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  let byteCount = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    byteCount += chunk.value.length;
    if (byteCount > MAX_DECOMPRESSED_BYTES) throw new ShareLinkError(OVERSIZED_LINK_MESSAGE);
    chunks.push(chunk.value);
  }
  return JSON.parse(await new Blob(chunks).text());
}

function isSharedState(value: unknown): value is SharedState {
  const { manifests, settings, cluster = "" } = Object(value) as Record<string, unknown>;
  return [manifests, settings, cluster].every((text) => typeof text === "string");
}
