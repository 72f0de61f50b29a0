import { existsSync, openAsBlob } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { asJson, readJson } from "../model/json.ts";
import { messageOf } from "../run/format.ts";
import { writeWhole } from "../store/files.ts";
import { FolderStore } from "../store/folder.ts";
import { lockFolder } from "../store/lock.ts";
import {
  extendPlan,
  folderOf,
  type Job,
  presetsFor,
  readPlan,
  readSeeds,
  referenceOf,
  type SweepPlan,
} from "../sweep/plan.ts";
import { writeReport } from "../sweep/report.ts";
import type { FinishedRun } from "../sweep/summary.ts";
import { type Choices, checkJobs, prepare, resolveChoices } from "./choices.ts";
import type { Dispatcher } from "./queue/dispatcher.ts";
import { describeOutcome, finishRun, readFinished, startRun } from "./run-folder.ts";
import { withWorkers } from "./session.ts";

interface SweepOptions extends Choices {
  out: string;
  presets?: string;
  seeds?: string;
  jobs?: unknown;
  queue?: string;
}

const PLAN = "sweep.json";
const REPORT_FILES = ["report.md", "report.json", "steps.svg", "tokens.svg"];
const DEFAULT_SEEDS = "0-2";

/** What is left out of the options stays as the folder's sweep has it. */
async function planFor({ out, presets, seeds, ...options }: SweepOptions): Promise<SweepPlan> {
  const path = join(out, PLAN);
  const earlier = existsSync(path)
    ? readPlan(path, await readJson(path, await openAsBlob(path)))
    : undefined;
  const inTheWay =
    !earlier && ["runs", ...REPORT_FILES].find((name) => existsSync(join(out, name)));
  if (inTheWay) throw new Error(`${join(out, inTheWay)} is in the way. Choose another folder.`);
  const choices = await resolveChoices(options);
  if (!earlier) await prepare(choices);
  if (earlier && presets === undefined && seeds === undefined)
    return extendPlan(earlier, choices, [], []);
  const had = <Key extends keyof Job>(key: Key) =>
    earlier && [...new Set(earlier.runs.map((job) => job[key]))];
  return extendPlan(
    earlier,
    choices,
    presets?.split(",").map((name) => name.trim()) ?? had("preset") ?? presetsFor(choices),
    seeds === undefined ? (had("seed") ?? readSeeds(DEFAULT_SEEDS)) : readSeeds(seeds),
  );
}

/** `reference` is the run whose tokens this one gets, unless the sweep sets a budget for all. */
async function runJob(
  out: string,
  plan: SweepPlan,
  job: Job,
  reference?: FinishedRun,
  queue?: Dispatcher,
): Promise<FinishedRun> {
  const folder = join(out, folderOf(job));
  const log = (line: string) => console.error(`${job.preset}, seed ${job.seed}: ${line}`);
  async function prepareJob() {
    const prepared = await prepare({ ...plan.choices, ...job });
    prepared.settings.tokens ||= reference?.rows.at(-1)?.tokens ?? 0;
    return prepared;
  }
  if (!FolderStore.holdsRun(folder)) await queue?.make(folder, prepareJob);
  const isBegun = FolderStore.holdsRun(folder);
  const { record, rows } =
    (isBegun && (await readFinished(folder))) ||
    (await withWorkers(async (workers) => {
      if (!isBegun) {
        const { settings, inputs } = await prepareJob();
        await startRun(workers, folder, settings, inputs);
      }
      return finishRun(workers, folder, log);
    }));
  log(describeOutcome(rows));
  return { ...job, device: record.device.name, rows };
}

/** The report is rewritten after each run. A run that fails does not stop the others. */
async function runAll(
  out: string,
  plan: SweepPlan,
  jobs: number,
  queue?: Dispatcher,
): Promise<string[]> {
  const [running, reporting] = [pLimit(jobs), pLimit(1)];
  const finished = new Map<Job, FinishedRun>();
  const references = new Map<number, Promise<FinishedRun>>();
  async function report() {
    const files = writeReport(
      plan,
      plan.runs.flatMap((job) => finished.get(job) ?? []),
    );
    for (const [name, text] of Object.entries(files)) await writeWhole(join(out, name), text);
  }
  const failures = plan.runs.map(async (job) => {
    const reference = references.get(job.seed);
    const start = async () => runJob(out, plan, job, await reference, queue);
    // The queue gets all that it can take at once. What is in the folder is dealt with here.
    const run = queue && !FolderStore.holdsRun(join(out, folderOf(job))) ? start() : running(start);
    if (job.preset === referenceOf(plan)) references.set(job.seed, run);
    try {
      finished.set(job, await run);
    } catch (error) {
      return `${job.preset}, seed ${job.seed}: ${messageOf(error)}`;
    }
    // A report that is still waiting its turn will cover this run too.
    if (!reporting.pendingCount) await reporting(report);
    return [];
  });
  return (await Promise.all(failures)).flat();
}

export async function sweep({ jobs, queue: address, ...options }: SweepOptions): Promise<void> {
  const atOnce = checkJobs(jobs);
  const { out } = options;
  const plan = await planFor(options);
  await mkdir(out, { recursive: true });
  const unlock = await lockFolder(out);
  let queue: Dispatcher | undefined;
  try {
    if (address !== undefined) {
      queue = await (await import("./queue/dispatcher.ts")).Dispatcher.open(address);
      console.error(
        "The runs go to the queue. Start a worker on each machine, if none is running.",
      );
    }
    await writeWhole(join(out, PLAN), asJson(plan));
    const failures = await runAll(out, plan, atOnce, queue);
    if (failures.length) {
      throw new Error(
        `${failures.length} of ${plan.runs.length} runs failed. The first was ${failures[0]}`,
      );
    }
    console.log(`The report is in ${join(out, "report.md")}.`);
  } finally {
    unlock();
    await queue?.close();
  }
}
