import { rename, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import pLimit from "p-limit";
import { version } from "../../../package.json";
import { hashOf } from "../../model/digest.ts";
import type { RunInputs } from "../../run/records.ts";
import type { Settings } from "../../run/settings.ts";
import { pack } from "../../store/archive.ts";
import { FolderStore } from "../../store/folder.ts";
import { blobOf } from "../../store/layout.ts";
import { inputFiles, readRun } from "../../store/run-file.ts";
import { connect, noteTrouble, type Order, QUEUE, Shelf } from "./server.ts";

/** A lost device fails one try, and a worker goes on from its checkpoint. */
const RETRIES = { attempts: 3, backoff: 1000 };
/** A server that restarts may have forgotten a job, so it is put there again this often. */
const REMIND_MS = 30_000;

type Prepare = () => Promise<{ settings: Settings; inputs: RunInputs }>;

/** A sweep's side of the queue. */
export class Dispatcher {
  private readonly queue: Queue<Order>;
  private readonly events: QueueEvents;
  private readonly shelves: Record<"inputs" | "runs", Shelf>;
  /** By hash. A sweep's runs share theirs. */
  private readonly inputs = new Map<string, Uint8Array>();
  /** Thousands of runs wait at once, but only one at a time is in memory. */
  private readonly inTurn = pLimit(1);

  private constructor(private readonly redis: Redis) {
    this.queue = new Queue<Order>(QUEUE, { connection: redis }).on("error", noteTrouble);
    this.events = new QueueEvents(QUEUE, { connection: redis }).on("error", noteTrouble);
    for (const emitter of [this.queue, this.events]) emitter.setMaxListeners(0);
    this.shelves = { inputs: new Shelf(redis, "inputs"), runs: new Shelf(redis, "runs") };
  }

  static async open(address: string): Promise<Dispatcher> {
    return new Dispatcher(await connect(address));
  }

  /** Has a worker make the run, and puts it in the folder. */
  async make(folder: string, prepare: Prepare): Promise<void> {
    const order = await this.inTurn(() => this.orderFor(prepare));
    // A sweep that is started again comes to the same id, and so finds the job that it left.
    const jobId = await hashOf(JSON.stringify([hostname(), resolve(folder), order]));
    for (let isHere = false; !isHere;) {
      await this.shelves.inputs.put(order.inputs, this.inputs.get(order.inputs) as Uint8Array);
      const job = await this.queue.add("run", order, { jobId, ...RETRIES });
      // It rejects on a failure and on the time limit alike, so the job's state decides.
      await job.waitUntilFinished(this.events, REMIND_MS).catch(() => {});
      const state = await job.getState();
      if (state === "failed") {
        const failed = await this.queue.getJob(jobId);
        await job.remove();
        throw new Error(failed?.failedReason);
      }
      if (state !== "completed") continue;
      isHere = await this.inTurn(() => this.collect(jobId, folder));
      await job.remove();
    }
    await this.shelves.runs.remove(jobId);
  }

  async close(): Promise<void> {
    await Promise.all([this.events.close(), this.queue.close()]);
    this.redis.disconnect();
  }

  private async orderFor(prepare: Prepare): Promise<Order> {
    const { settings, inputs } = await prepare();
    const zip = pack(inputFiles(inputs, settings));
    const hash = await hashOf(blobOf(zip));
    this.inputs.set(hash, zip);
    return { version, settings, inputs: hash };
  }

  /** The folder appears whole or not at all. False, if the server no longer has the run. */
  private async collect(jobId: string, folder: string): Promise<boolean> {
    const files = await this.shelves.runs.open(jobId);
    if (!files) return false;
    const partial = `${folder}.partial`;
    await rm(partial, { recursive: true, force: true });
    await FolderStore.create(partial, await readRun("The worker's run", files));
    await rename(partial, folder);
    return true;
  }
}
