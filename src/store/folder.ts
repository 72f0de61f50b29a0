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
  POLICY,
  type RunRecord,
  type RunStore,
  type StepRecord,
} from "../run/records.ts";
import { asJson, writeWhole } from "./files.ts";
import { lockFolder } from "./lock.ts";

const RECORD = "run.json";
const CHECKPOINT = "checkpoint.zip";
const OPTIMIZER = "optimizer.safetensors";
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

  static holdsRun(folder: string): boolean {
    return existsSync(join(folder, RECORD));
  }

  static async refuseIfUsed(folder: string): Promise<void> {
    if (FolderStore.holdsRun(folder)) {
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
    const { adapters, ...state } = checkpoint;
    const files: Record<string, Uint8Array> = {
      "state.json": strToU8(
        JSON.stringify({ ...state, adapters: Object.keys(adapters), logBytes: this.logBytes }),
      ),
    };
    for (const [name, { weights, optimizer }] of Object.entries(adapters)) {
      files[`${name}/${PEFT_WEIGHTS}`] = weights;
      files[`${name}/${OPTIMIZER}`] = optimizer;
    }
    await writeWhole(
      this.path(CHECKPOINT),
      zipSync(files, { level: 0, mtime: "2000-01-01T12:00" }),
    );
    await this.exportAdapter(checkpoint);
  }

  async readRows(): Promise<MetricsRow[]> {
    const lines = (await readFile(this.path("metrics.jsonl"), "utf8")).split("\n").slice(0, -1);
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
      const adapters = state.adapters.map((name: string) => [
        name,
        {
          rank,
          alpha,
          weights: files[`${name}/${PEFT_WEIGHTS}`],
          optimizer: files[`${name}/${OPTIMIZER}`],
        },
      ]);
      return { ...state, adapters: Object.fromEntries(adapters) };
    } catch {
      throw new Error(`${path} is damaged.`);
    }
  }

  private async append(log: keyof LogBytes, rows: object[]): Promise<void> {
    const lines = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    await appendFile(this.path(log), lines, { flush: true });
    this.logBytes[log] += lines.length;
  }

  private async exportAdapter({ adapters }: Checkpoint): Promise<void> {
    const adapter = adapters[POLICY];
    await writeWhole(this.path("adapter", PEFT_WEIGHTS), adapter.weights);
    const config = this.path("adapter", PEFT_CONFIG);
    if (!existsSync(config))
      await writeWhole(config, asJson(peftConfig(adapter, this.record.settings.model)));
  }
}
