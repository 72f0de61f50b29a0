import { chromium, type Page } from "playwright-core";
import { preview } from "vite";
import { findChromium } from "../src/cli/chromium.ts";

/** Without this, a headless browser on Linux offers no adapter. */
export const WEBGPU_FLAGS = ["--enable-unsafe-webgpu"];

/** A build of the page on localhost, under a sub-path. */
export async function serveBuild(outDir = "dist") {
  const server = await preview({
    base: "/lab/",
    build: { outDir },
    preview: { port: 0, host: "127.0.0.1" },
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}

export const browserOptions = () => ({
  executablePath: findChromium(),
  args: WEBGPU_FLAGS,
  // Hidden tabs are treated as in a user's browser.
  ignoreDefaultArgs: [
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
  ],
});

/** What `npm run build` made, and a browser to open it in. */
export async function servePage() {
  const [server, browser] = await Promise.all([serveBuild(), chromium.launch(browserOptions())]);
  return { url: server.url, browser, close: () => browser.close().then(server.close) };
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
