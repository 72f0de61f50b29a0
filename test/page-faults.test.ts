import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import {
  alerted,
  bring,
  expectAccessible,
  exportAs,
  fileOf,
  give,
  open,
  press,
  soon,
  status,
  stored,
  textsOf,
  visit,
} from "./support/page.ts";

const link = {
  steps: 3,
  problems: 3,
  attempts: 4,
  evalProblems: 4,
  evalEvery: 2,
  replayEvery: 1,
  replayBatches: 1,
};
const FINISHED = "Finished 3 steps.";
const PHASES = ["writes problems", "attempts problems", "is updated", "golden replay", "measuring"];

let unbroken;
let runFile;

test("Train runs to the end and the views show it", async () => {
  const page = await open({ link });
  await press(page, "Train");
  await status(page, FINISHED);
  unbroken = await stored(page);
  runFile = readFileSync(await exportAs(page, "run", "run.zip"));
  expect(unbroken.steps.map(({ step }) => step)).toEqual([0, 1, 2, 3]);
  expect(unbroken.steps.some(({ updated }) => updated)).toBe(true);
  expect(unbroken.replay[0].length).toBeGreaterThan(0);
  const accuracy = (step) => `${(100 * unbroken.steps[step]["eval/accuracy"]).toFixed(1)}%`;
  expect(await page.locator("#accuracy").textContent()).toBe(accuracy(3));
  expect(await page.locator("input[name=steps]").isDisabled()).toBe(true);
  expect(await page.locator("#recording").count()).toBe(0);
  await expectAccessible(page);

  await page.getByRole("slider").fill("1");
  await page.getByText(/^Step 1 · /).waitFor();
  expect(await page.locator("#accuracy").textContent()).toBe(accuracy(0));
  const attempts = unbroken.rollouts[1].filter(({ kind }) => kind === "attempts");
  const prompt = await page.locator(".problem p").first().textContent();
  const shown = attempts.find((group) => group.prompt === prompt).attempts;
  expect(await textsOf(page, ".card pre")).toEqual(shown.map(({ text }) => `${text}\n`));
  expect(await textsOf(page, ".card strong")).toEqual(
    shown.map(({ correct }) => (correct ? "✓ Right" : "✗ Wrong")),
  );

  const zones = page.locator(".u-over").nth(1);
  await zones.click({ position: { x: (2 / 3) * (await zones.boundingBox()).width, y: 20 } });
  await page.getByText(/^Step 2 · /).waitFor();
  expect(await textsOf(page, ".card blockquote")).toEqual(
    unbroken.rollouts[2][0].proposals.map(({ text }) => text),
  );
});

/** Trains until the status names the phase, and there pauses, or cuts the page off from its workers. */
async function trainInto(page, phase, act) {
  await page.getByRole("button", { name: "Train" }).waitFor();
  await page.locator("#status").evaluate(
    (line, [phase, act]) =>
      new Promise((resolve, reject) => {
        const train = document.querySelector("#train");
        const watcher = new MutationObserver(() => {
          if (line.textContent.startsWith("Finished"))
            reject(new Error(`It never came to: ${phase}`));
          if (!line.textContent.includes(phase)) return;
          watcher.disconnect();
          if (act === "pause") train.click();
          else Worker.prototype.postMessage = () => {};
          resolve();
        });
        watcher.observe(line, { subtree: true, characterData: true, childList: true });
        train.click();
      }),
    [phase, act],
  );
}

test("a tab that is paused and then closed, in each phase, loses no step", async () => {
  let page = await open({ link });
  for (const phase of PHASES) {
    await trainInto(page, phase, "pause");
    await status(page, /^Paused after/);
  }
  for (const phase of PHASES) {
    await trainInto(page, phase, "hang");
    const { steps } = await stored(page);
    await page.close();
    page = await open({ context: page.context() });
    await status(page, `Paused after step ${steps.length - 1} of 3.`);
  }
  await press(page, "Train");
  await status(page, FINISHED);
  expect(await stored(page)).toEqual(unbroken);
});

