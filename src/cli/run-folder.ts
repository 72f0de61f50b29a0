import { BARGAIN_NAMES } from "../domains/bargain/measures.ts";
import type { OwnMethod } from "../methods/methods.ts";
import { Coordinator } from "../run/coordinator.ts";
import { describeRun } from "../run/describe.ts";
import { formatBytes, formatDuration, percent } from "../run/format.ts";
import { placeInSearch, solvedGoalposts } from "../run/goalposts.ts";
import { diagnose, whyNoSignal } from "../run/health.ts";
import { Pace } from "../run/pace.ts";
import { isFinished, lastStep, type Progress, searchLength } from "../run/progress.ts";
import type { MetricsRow, RunInputs } from "../run/records.ts";
import type { Settings } from "../run/settings.ts";
import type { Workers } from "../run/workers.ts";
import { FolderStore } from "../store/folder.ts";
import { relocate, type Whereabouts } from "./choices.ts";
import { describeEngine, describeTrouble } from "./session.ts";

function progressLine(progress: Progress, row: MetricsRow | undefined, settings: Settings): string {
  const { warmupLosses, rawAccuracy } = progress;
  if (!row && progress.searched) {
    const { filter } = placeInSearch(progress.searched - 1, settings);
    return `search for goalposts ${progress.searched}/${searchLength(settings)}  filter ${filter} of 3`;
  }
  if (!row) {
    const before =
      warmupLosses.length === 1 && rawAccuracy !== undefined
        ? `  held-out before ${percent(rawAccuracy)}`
        : "";
    return `warm-up ${warmupLosses.length}/${settings.warmupSteps}  loss ${warmupLosses.at(-1)?.toFixed(3)}${before}`;
  }
  const shown = {
    valid: "scaffolder/valid",
    "pass rate": "scaffolder/pass_rate",
    kept: "scaffolder/kept",
    "labels right": "labels/accuracy",
    "held-out": "eval/accuracy",
    "pass@1": "eval/pass@1",
    [`pass@${settings.evalSamples}`]: `eval/pass@${settings.evalSamples}`,
  };
  return [
    `step ${row.step}/${lastStep(progress, settings)}`,
    ...Object.entries(shown).flatMap(([label, name]) =>
      name in row ? `${label} ${percent(row[name])}` : [],
    ),
    ...("goalposts/count" in row
      ? [`goalposts ${row["goalposts/solved"]} of ${row["goalposts/count"]}`]
      : []),
    ...("skills/count" in row ? [`skills ${row["skills/count"]}`] : []),
    ...(whyNoSignal(row) ? ["no signal for the Learner"] : []),
  ].join("  ");
}

export async function startRun(
  workers: Workers,
  folder: string,
  settings: Settings,
  inputs: RunInputs,
  ownMethod?: string,
) {
  const record = { ...(await describeRun(workers, settings, inputs)), ownMethod };
  await FolderStore.create(folder, { record, inputs, steps: [] });
}

/** Nothing, if the run in the folder has steps to go. It needs no GPU. */
export async function readFinished(folder: string) {
  const { store, checkpoint } = await FolderStore.open(folder);
  const [record, rows] = [store.record, await store.readRows().finally(store.close)];
  return checkpoint && isFinished(checkpoint.progress, record.settings)
    ? { record, rows }
    : undefined;
}

/** Takes the run in the folder to its end. A finished one starts no worker. */
export async function finishRun(
  workers: Workers,
  folder: string,
  log: (line: string) => void,
  { method, ...whereabouts }: Whereabouts & { method?: OwnMethod } = {},
) {
  const { store, checkpoint } = await FolderStore.open(folder);
  try {
    const { record } = store;
    const { settings } = record;
    const rows = await store.readRows();
    if (checkpoint && isFinished(checkpoint.progress, settings)) return { record, rows };
    await relocate(settings, whereabouts);
    const coordinator = await Coordinator.open(
      workers,
      record,
      store,
      checkpoint,
      store.inputs,
      method,
    );
    if (whereabouts.model !== undefined) await store.saveRecord();
    log(describeEngine(coordinator.info));
    log(`The run takes up to ${formatBytes(record.gpuBytes)} of GPU memory.`);
    if (coordinator.info.device.name !== record.device.name) {
      log(`The run began on ${record.device.name}, so its rounding will differ from here on.`);
    }
    const pace = new Pace(settings);
    const warned = new Set<string>();
    for await (const event of coordinator.events()) {
      if (event.type !== "committed") continue;
      const { progress, step } = event;
      const left = pace.lap(progress);
      log(
        progressLine(progress, step?.row, settings) +
          (left ? `  ${formatDuration(left)} left` : ""),
      );
      if (step) rows.push(step.row);
      for (const trouble of diagnose(rows, settings)) {
        if (!warned.has(trouble.title)) log(describeTrouble(trouble));
        warned.add(trouble.title);
      }
    }
    return { record, rows };
  } finally {
    store.close();
  }
}

export function describeOutcome(rows: MetricsRow[]): string {
  const last = rows[rows.length - 1];
  const [from, to] = [rows[0], last].map((row) => percent(row["eval/accuracy"]));
  const count = last["goalposts/count"];
  const solved =
    count === undefined ? "" : ` It solved ${solvedGoalposts(rows).size} of ${count} goalposts.`;
  const bargains = Object.entries(BARGAIN_NAMES)
    .filter(([name]) => `eval/unseen/${name}` in last)
    .map(
      ([name, label]) =>
        `${label} ${[rows[0], last].map((row) => row[`eval/unseen/${name}`]?.toFixed(2) ?? "none").join(" to ")}`,
    );
  const unseen = bargains.length ? ` Against held-out personas: ${bargains.join(", ")}.` : "";
  return `Held-out accuracy went from ${from} to ${to} in ${last.step} steps.${solved}${unseen}`;
}
