import { join } from "node:path";
import { resolveSettings } from "../run/settings.ts";
import type { Workers } from "../run/workers.ts";
import { FolderStore } from "../store/folder.ts";
import { resolveModel } from "./model-files.ts";
import { describeOutcome, finishRun, startRun } from "./run-folder.ts";
import { withWorkers } from "./session.ts";

export interface TrainOptions extends Record<string, unknown> {
  out?: string;
  resume?: string;
  set?: Record<string, unknown>;
}

async function finish(workers: Workers, folder: string): Promise<void> {
  const { rows } = await finishRun(workers, folder, console.error);
  console.log(describeOutcome(rows));
  console.log(`The adapter is in ${join(folder, "adapter")}.`);
}

export async function train({ out, resume, set, ...flags }: TrainOptions): Promise<void> {
  const choices = { ...set, ...flags };
  if (resume !== undefined) {
    if (out !== undefined || Object.keys(choices).length) {
      throw new Error("--resume takes no other option: a run's settings are fixed at its start.");
    }
    return withWorkers((workers) => finish(workers, resume));
  }
  if (!out) throw new Error("train needs --out DIR for a new run, or --resume DIR.");
  const settings = resolveSettings(choices);
  settings.model = resolveModel(settings.model);
  await FolderStore.refuseIfUsed(out);
  return withWorkers(async (workers) => {
    await startRun(workers, out, settings);
    await finish(workers, out);
  });
}
