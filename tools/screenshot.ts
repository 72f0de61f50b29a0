// Saves pictures of the page, at three sizes and in both colour schemes:
//   npm run build && node --import tsx tools/screenshot.ts FOLDER [LINK...]
// A link is what follows the `#`. docs/page.png is the first screen on a laptop.
import { join } from "node:path";
import { servePage } from "./page-driver.ts";

const SIZES = { projector: [1920, 1080], laptop: [1366, 860], phone: [390, 800] };

const [folder, ...links] = process.argv.slice(2);
const { url, browser, close } = await servePage();
const page = await browser.newPage();
for (const [index, link] of ["", ...links].entries()) {
  await page.goto(`${url}#${link}`);
  if (!link) {
    await page.getByText("a step").waitFor({ timeout: 120_000 });
    await page.getByRole("slider").fill("45");
    await page.getByRole("slider").blur();
  }
  for (const [size, [width, height]] of Object.entries(SIZES)) {
    await page.setViewportSize({ width, height });
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.waitForTimeout(1000);
      const path = join(folder, `${size}-${colorScheme}-${index}.png`);
      await page.screenshot({ path, fullPage: true });
    }
  }
}
await close();
