import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { version } from "../../../package.json";
import { parseWith } from "../../model/json.ts";
import { messageOf } from "../../run/format.ts";
import { resolveSettings } from "../../run/settings.ts";
import { pack } from "../../store/archive.ts";
import { FolderStore, filesIn } from "../../store/folder.ts";
import { filesOf, readInputs, readRun } from "../../store/run-file.ts";
import { checkJobs, resolveDomain } from "../choices.ts";
import { CACHE } from "../model-files.ts";
import { describeOutcome, finishRun, startRun } from "../run-folder.ts";
import { printable, withWorkers } from "../session.ts";
import { connect, noteTrouble, orderSchema, QUEUE, Shelf } from "./server.ts";

/** A run that has outlived this many workers may be what kills them. */
const MAX_LOST_WORKERS = 5;

/** The run's folder outlasts the worker, so one that is started again on this machine goes on. */
async function makeRun(redis: Redis, { id = "", data }: Job): Promise<void> {
  if (!/^[0-9a-f]{64}$/.test(id)) throw new Error("This job is not a sweep's.");
  const order = parseWith(orderSchema, data, "This job is not a sweep's");
  if (order.version !== version)
    throw new Error(`The sweep is on Stretchlab ${order.version}, and a worker on ${version}.`);
  const settings = resolveSettings(order.settings);
  const log = (line: string) =>
    console.error(printable(`${settings.preset}, seed ${settings.seed}: ${line}`));
  const folder = join(CACHE, "jobs", id);
  const { rows } = await withWorkers(async (workers) => {
    if (!FolderStore.holdsRun(folder)) {
      const files = await new Shelf(redis, "inputs").open(order.inputs);
      if (!files) throw new Error("The queue has lost the files that this run begins with.");
      await rm(folder, { recursive: true, force: true });
      await startRun(workers, folder, settings, await readInputs("The job", files, { settings }));
    }
    return finishRun(workers, folder, log);
  });
  const zip = pack(filesOf(await readRun(folder, filesIn(folder))));
  await new Shelf(redis, "runs").put(id, zip).catch((error) => {
    throw new Error(`${messageOf(error)} The finished run is in the worker's ${folder}.`);
  });
  await rm(folder, { recursive: true });
  log(describeOutcome(rows));
}

interface WorkerOptions {
  queue: string;
  domain?: string;
  jobs?: unknown;
  lease: unknown;
}

/** It goes on until its process is ended. */
export async function workerCommand({ queue, domain, jobs, lease }: WorkerOptions): Promise<void> {
  const concurrency = checkJobs(jobs);
  if (typeof lease !== "number" || !(lease >= 1 && lease <= 3600))
    throw new Error("--lease must be from 1 to 3600 seconds.");
  if (domain !== undefined) await resolveDomain(domain);
  // A machine with no adapter must fail here, and not by failing every run that it takes.
  await withWorkers(async () => {});
  const redis = await connect(queue);
  const leaseMs = Math.round(1000 * lease);
  new Worker(QUEUE, (job) => makeRun(redis, job), {
    connection: redis,
    concurrency,
    lockDuration: leaseMs,
    stalledInterval: leaseMs,
    maxStalledCount: MAX_LOST_WORKERS,
  })
    .on("error", noteTrouble)
    .on("failed", (_, error) => console.error(`A run failed. ${printable(messageOf(error))}`));
  console.error("Waiting for runs.");
}
