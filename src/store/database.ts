import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Group } from "../methods/method.ts";
import type { ReplayEntry } from "../rl/replay.ts";
import type { Progress } from "../run/progress.ts";
import {
  type Checkpoint,
  checkFormat,
  type MetricsRow,
  type RunRecord,
  type RunStore,
} from "../run/records.ts";

type StepKey = [run: number, step: number];

interface Schema extends DBSchema {
  runs: { key: number; value: RunRecord };
  /** Apart from the checkpoint's megabytes, so that showing a run need not read them. */
  progress: { key: number; value: Progress };
  adapters: { key: number; value: Checkpoint["adapters"] };
  replay: { key: number; value: ReplayEntry[] };
  steps: { key: StepKey; value: MetricsRow };
  rollouts: { key: StepKey; value: Group[] };
}

const VERSION = 1;
const BY_RUN = ["runs", "progress", "adapters", "replay"] as const;
const BY_STEP = ["steps", "rollouts"] as const;
const ALL = [...BY_RUN, ...BY_STEP];

const stepsOf = (run: number) => IDBKeyRange.bound([run, 0], [run, Infinity]);

export interface StoredRun {
  id: number;
  record: RunRecord;
}

/** The page's runs, in IndexedDB. */
export class Database {
  private constructor(private readonly db: IDBPDatabase<Schema>) {}

  static async open(): Promise<Database> {
    const db = await openDB<Schema>("stretchlab", VERSION, {
      upgrade(created) {
        for (const name of ALL) created.createObjectStore(name, { autoIncrement: name === "runs" });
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

  async addRun(record: RunRecord): Promise<StoredRun> {
    return { id: await this.db.add("runs", record), record };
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

  async readGroups(run: number, step: number): Promise<Group[]> {
    return (await this.db.get("rollouts", [run, step])) ?? [];
  }

  async readCheckpoint(run: number): Promise<Checkpoint | undefined> {
    const transaction = this.db.transaction(BY_RUN);
    const [record, progress, adapters, replay] = await Promise.all([
      transaction.objectStore("runs").get(run),
      transaction.objectStore("progress").get(run),
      transaction.objectStore("adapters").get(run),
      transaction.objectStore("replay").get(run),
    ]);
    if (!record) throw new Error("This run was deleted in another tab.");
    return progress && adapters && replay && { progress, adapters, replay };
  }

  storeFor(run: number): RunStore {
    return {
      commit: async ({ progress, adapters, replay }, step) => {
        const transaction = this.db.transaction(ALL, "readwrite");
        const writes: Promise<unknown>[] = [
          transaction.objectStore("progress").put(progress, run),
          transaction.objectStore("adapters").put(adapters, run),
          transaction.objectStore("replay").put(replay, run),
        ];
        if (step) {
          const key: StepKey = [run, step.row.step];
          writes.push(
            transaction.objectStore("steps").put(step.row, key),
            transaction.objectStore("rollouts").put(step.groups, key),
          );
        }
        await Promise.all([...writes, transaction.done]).catch((error) => {
          if (transaction.error?.name !== "QuotaExceededError") throw error;
          throw new Error(
            "The browser has no room to store this step. Delete a run or free some disk space.",
          );
        });
      },
    };
  }
}
