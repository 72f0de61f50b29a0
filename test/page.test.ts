import { afterAll, afterEach, expect, test } from "vitest";
import { choose, servePage } from "../tools/page-driver.ts";

const { url, browser, close } = await servePage();
afterAll(close);

const SMALL = {
  steps: 4,
  problems: 4,
  attempts: 4,
  evalProblems: 12,
  evalEvery: 2,
  replayEvery: 2,
  replayBatches: 1,
};
const errors = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(errors.splice(0)).toEqual([]);
});

async function open(context) {
  const page = await (context ?? (await browser.newContext())).newPage();
  page.setDefaultTimeout(300_000);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  return page;
}

const press = (page, name) => page.getByRole("button", { name }).click();
const status = (page, text) => page.locator("#status").getByText(text).waitFor();

/** All that IndexedDB holds of the runs, with adapters as their hashes. */
const stored = (page) =>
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
      steps: await all("steps"),
      rollouts: await all("rollouts"),
      replay: await all("replay"),
      adapters: await Promise.all(adapters),
    };
  });

let unbroken;

test("with the network off, Train runs to the end and the views show it", async () => {
  const page = await open();
  await page.getByRole("button", { name: /Train.*2 MB · about/ }).waitFor();
  await page.context().setOffline(true);
  await choose(page, SMALL);
  await press(page, "Train");
  await status(page, "Finished 4 steps.");
  unbroken = await stored(page);
  expect(unbroken.steps.map(({ step }) => step)).toEqual([0, 1, 2, 3, 4]);
  expect(unbroken.steps.some(({ updated }) => updated)).toBe(true);
  expect(unbroken.replay[0].length).toBeGreaterThan(0);
  const accuracy = (step) => `${(100 * unbroken.steps[step]["eval/accuracy"]).toFixed(1)}%`;
  expect(await page.locator("#accuracy").textContent()).toBe(accuracy(4));
  expect(await page.locator("input[name=steps]").isDisabled()).toBe(true);

  await page.getByRole("slider").fill("1");
  await page.getByText(/^Step 1 · /).waitFor();
  expect(await page.locator("#accuracy").textContent()).toBe(accuracy(0));
  const attempts = unbroken.rollouts[1].filter(({ kind }) => kind === "attempts");
  const prompt = await page.locator(".problem p").first().textContent();
  const shown = attempts.find((group) => group.prompt === prompt).attempts;
  expect(await page.locator(".card pre").allTextContents()).toEqual(
    shown.map(({ text }) => `${text}\n`),
  );
  expect(await page.locator(".card strong").allTextContents()).toEqual(
    shown.map(({ correct }) => (correct ? "✓ Right" : "✗ Wrong")),
  );

  await page.locator(".u-over").nth(1).click();
  await page.getByText(/^Step 2 · /).waitFor();
  expect(await page.locator(".card blockquote").allTextContents()).toEqual(
    unbroken.rollouts[2][0].proposals.map(({ text }) => text),
  );
});

test("steps, a pause, a reload, a second tab and a lost device leave the result as it was", async () => {
  const page = await open();
  await choose(page, SMALL);
  await press(page, /^Step$/);
  await status(page, "Paused after step 1 of 4.");

  const second = await open(page.context());
  await press(second, "Train");
  await second.getByText("Another tab has this run open").waitFor();
  await second.close();

  await press(page, "Train");
  await press(page, "Pause");
  await status(page, /^Paused after/);
  await press(page, "Train");
  await status(page, /^Step 3 of 4/);
  await page.reload();
  await status(page, /^Step 3 of 4/);

  const engine = page.workers().find((worker) => worker.url().includes("engine"));
  await engine.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function () {
      this.destroy();
      return createCommandEncoder.call(this);
    };
  });
  await page.getByText("The GPU device was lost.").waitFor();
  await press(page, "Train");
  await status(page, "Finished 4 steps.");
  expect(await stored(page)).toEqual(unbroken);
});

test("a bad setting gets a message, a run that goes wrong says so, and a run can be deleted", async () => {
  const page = await open();
  await choose(page, { ...SMALL, rank: 7 });
  await press(page, "Train");
  await page.getByText("The setting rank cannot be 7.").waitFor();
  // Every answer is cut off, so all rewards are equal.
  await choose(page, { rank: 16, steps: 10, maxAnswerTokens: 2, problems: 2, steering: 0 });
  await press(page, "Train");
  await page.getByText("This step had no signal").waitFor();
  await status(page, "Finished 10 steps.");
  expect(await page.getByLabel("What has gone wrong").textContent()).toMatch(
    /answers are cut off.*100%.*Raise maxAnswerTokens/,
  );
  await page.getByRole("slider").fill("3");
  await page.getByLabel("What has gone wrong").waitFor({ state: "detached" });
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete");
  await status(page, "Ready.");
  expect(await stored(page)).toEqual({ steps: [], rollouts: [], replay: [], adapters: [] });
});

test("without WebGPU the page says what to do", async () => {
  const context = await browser.newContext();
  await context.addInitScript(() => delete Navigator.prototype.gpu);
  const page = await open(context);
  expect(await page.getByRole("alert").textContent()).toMatch(
    /no WebGPU.*chrome:\/\/flags.*command line/,
  );
  expect(await page.getByRole("button", { name: "Train" }).isDisabled()).toBe(true);
});

test("the speed page times all four works on this device", async () => {
  const page = await open();
  await page.getByRole("link", { name: "Time the engine" }).click();
  await press(page, "Measure");
  await page.getByText("Done: starter in q8.").waitFor();
  expect(await page.locator("tbody th").allTextContents()).toEqual([
    "rollout",
    "decode",
    "prefill",
    "train",
  ]);
  for (const ms of await page.locator("td:nth-of-type(2)").allTextContents())
    expect(Number(ms)).toBeGreaterThan(0);
});
