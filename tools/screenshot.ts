// Saves pictures of the page, at three sizes and in both colour schemes:
//   npm run build && node --import tsx tools/screenshot.ts FOLDER [LINK...]
// A link is what follows the `#`. docs/page.png is the first screen on a laptop.
import { join } from "node:path";
import { servePage } from "./page-driver.ts";

const SIZES = { projector: [1920, 1080], laptop: [1366, 860], phone: [390, 800] };

const [folder, ...links] = process.argv.slice(2);
const { url, browser, close } = await servePage();
for (const [size, [width, height]] of Object.entries(SIZES)) {
  for (const colorScheme of ["light", "dark"] as const) {
    const page = await browser.newPage({ viewport: { width, height }, colorScheme });
    for (const [index, link] of ["", ...links].entries()) {
      await page.goto(`${url}#${link}`);
      if (!link) {
        await page.getByText("a step").waitFor({ timeout: 120_000 });
        await page.getByRole("slider").fill("45");
      }
      await page.waitForTimeout(1000);
      await page.screenshot({
        path: join(folder, `${size}-${colorScheme}-${index}.png`),
        fullPage: true,
      });
    }
    await page.close();
  }
}
await close();
