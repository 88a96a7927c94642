import type { Page } from "@playwright/test";

/** Drops files on the page. `textsByName` maps each file's name to its text. */
export async function dropFiles(page: Page, textsByName: Record<string, string>) {
  const dataTransfer = await page.evaluateHandle((textsByName) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(textsByName)) transfer.items.add(new File([text], name));
    return transfer;
  }, textsByName);
  await page.locator("body").dispatchEvent("drop", { dataTransfer });
}
