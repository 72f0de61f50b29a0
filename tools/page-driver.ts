import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { build, preview } from "vite";
import { findChromium } from "../src/cli/chromium.ts";

/** Without this, a headless browser on Linux offers no adapter. */
export const WEBGPU_FLAGS = ["--enable-unsafe-webgpu"];

/** The production build on localhost, under a sub-path, and a browser to open it in. */
export async function servePage() {
  const outDir = mkdtempSync(join(tmpdir(), "stretchlab-page-"));
  await build({ logLevel: "error", build: { outDir, emptyOutDir: true } });
  const server = await preview({
    base: "/lab/",
    build: { outDir },
    preview: { port: 0, host: "127.0.0.1" },
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: WEBGPU_FLAGS });
  return {
    url: server.resolvedUrls?.local[0] ?? "",
    browser,
    async close() {
      await browser.close();
      await server.close();
      rmSync(outDir, { recursive: true });
    },
  };
}

/** Types settings into the page's form. */
export async function choose(page: Page, settings: Record<string, unknown>) {
  await page.getByText("All settings").click();
  for (const [name, value] of Object.entries(settings)) {
    await page.locator(`input[name=${name}]`).fill(String(value));
    await page.keyboard.press("Tab");
  }
  await page.getByText("All settings").click();
}
