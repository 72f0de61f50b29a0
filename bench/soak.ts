// Whether the page opens quickly, and stays level and responsive over a long run of small steps:
//   npm run build && node --import tsx bench/soak.ts [STEPS]
import { formatBytes } from "../src/run/format.ts";
import { servePage } from "../tools/page-driver.ts";
import { startRun, statusMatches, watchLongTasks } from "./page-meter.ts";

const steps = Number(process.argv[2] ?? 2000);
const SMALL = {
  domain: "tools",
  problems: 2,
  attempts: 2,
  evalProblems: 2,
  replayEvery: 20,
  replayBatches: 1,
  maxAnswerTokens: 8,
};
const ROLLOUTS = 100_000;

const { url, browser, close } = await servePage();
const page = await browser.newPage({ viewport: { width: 1366, height: 860 } });
page.setDefaultTimeout(0);
await page.goto(url, { waitUntil: "commit" });
await page.locator("#recording").waitFor({ state: "attached" });
console.log(
  `The recording plays after ${Math.round(await page.evaluate(() => performance.now()))} ms.`,
);

await startRun(page, url, { ...SMALL, steps });
await statusMatches(page, /^Step 2 of/);
console.log(await page.locator("footer").innerText());
const [longTasks, devtools] = await Promise.all([
  watchLongTasks(page),
  page.context().newCDPSession(page),
]);
for (let tenth = 1; tenth <= 10; tenth++) {
  const [step, started] = [(tenth * steps) / 10, performance.now()];
  await statusMatches(page, tenth < 10 ? new RegExp(`^Step ${step} of`) : /^Finished/);
  const ms = Math.round((10 * (performance.now() - started)) / steps);
  const tasks = await longTasks();
  await devtools.send("HeapProfiler.collectGarbage");
  const [heap, { nodes }] = await Promise.all([
    devtools.send("Runtime.getHeapUsage"),
    devtools.send("Memory.getDOMCounters"),
  ]);
  console.log(
    `step ${step}: ${ms} ms a step, heap ${(heap.usedSize / 1e6).toFixed(1)} MB, ${nodes} nodes, tasks over 50 ms: ${tasks.join(", ") || "none"}`,
  );
  // The collection was ours.
  await longTasks();
}
const { usage = 0 } = await page.evaluate(() => navigator.storage.estimate());
console.log(`The origin stores ${formatBytes(usage)}.`);

// Copies of each step's groups stand in for a run of larger steps.
await page.evaluate(
  (copies) =>
    new Promise((resolve) => {
      const opening = indexedDB.open("stretchlab");
      opening.addEventListener("success", () => {
        const transaction = opening.result.transaction("rollouts", "readwrite");
        transaction.addEventListener("complete", resolve);
        const walk = transaction.objectStore("rollouts").openCursor();
        walk.addEventListener("success", () => {
          walk.result?.update(Array(copies).fill(walk.result.value).flat());
          walk.result?.continue();
        });
      });
    }),
  Math.ceil(ROLLOUTS / steps / 4),
);
await longTasks();
async function timeSearch(what: string, act: () => Promise<void>) {
  const started = performance.now();
  await act();
  const found = await page.locator("#matches").getByText("found").innerText();
  console.log(`${what}: ${found} in ${Math.round(performance.now() - started)} ms.`);
}
await timeSearch("All rollouts", () => page.getByRole("link", { name: "Rollouts" }).click());
const frames = await page.locator(".entries").evaluate(async (list) => {
  const times: number[] = [];
  for (let frame = 0; frame < 300; frame++) {
    list.scrollBy(0, list.scrollHeight / 300);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
});
console.log(
  `Scrolling through them: ${frames.filter((ms) => ms > 25).length} of ${frames.length} frames took over 25 ms.`,
);
await timeSearch("A word", () => page.getByLabel("Words in the text").fill("taxi"));
console.log(`Tasks over 50 ms: ${(await longTasks()).join(", ") || "none"}`);
await close();
