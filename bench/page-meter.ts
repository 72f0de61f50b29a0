/** Measurements of the page, taken from inside it so that they do not disturb it. */
import type { Page } from "playwright-core";

/** Follows a link, which sets up a new run, and presses Train. */
export async function startRun(page: Page, url: string, settings: Record<string, unknown>) {
  const pairs = Object.entries(settings).map(([name, value]) => [name, String(value)]);
  await page.goto(`${url}#${new URLSearchParams(pairs)}`);
  await page.getByRole("button", { name: /Train.*about/ }).click();
}

/** Until the status line says so. An error in the page is thrown. */
export const statusMatches = (page: Page, pattern: RegExp): Promise<void> =>
  page.locator("#status").evaluate(
    (line, wanted) =>
      new Promise<void>((resolve, reject) => {
        const watcher = new MutationObserver(() => {
          const error = document.querySelector("[role=alert]");
          if (!error && !wanted.test(line.textContent ?? "")) return;
          watcher.disconnect();
          if (error) reject(new Error(error.textContent ?? ""));
          else resolve();
        });
        watcher.observe(line, { subtree: true, characterData: true, childList: true });
      }),
    pattern,
  );

/** Gives the function that takes the main thread's tasks of over 50 ms since it was last called. */
export async function watchLongTasks(page: Page): Promise<() => Promise<number[]>> {
  const durations = await page.evaluateHandle(() => {
    const all: number[] = [];
    new PerformanceObserver((list) =>
      all.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: "longtask" });
    return all;
  });
  return () => durations.evaluate((all) => all.splice(0));
}

/** The same for the milliseconds that the engine has waited for the GPU. */
export async function watchGpu(page: Page): Promise<() => Promise<number>> {
  const [engine] = page.workers().filter((worker) => worker.url().includes("engine"));
  const waits = await engine.evaluateHandle(() => {
    const all: number[] = [];
    const { mapAsync } = GPUBuffer.prototype;
    GPUBuffer.prototype.mapAsync = function (...values) {
      const started = performance.now();
      return mapAsync.apply(this, values).finally(() => all.push(performance.now() - started));
    };
    return all;
  });
  return () => waits.evaluate((all) => all.splice(0).reduce((total, ms) => total + ms, 0));
}
