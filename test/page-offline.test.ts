import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { browserOptions, serveBuild } from "../tools/page-driver.ts";
import {
  alerted,
  giveSmallTiles,
  open,
  press,
  scratch,
  soon,
  status,
  TINY,
  visit,
} from "./support/page.ts";

const KEPT = "and optimization with its starter model work offline";

/** The view comes to show the megabytes that the page's cache holds now. */
async function expectSizeShown(page) {
  const megabytes = await page.evaluate(async () => {
    const name = (await caches.keys()).find((key) => key.startsWith("stretchlab-page"));
    let bytes = 0;
    for (const response of await (await caches.open(name)).matchAll())
      bytes += (await response.blob()).size;
    return Math.ceil(bytes / 1e6);
  });
  const row = page.getByRole("row", { name: /^The page, its recordings/ });
  await soon(() => row.getByRole("cell").first().textContent()).toBe(`${megabytes} MB`);
  return megabytes;
}

test("a new browser process starts with its server gone, and trains on what was made available", async ({
  onTestFinished,
}) => {
  const server = await serveBuild();
  const launch = () => chromium.launchPersistentContext(join(scratch, "profile"), browserOptions());
  let context = await launch();
  onTestFinished(() => context.close());
  await giveSmallTiles(context.pages()[0], server.url);
  let page = await open({ context, at: server.url, link: "view=storage" });
  await page.getByText(KEPT).waitFor();
  const browser = await context.newCDPSession(page);
  expect((await browser.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
  for (const pack of ["Python:", "Tool calls:"])
    await page.getByRole("checkbox", { name: pack }).check();
  await press(page, "Make available offline");
  await page.getByText("Ready offline: the page, optimization, code, tools.").waitFor();
  const withTools = await expectSizeShown(page);
  expect(withTools).toBeGreaterThan(25);
  await press(page, "Free Tool calls");
  await page.getByRole("button", { name: "Free Tool calls" }).waitFor({ state: "detached" });
  expect(await expectSizeShown(page)).toBeLessThan(withTools);
  await browser.send("Network.clearBrowserCache");
  await context.close();
  await server.close();

  context = await launch();
  const link = {
    ...TINY,
    preset: "azr",
    steps: 1,
    solverProblems: 2,
    evalSamples: 0,
    goalposts: "none",
  };
  page = await open({ context, at: server.url, link });
  await page.locator("#recording").waitFor();
  await press(page, "Train");
  await status(page, "Finished 1 step.");
  await press(page, "New run");
  await page.getByLabel(/^Domain/).selectOption("tools");
  await press(page, "Train");
  await alerted(page, /Could not reach .*models\/tools.*Check the network/);
});

test("an update never reloads an open tab, and starts once all are closed", async ({
  onTestFinished,
}) => {
  const build = join(scratch, "build");
  cpSync("dist", build, { recursive: true });
  const server = await serveBuild(build);
  onTestFinished(server.close);
  const place = { at: server.url, webgpu: false, link: "view=storage" };
  const page = await open(place);
  await page.getByText(KEPT).waitFor();
  const context = page.context();

  appendFileSync(join(build, "index.html"), '<meta name="newer">');
  const worker = readFileSync(join(build, "service.js"), "utf8");
  writeFileSync(join(build, "service.js"), worker.replaceAll(/"revision":"/g, "$&2"));
  await page.evaluate(async () => {
    globalThis.isSameLoad = true;
    await (await navigator.serviceWorker.ready).update();
  });
  await page.getByText("A new version is ready.").waitFor();
  await visit(page, "Lab");
  expect(await page.evaluate(() => globalThis.isSameLoad)).toBe(true);

  async function opensNewer() {
    const tab = await open({ ...place, context });
    const count = await tab.locator("meta[name=newer]").count();
    await tab.close();
    return count > 0;
  }
  expect(await opensNewer()).toBe(false);
  await page.close();
  await expect.poll(opensNewer, { timeout: 60_000, interval: 1000 }).toBe(true);
});
