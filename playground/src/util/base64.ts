/** Browsers from before late 2025 have no `Uint8Array.prototype.toBase64` or `Uint8Array.fromBase64`. */

/** Encodes `bytes` with the URL-safe alphabet, without padding. */
export function encodeBase64Url(bytes: Uint8Array) {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Decodes `text`, which uses the standard or the URL-safe alphabet. Throws if it is not Base64. */
export function decodeBase64(text: string) {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (character) => character.charCodeAt(0));
}
