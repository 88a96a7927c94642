/** An implementation of the share link format that is independent of the page's. */

import { deflateSync, inflateSync } from "node:zlib";
import type { SharedState } from "../../src/project/shareLink";

export const buildFragment = (json: string) => `v1.${deflateSync(json).toString("base64url")}`;

/** Returns a relative URL. The panes that `state` omits are empty. */
export const buildLink = (state: Partial<SharedState>) =>
  `./#${buildFragment(JSON.stringify({ manifests: "", settings: "", cluster: "", ...state }))}`;

export const decodeLink = (link: string) =>
  JSON.parse(inflateSync(Buffer.from(link.split("#v1.")[1], "base64url")).toString()) as SharedState;
