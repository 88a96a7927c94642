/** Access to Web Storage, which throws if the user has blocked it or its quota is exceeded. */

type StorageName = "localStorage" | "sessionStorage";

/** Returns `null` if `key` is absent or the storage is blocked. */
export function readStorageItem(storageName: StorageName, key: string) {
  try {
    return window[storageName].getItem(key);
  } catch {
    return null;
  }
}

/** Sets `key`, or removes it if `value` is `null`. Does nothing if the storage is blocked or full. */
export function writeStorageItem(storageName: StorageName, key: string, value: string | null) {
  try {
    if (value === null) window[storageName].removeItem(key);
    else window[storageName].setItem(key, value);
  } catch {
    // The page works without these items, and none of them holds the user's text.
  }
}
