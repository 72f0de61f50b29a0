import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";

const COMMANDS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome",
];
const INSTALLED = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];
/** Where Linux packages keep the files behind a launcher script. */
const LIBRARY_FOLDERS = [
  "/usr/lib/chromium",
  "/usr/lib/chromium-browser",
  "/usr/lib64/chromium-browser",
  "/snap/chromium/current/usr/lib/chromium-browser",
];

export const SWIFTSHADER_MANIFEST = "vk_swiftshader_icd.json";

/** The browser that `CHROME_PATH` names, or the machine's, or one that Playwright installed. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  const candidates = [process.env.CHROME_PATH, ...onPath, ...INSTALLED, chromium.executablePath()];
  return candidates.find((path) => path && existsSync(path));
}

/** The folder with Chromium's software Vulkan driver and its Vulkan loader. */
export function findSwiftShader(): string | undefined {
  const browser = findChromium();
  if (!browser) return undefined;
  const home = dirname(realpathSync(browser));
  // On Windows they are in a folder named after the version.
  const versions = readdirSync(home).filter((name) => /^[\d.]+$/.test(name));
  const folders = [home, ...versions.map((name) => join(home, name)), ...LIBRARY_FOLDERS];
  return folders.find((folder) => existsSync(join(folder, SWIFTSHADER_MANIFEST)));
}
