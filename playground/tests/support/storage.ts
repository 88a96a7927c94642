import type { Page } from "@playwright/test";

/** Returns the cookies, Web Storage and IndexedDB databases of `page`, and its address and history state, as JSON. */
export async function dumpStorage(page: Page) {
  const originState = await page.context().storageState({ indexedDB: true });
  const tabState = await page.evaluate((): unknown => [{ ...sessionStorage }, history.state, location.href]);
  return JSON.stringify([originState, tabState]);
}

/** Makes each write to IndexedDB throw, as on a full disk. Returns a function that reverts this. */
export async function failStorageWrites(page: Page) {
  const restoreWrites = await page.evaluateHandle(() => {
    const descriptors = Object.getOwnPropertyDescriptors(IDBObjectStore.prototype);
    IDBObjectStore.prototype.put = IDBObjectStore.prototype.delete = () => {
      throw new DOMException("The disk is full.", "QuotaExceededError");
    };
    return () => void Object.defineProperties(IDBObjectStore.prototype, descriptors);
  });
  return () => restoreWrites.evaluate((restore) => restore());
}
