import { join } from "node:path";
import { REPOSITORY_ROOT } from "../tests/support/examples";
import { expect, test } from "../tests/support/playground";

test.use({ scenario: null });

test("write docs/playground.png", async ({ app, page }) => {
  await page.setViewportSize({ width: 1366, height: 780 });
  await expect(app.accessChanges).toHaveCount(1);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(REPOSITORY_ROOT, "docs/playground.png") });
});