test("a full disk, a second tab, a reload, a lost device and a hidden tab leave the result as it was", async () => {
  const page = await open({ link });
  const browser = await page.context().newCDPSession(page);
  const setQuota = (quotaSize) =>
    browser.send("Storage.overrideQuotaForOrigin", {
      origin: new URL(page.url()).origin,
      quotaSize,
    });
  await page.evaluate(() => navigator.serviceWorker.ready);
  // The run's record fits, and its checkpoint does not.
  await setQuota((await page.evaluate(() => navigator.storage.estimate())).usage + 200_000);
  await press(page, /^Step$/);
  await alerted(page, "The browser has no room to store this step.");
  expect(await stored(page)).toMatchObject({ steps: [], rollouts: [], adapters: [] });
  await setQuota(undefined);
  await press(page, /^Step$/);
  await status(page, "Paused after step 1 of 3.");

  const second = await open({ context: page.context() });
  await press(second, "Train");
  await alerted(second, "Another tab has this run open");
  await second.close();

  await press(page, "Train");
  await status(page, /^Step 2 of 3/);
  await page.reload();
  await status(page, /^Step 2 of 3/);

  const engine = page.workers().find((worker) => worker.url().includes("engine"));
  await engine.evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function () {
      this.destroy();
      return createCommandEncoder.call(this);
    };
  });
  await alerted(page, /The GPU device was lost\..*The finished steps are safe/);

  // A hidden tab draws no frames and may fire no timer for a minute. It may be frozen too.
  await press(page, "Train");
  await page.evaluate(() => {
    globalThis.setTimeout = globalThis.setInterval = globalThis.requestAnimationFrame = () => 0;
  });
  for (const state of ["frozen", "active"])
    await browser.send("Page.setWebLifecycleState", { state });
  await status(page, FINISHED);
  expect(await stored(page)).toEqual(unbroken);
});

test("a cut, foreign or newer run file is named and changes nothing, and a run's text is never markup", async () => {
  const page = await open({ webgpu: false });
  await bring(page);
  const files = unzipSync(runFile);
  const edited = (name, edit) =>
    zipSync({ ...files, [name]: strToU8(edit(strFromU8(files[name]))) });
  await give(page, "Choose files", fileOf("whole.zip", runFile));
  await status(page, FINISHED);
  const refusals = [
    [runFile.subarray(0, runFile.length / 2), "bad.zip is damaged, cut short or not a zip file."],
    [zipSync({ "run.json": strToU8('{"name": "other"}') }), "This is not a Stretchlab run."],
    [
      edited("run.json", (text) => text.replace('"format": 1', '"format": 2')),
      "from a newer Stretchlab",
    ],
    [
      edited("rollouts.jsonl", (text) => text.slice(0, 1000)),
      "rollouts.jsonl in bad.zip is cut short.",
    ],
  ];
  for (const [bytes, message] of refusals) {
    await give(page, "Choose files", fileOf("bad.zip", bytes));
    await alerted(page, message);
  }
  expect(await stored(page)).toEqual(unbroken);

  // Texts keep their lengths, so that the checkpoint still agrees with its logs.
  const marked = edited("rollouts.jsonl", (text) =>
    text.replace(/("(?:text|prompt|reason)":")[\w ]{5}/g, "$1<wbr>"),
  );
  await give(page, "Choose files", fileOf("marked.zip", marked));
  await soon(async () => (await stored(page)).settings.length).toBe(2);
  const expectText = async (selector) => {
    await page.locator(selector).getByText("<wbr>").first().waitFor();
    expect(await page.locator("wbr").count()).toBe(0);
  };
  for (const tab of ["Learner", "Scaffolder", "Held-out"]) {
    await page.getByLabel("The duel").getByRole("button", { name: tab }).click();
    await expectText("[aria-labelledby=duel-title]");
  }
  await press(page, "Slow motion");
  await expectText(".slow");
  await visit(page, "Rollouts");
  await expectText(".browser");
});
