import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import type { Group } from "../methods/method.ts";
import type { ReplayEntry } from "../rl/replay.ts";
import type { Progress } from "../run/progress.ts";
import {
  type Checkpoint,
  checkFormat,
  type MetricsRow,
  type RunInputs,
  type RunRecord,
  type RunStore,
  type StepRecord,
  type WholeRun,
} from "../run/records.ts";
import type { SweepPlan } from "../sweep/plan.ts";
import type { Source } from "./source.ts";

/** Runs to be made one after another. Jobs go by their `folderOf`. */
export interface StoredSweep {
  name: string;
  plan: SweepPlan;
  inputs: RunInputs;
  /** The run of each job that has begun. */
  runs: Record<string, number>;
  waiting: string[];
}

type StepKey = [run: number, step: number];

interface Schema extends DBSchema {
  runs: { key: number; value: RunRecord };
  inputs: { key: number; value: RunInputs };
  /** Apart from the checkpoint's megabytes, so that showing a run need not read them. */
  progress: { key: number; value: Progress };
  adapters: { key: number; value: Checkpoint["adapters"] };
  replay: { key: number; value: ReplayEntry[] };
  buffers: { key: number; value: Pick<Checkpoint, "buffer" | "goalposts" | "skills"> };
  steps: { key: StepKey; value: MetricsRow };
  rollouts: { key: StepKey; value: Group[] };
  sweeps: { key: string; value: StoredSweep };
}

const VERSION = 3;
const BY_RUN = ["runs", "inputs", "progress", "adapters", "replay", "buffers"] as const;
const BY_STEP = ["steps", "rollouts"] as const;
const ALL = [...BY_RUN, ...BY_STEP, "sweeps" as const];

const stepsOf = (run: number) => IDBKeyRange.bound([run, 0], [run, Infinity]);

type Writing = IDBPTransaction<Schema, typeof ALL, "readwrite">;

function put(transaction: Writing, run: number, steps: StepRecord[], checkpoint?: Checkpoint) {
  const writes: Promise<unknown>[] = steps.flatMap(({ row, groups }) => [
    transaction.objectStore("steps").put(row, [run, row.step]),
    transaction.objectStore("rollouts").put(groups, [run, row.step]),
  ]);
  if (!checkpoint) return writes;
  const { buffer, goalposts, skills } = checkpoint;
  return [
    ...writes,
    transaction.objectStore("progress").put(checkpoint.progress, run),
    transaction.objectStore("adapters").put(checkpoint.adapters, run),
    transaction.objectStore("replay").put(checkpoint.replay, run),
    transaction.objectStore("buffers").put({ buffer, goalposts, skills }, run),
  ];
}

export interface StoredRun {
  id: number;
  record: RunRecord;
}

/** The page's runs, in IndexedDB. */
export class Database {
  private constructor(private readonly db: IDBPDatabase<Schema>) {}

  /** `blocked` hears that it waits for a tab with an older Stretchlab to close. */
  static async open(blocked: () => void): Promise<Database> {
    const db = await openDB<Schema>("stretchlab", VERSION, {
      blocked,
      upgrade(created) {
        for (const name of ALL.filter((one) => !created.objectStoreNames.contains(one)))
          created.createObjectStore(name, { autoIncrement: name === "runs" });
      },
    });
    return new Database(db);
  }

  /** Oldest first. */
  async listRuns(): Promise<StoredRun[]> {
    const { store } = this.db.transaction("runs");
    const [ids, records] = await Promise.all([store.getAllKeys(), store.getAll()]);
    for (const record of records) checkFormat(record);
    return ids.map((id, index) => ({ id, record: records[index] }));
  }

