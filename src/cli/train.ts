import { join } from "node:path";
import { Coordinator, type RunEvent } from "../run/coordinator.ts";
import { describeRun } from "../run/describe.ts";
import { formatDuration, megabytes, percent } from "../run/format.ts";
import { Pace } from "../run/pace.ts";
import { resolveSettings, type Settings } from "../run/settings.ts";
import type { Workers } from "../run/workers.ts";
import { FolderStore } from "../store/folder.ts";
import { resolveModel } from "./model-files.ts";
import { announce, withWorkers } from "./session.ts";

export interface TrainOptions extends Record<string, unknown> {
  out?: string;
  resume?: string;
  set?: Record<string, unknown>;
}

function progressLine(
  { progress, step }: Extract<RunEvent, { type: "committed" }>,
  settings: Settings,
): string {
  const { warmupLosses, rawAccuracy = 0 } = progress;
  if (!step) {
    const before = warmupLosses.length === 1 ? `  held-out before ${percent(rawAccuracy)}` : "";
    return `warm-up ${warmupLosses.length}/${settings.warmupSteps}  loss ${warmupLosses.at(-1)?.toFixed(3)}${before}`;
  }
  const { row } = step;
  const shown = {
    valid: "scaffolder/valid",
    "pass rate": "scaffolder/pass_rate",
    "held-out": "eval/accuracy",
  };
  return [
    `step ${row.step}/${settings.steps}`,
    ...Object.entries(shown).flatMap(([label, name]) =>
      name in row ? `${label} ${percent(row[name])}` : [],
    ),
    ...(row.updated === 0 ? ["no signal for the Learner"] : []),
  ].join("  ");
}

async function finish(workers: Workers, folder: string): Promise<void> {
  const { store, checkpoint } = await FolderStore.open(folder);
  try {
    const { settings, device } = store.record;
    const coordinator = await Coordinator.open(workers, store.record, store, checkpoint);
    announce(coordinator.info);
    console.error(`The run takes up to ${megabytes(store.record.gpuBytes)} of GPU memory.`);
    if (coordinator.info.device.name !== device.name) {
      console.error(`The run began on ${device.name}, so its rounding will differ from here on.`);
    }
    const pace = new Pace(settings);
    for await (const event of coordinator.events()) {
      if (event.type !== "committed") continue;
      const left = pace.lap(event.progress);
      console.error(progressLine(event, settings) + (left ? `  ${formatDuration(left)} left` : ""));
    }
    const rows = await store.readRows();
    const [first, last] = [rows[0], rows[settings.steps]].map((row) => row["eval/accuracy"]);
    console.log(
      `Held-out accuracy went from ${percent(first)} to ${percent(last)} in ${settings.steps} steps.`,
    );
    console.log(`The adapter is in ${join(folder, "adapter")}.`);
  } finally {
    store.close();
  }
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
    await FolderStore.create(out, await describeRun(workers, settings));
    await finish(workers, out);
  });
}
