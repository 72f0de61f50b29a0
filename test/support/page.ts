import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axeCore from "axe-core";
import { afterAll, afterEach, expect } from "vitest";
import { summarize } from "../../src/gpu/adapter-summary.ts";
import { defaultTuning, SOFTWARE } from "../../src/gpu/tuning.ts";
import { tuningFile } from "../../src/model/tuner.ts";
import { servePage } from "../../tools/page-driver.ts";

const served = await servePage();
afterAll(served.close);
export const { url, browser } = served;
export const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const PATIENCE_MS = Number(process.env.PAGE_TIMEOUT_MS ?? 300_000);

const errors = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(errors.splice(0)).toEqual([]);
});

export const TINY = { problems: 2, attempts: 2, evalProblems: 2, replayBatches: 1 };

const oneTile = (rows, across, down) => [
  { upToRows: 128, tile: { rows, quads: 1, across, down, splits: 1, staged: false } },
];
/** SwiftShader compiles its usual tiles anew in each tab, for far longer than these tests compute. */
const SMALL_TILES = {
  ...defaultTuning(SOFTWARE),
  headsTogether: false,
  wide: oneTile(4, 16, 1),
  narrow: oneTile(1, 4, 4),
};

export async function giveSmallTiles(page, at) {
  await page.goto(`${at}icon.svg`);
  const { info, features } = await page.evaluate(async () => {
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
    return {
      info: { description, vendor, architecture, isFallbackAdapter },
      features: [...adapter.features],
    };
  });
  await page.evaluate(
    async ([key, tuning]) =>
      (await caches.open("stretchlab tuning")).put(key, Response.json(tuning)),
    [`/${tuningFile(summarize({ info }), new Set(features))}`, SMALL_TILES],
  );
}

/** `link` is what follows the `#`, as text or as its pairs. */
export async function open({ context, link = "", at = url, webgpu = true } = {}) {
  // A recording that plays while the kernels compile would take half a core from them.
  const options = { reducedMotion: webgpu ? "reduce" : "no-preference" };
  const page = await (context ?? (await browser.newContext(options))).newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(`${page.url()}: ${error.stack}`));
  if (!webgpu) await page.addInitScript(() => delete Navigator.prototype.gpu);
  else if (!context) await giveSmallTiles(page, at);
  await page.goto(`${at}#${new URLSearchParams(link)}`);
  return page;
}

export const press = (page, name) => page.getByRole("button", { name }).click();
export const visit = (page, name) => page.getByRole("link", { name, exact: true }).click();
export const status = (page, text) =>
  page
    .locator("#status")
    .getByText(text)
    .waitFor()
    .catch(async () => {
      expect.fail(
        `Expected ${text}, but the page says: ${await textsOf(page, "#status, [role=alert]")}`,
      );
    });
export const alerted = (page, text) => page.getByRole("alert").getByText(text).waitFor();
export const textsOf = (page, selector) => page.locator(selector).allTextContents();
/** For what is drawn a moment after its cause. */
export const soon = (read) => expect.poll(read, { timeout: PATIENCE_MS });

export async function bring(page) {
  const toggle = page.getByRole("button", { name: "Bring your own" });
  await toggle.waitFor();
  if (!(await page.getByLabel("Your own").isVisible())) await toggle.click();
}

export const fileOf = (name, content) => ({
  name,
  mimeType: "text/plain",
  buffer: Buffer.from(content),
});

export async function give(page, button, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, button)]);
  await chooser.setFiles(files);
}

export async function downloaded(page, act, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  await download.saveAs(join(scratch, name));
  return join(scratch, name);
}

export const exportAs = (page, what, name) =>
  downloaded(page, () => page.getByLabel("Export").selectOption(what), name);

/** All that IndexedDB holds of the runs, with adapters as their hashes. */
export const stored = (page) =>
  page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await result(indexedDB.open("stretchlab"));
    const all = (name) => result(database.transaction(name).objectStore(name).getAll());
    const hash = async (bytes) =>
      String(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
    const adapters = (await all("adapters"))
      .flatMap(Object.values)
      .map(async ({ weights, optimizer }) => [await hash(weights), await hash(optimizer)]);
    return {
      settings: (await all("runs")).map(({ settings }) => settings),
      steps: await all("steps"),
      rollouts: await all("rollouts"),
      replay: await all("replay"),
      adapters: await Promise.all(adapters),
    };
  });

/** In both colour schemes, axe has no serious finding and nothing sticks out sideways. */
export async function expectAccessible(page) {
  await page.evaluate(axeCore.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => /serious|critical/.test(impact));
    const found = serious.map(({ id, nodes: [first] }) => [id, first.html, first.failureSummary]);
    expect.soft(found, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
  const spill = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  expect.soft(spill, page.url()).toBeLessThanOrEqual(0);
}
