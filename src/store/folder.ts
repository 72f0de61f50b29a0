import { existsSync, openAsBlob } from "node:fs";
import { appendFile, mkdir, readdir, readFile, rm, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { readJson } from "../model/json.ts";
import { PEFT_CONFIG, PEFT_WEIGHTS, peftConfig } from "../model/peft.ts";
import {
  type Checkpoint,
  checkFormat,
  type MetricsRow,
  type RunRecord,
  type RunStore,
  type StepRecord,
} from "../run/records.ts";
import { asJson, writeWhole } from "./files.ts";
import { lockFolder } from "./lock.ts";

const RECORD = "run.json";
const CHECKPOINT = "checkpoint.zip";
const LOGS = ["metrics.jsonl", "rollouts.jsonl"] as const;

/** The length of each log at a checkpoint. What lies beyond it was never committed. */
type LogBytes = Record<(typeof LOGS)[number], number>;

/** A run's folder. Replacing the checkpoint file is what commits a step. */
export class FolderStore implements RunStore {
  private logBytes: LogBytes = { "metrics.jsonl": 0, "rollouts.jsonl": 0 };

  private constructor(
    private readonly folder: string,
    readonly record: RunRecord,
    readonly close: () => void,
  ) {}

  static async refuseIfUsed(folder: string): Promise<void> {
    if (existsSync(join(folder, RECORD))) {
      throw new Error(
        `${folder} already holds a run. Go on with --resume, or choose another folder.`,
      );
    }
    if (existsSync(folder) && !(await stat(folder)).isDirectory())
      throw new Error(`${folder} is not a folder.`);
    const inTheWay = [CHECKPOINT, ...LOGS, "adapter"].find((name) =>
      existsSync(join(folder, name)),
    );
    if (inTheWay)
      throw new Error(`${join(folder, inTheWay)} would be overwritten. Choose another folder.`);
  }

  static async create(folder: string, record: RunRecord): Promise<void> {
    await FolderStore.refuseIfUsed(folder);
    await writeWhole(join(folder, RECORD), asJson(record));
  }

  /** Takes the folder for this process, and rolls it back to its last checkpoint. */
  static async open(folder: string): Promise<{ store: FolderStore; checkpoint?: Checkpoint }> {
    const path = join(folder, RECORD);
    if (!existsSync(path)) throw new Error(`${folder} holds no run: it has no ${RECORD}.`);
    const json = await readJson(path, await openAsBlob(path));
    checkFormat(json);
    const record = json as unknown as RunRecord;
    const store = new FolderStore(folder, record, await lockFolder(folder));
    try {
      return { store, checkpoint: await store.rollBack() };
    } catch (error) {
      store.close();
      throw error;
    }
  }

  async commit(checkpoint: Checkpoint, step?: StepRecord): Promise<void> {
    if (step) {
      await this.append("metrics.jsonl", [step.row]);
      await this.append(
        "rollouts.jsonl",
        step.groups.map((group) => ({ step: step.row.step, ...group })),
      );
    }
    const { adapter, ...state } = checkpoint;
    const files = {
      "state.json": strToU8(JSON.stringify({ ...state, logBytes: this.logBytes })),
      [PEFT_WEIGHTS]: adapter.weights,
      "optimizer.safetensors": adapter.optimizer,
    };
    await writeWhole(
      this.path(CHECKPOINT),
      zipSync(files, { level: 0, mtime: "2000-01-01T12:00" }),
    );
    await this.exportAdapter(checkpoint);
  }

  async readRows(): Promise<MetricsRow[]> {
    const lines = (await readFile(this.path("metrics.jsonl"), "utf8")).trim().split("\n");
    return lines.map((line) => JSON.parse(line));
  }

  private path(...names: string[]): string {
    return join(this.folder, ...names);
  }

  private async rollBack(): Promise<Checkpoint | undefined> {
    const checkpoint = existsSync(this.path(CHECKPOINT)) ? await this.readCheckpoint() : undefined;
    for (const log of LOGS) {
      await appendFile(this.path(log), "");
      if ((await stat(this.path(log))).size < this.logBytes[log]) {
        throw new Error(`${this.path(log)} is shorter than it was at the last checkpoint.`);
      }
    }
    // Step 0 is the only one that can be logged before there is a checkpoint.
    const logged = (await readFile(this.path(LOGS[0]), "utf8")).trim().split("\n").length;
    if (!checkpoint && logged > 1)
      throw new Error(`${this.path(CHECKPOINT)} is missing, so the run cannot go on.`);
    for (const log of LOGS) await truncate(this.path(log), this.logBytes[log]);
    await mkdir(this.path("adapter"), { recursive: true });
    for (const folder of [this.folder, this.path("adapter")]) {
      const leftovers = (await readdir(folder)).filter((name) =>
        /\.(zip|json|safetensors)\.\d+\.partial$/.test(name),
      );
      for (const name of leftovers) await rm(join(folder, name));
    }
    if (checkpoint) await this.exportAdapter(checkpoint);
    return checkpoint;
  }

  private async readCheckpoint(): Promise<Checkpoint> {
    const path = this.path(CHECKPOINT);
    const bytes = await readFile(path);
    try {
      const files = unzipSync(bytes);
      const { logBytes, ...state } = JSON.parse(strFromU8(files["state.json"]));
      const { rank, alpha } = this.record.settings;
      this.logBytes = logBytes;
      return {
        ...state,
        adapter: {
          rank,
          alpha,
          weights: files[PEFT_WEIGHTS],
          optimizer: files["optimizer.safetensors"],
        },
      };
    } catch {
      throw new Error(`${path} is damaged.`);
    }
  }

  private async append(log: keyof LogBytes, rows: object[]): Promise<void> {
    const lines = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    await appendFile(this.path(log), lines, { flush: true });
    this.logBytes[log] += lines.length;
  }

  private async exportAdapter({ adapter }: Checkpoint): Promise<void> {
    await writeWhole(this.path("adapter", PEFT_WEIGHTS), adapter.weights);
    const config = this.path("adapter", PEFT_CONFIG);
    if (!existsSync(config))
      await writeWhole(config, asJson(peftConfig(adapter, this.record.settings.model)));
  }
}