  /** A new run, or an imported one, and its place in a sweep: all of it or nothing. */
  addRun(
    { record, inputs, checkpoint, steps }: WholeRun,
    place?: { sweep: string; job: string },
  ): Promise<StoredRun> {
    return this.write("this run", async (transaction) => {
      const id = await transaction.objectStore("runs").add(record);
      const kept = transaction.objectStore("inputs").put(inputs, id);
      await Promise.all([kept, ...put(transaction, id, steps, checkpoint)]);
      const sweeps = transaction.objectStore("sweeps");
      const sweep = place && (await sweeps.get(place.sweep));
      if (sweep)
        await sweeps.put({ ...sweep, runs: { ...sweep.runs, [place.job]: id } }, sweep.name);
      return { id, record };
    });
  }

  listSweeps(): Promise<StoredSweep[]> {
    return this.db.getAll("sweeps");
  }

  /** In one transaction, since other tabs change sweeps too. */
  changeSweep(name: string, change: (sweep?: StoredSweep) => StoredSweep | undefined) {
    return this.write("the queue", async (transaction) => {
      const sweeps = transaction.objectStore("sweeps");
      const changed = change(await sweeps.get(name));
      await (changed ? sweeps.put(changed, name) : sweeps.delete(name));
    });
  }

  async deleteRun(run: number): Promise<void> {
    const transaction = this.db.transaction(ALL, "readwrite");
    await Promise.all([
      ...BY_RUN.map((name) => transaction.objectStore(name).delete(run)),
      ...BY_STEP.map((name) => transaction.objectStore(name).delete(stepsOf(run))),
      transaction.done,
    ]);
  }

  async readHistory(run: number): Promise<{ progress?: Progress; rows: MetricsRow[] }> {
    const transaction = this.db.transaction(["progress", "steps"]);
    const [progress, rows] = await Promise.all([
      transaction.objectStore("progress").get(run),
      transaction.objectStore("steps").getAll(stepsOf(run)),
    ]);
    return { progress, rows };
  }

  sourceOf({ id, record }: StoredRun): Source {
    return {
      name: `Run ${id}`,
      record,
      readGroups: async (step) => (await this.db.get("rollouts", [id, step])) ?? [],
      readState: async () => ({
        buffer: [],
        skills: [],
        ...(await this.db.get("buffers", id)),
        replay: (await this.db.get("replay", id)) ?? [],
      }),
    };
  }

  /** With its steps only if they are asked for. */
  async readRun(run: number, withSteps = false): Promise<WholeRun> {
    const transaction = this.db.transaction(ALL);
    const range = withSteps ? stepsOf(run) : IDBKeyRange.only([run, -1]);
    const [record, inputs = {}, progress, adapters, replay, buffers, rows, groups] =
      await Promise.all([
        transaction.objectStore("runs").get(run),
        transaction.objectStore("inputs").get(run),
        transaction.objectStore("progress").get(run),
        transaction.objectStore("adapters").get(run),
        transaction.objectStore("replay").get(run),
        transaction.objectStore("buffers").get(run),
        transaction.objectStore("steps").getAll(range),
        transaction.objectStore("rollouts").getAll(range),
      ]);
    if (!record) throw new Error("This run was deleted in another tab.");
    const checkpoint = progress &&
      adapters &&
      replay && { progress, replay, adapters, buffer: [], skills: [], ...buffers };
    const steps = rows.map((row, step) => ({ row, groups: groups[step] }));
    return { record, inputs, checkpoint, steps };
  }

  storeFor(run: number): RunStore {
    return {
      commit: (checkpoint, step) =>
        this.write("this step", async (transaction) => {
          await Promise.all(put(transaction, run, step ? [step] : [], checkpoint));
        }),
    };
  }

  private async write<Result>(what: string, fill: (transaction: Writing) => Promise<Result>) {
    const transaction = this.db.transaction(ALL, "readwrite");
    const [result] = await Promise.all([fill(transaction), transaction.done]).catch((error) => {
      if (transaction.error?.name !== "QuotaExceededError") throw error;
      throw new Error(
        `The browser has no room to store ${what}. Delete a run or free some disk space.`,
      );
    });
    return result;
  }
}
