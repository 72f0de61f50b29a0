// How much of a run in the page is spent outside the GPU, and whether the page stays responsive:
//   npm run build && node --import tsx bench/profile-page.ts [STEPS]
import { choose, servePage } from "../tools/page-driver.ts";

const steps = Number(process.argv[2] ?? 10);
const { url, browser, close } = await servePage();
const page = await browser.newPage();
page.setDefaultTimeout(0);
await page.goto(url);
await choose(page, { steps, evalProblems: 6 });
await page.getByRole("button", { name: "Train" }).click();
// Step 1 compiles the training kernels.
await page.getByText(/^Step 2 of/).waitFor();

const [engine] = page.workers().filter((worker) => worker.url().includes("engine"));
const waiting = await engine.evaluateHandle(() => {
  const total = { ms: 0 };
  const { mapAsync } = GPUBuffer.prototype;
  GPUBuffer.prototype.mapAsync = function (...values) {
    const started = performance.now();
    return mapAsync.apply(this, values).finally(() => {
      total.ms += performance.now() - started;
    });
  };
  return total;
});
const longTasks = await page.evaluateHandle(() => {
  const durations: number[] = [];
  new PerformanceObserver((list) =>
    durations.push(...list.getEntries().map(({ duration }) => duration)),
  ).observe({ type: "longtask" });
  return durations;
});
const started = performance.now();
await page
  .locator("#status")
  .evaluate(
    (status) =>
      new Promise((resolve) =>
        new MutationObserver(
          () => status.textContent?.startsWith("Finished") && resolve(0),
        ).observe(status, { subtree: true, characterData: true, childList: true }),
      ),
  );
const [wall, gpu] = [performance.now() - started, (await waiting.jsonValue()).ms].map((ms) =>
  Math.round(ms / (steps - 1)),
);
console.log(await page.locator("footer").innerText());
console.log(`A step takes ${wall} ms: ${gpu} waiting for the GPU, and ${wall - gpu} for all else.`);
console.log(`Main-thread tasks over 50 ms: ${(await longTasks.jsonValue()).join(", ") || "none"}`);
await close();
