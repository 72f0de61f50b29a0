// One step of each method on its paper's domains, at the default size and at ten times as many problems:
//   npm run prepare && node --import tsx bench/matrix.ts cli|page [REGEX of "preset on domain"]
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { defaultsFor } from "../src/run/settings.ts";
import { RECORDINGS } from "../src/store/recording.ts";
import { servePage } from "../tools/page-driver.ts";
import { startRun, statusMatches, watchGpu, watchLongTasks } from "./page-meter.ts";

type Choices = Record<string, unknown>;

const [shell = "cli", only = ""] = process.argv.slice(2);
const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

/** The last step ends with an evaluation, which is cut to almost nothing. */
function choicesFor(subject: Choices, scale: number): Choices {
  const { problems, solverProblems } = defaultsFor(subject);
  const sizes = { problems: scale * problems, solverProblems: scale * solverProblems };
  return { ...subject, ...sizes, steps: 1, evalProblems: 1, evalSamples: 0, goalpostSamples: 1 };
}

async function onCommandLine(choices: Choices): Promise<string> {
  const out = mkdtempSync(join(tmpdir(), "stretchlab-"));
  const set = Object.entries(choices).flatMap((pair) => ["--set", pair.join("=")]);
  const started = performance.now();
  const { stderr } = spawn(process.execPath, ["lib/node/main.js", "train", "--out", out, ...set]);
  const ends: number[] = [];
  for await (const line of createInterface(stderr)) {
    if (line.startsWith("error")) throw new Error(line);
    if (line.startsWith("step")) ends.push(performance.now());
  }
  rmSync(out, { recursive: true });
  return `${seconds(ends[1] - ends[0])}, after ${seconds(ends[0] - started)} to start`;
}

async function openPage() {
  const { url, browser, close } = await servePage();
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  // The embedding model would be a download.
  async function time(choices: Choices): Promise<string> {
    await startRun(page, url, { ...choices, embedder: "lexical" });
    await statusMatches(page, /^Step 1 of/);
    const [gpu, longTasks] = await Promise.all([watchGpu(page), watchLongTasks(page)]);
    const started = performance.now();
    await statusMatches(page, /^Finished/);
    const ms = performance.now() - started;
    const longest = Math.max(0, ...(await longTasks()));
    return `${seconds(ms)}, ${seconds(ms - (await gpu()))} of it beside the GPU${longest ? `, a task of ${longest} ms` : ""}`;
  }
  return { time, close };
}

const { time, close } = shell === "page" ? await openPage() : { time: onCommandLine, close() {} };
// This compiles the kernels, most of which the starter models share.
await time(choicesFor(RECORDINGS[0], 1));
for (const subject of RECORDINGS.filter(({ preset }) => !preset.includes("/"))) {
  const name = `${subject.preset} on ${subject.domain}`;
  if (!new RegExp(only).test(name)) continue;
  for (const scale of [1, 10])
    console.log(`${name} x${scale}: ${await time({ ...choicesFor(subject, scale), seed: scale })}`);
}
await close();
