/** What a program of the user's can ask for. docs/library.md describes it. */
import { isDeepStrictEqual } from "node:util";
import type { Verifier } from "../domains/verifier.ts";
import type { OwnMethod } from "../methods/methods.ts";
import type { Engine } from "../model/engine.ts";
import type { MetricsRow } from "../run/records.ts";
import type { Settings } from "../run/settings.ts";
import { FolderStore, filesIn } from "../store/folder.ts";
import { readRecord } from "../store/run-file.ts";
import { prepare } from "./choices.ts";
import { finishRun, startRun } from "./run-folder.ts";
import { withWorkers } from "./session.ts";

export interface TrainOptions {
  /** The run's folder. One that holds this run goes on with it. */
  out: string;
  /** As on the command line: `domain`, `model`, `data` and `adapter` may be paths. */
  settings?: Partial<Settings>;
  /** It takes each step in place of the preset's method, whose defaults it keeps. */
  method?: OwnMethod;
  log?(line: string): void;
}

/** Trains to the run's end, and gives a row of metrics for each step. */
export async function train({
  out,
  method,
  log = () => {},
  ...given
}: TrainOptions): Promise<MetricsRow[]> {
  const { settings, inputs } = await prepare({ ...given.settings });
  const earlier = FolderStore.holdsRun(out) && (await readRecord(out, filesIn(out)));
  if (
    earlier &&
    !(isDeepStrictEqual(earlier.settings, settings) && earlier.ownMethod === method?.name)
  )
    throw new Error(
      `${out} holds a run with other settings or another method. Choose another folder.`,
    );
  return withWorkers(async (workers) => {
    if (!earlier) await startRun(workers, out, settings, inputs, method?.name);
    return (await finishRun(workers, out, log, { method })).rows;
  });
}

/** Lends the model's engine and the domain's verifier. Their processes end when `use` does. */
export async function withEngine<Result>(
  choices: Partial<Settings>,
  use: (parts: { engine: Engine; verifier: Verifier }) => Promise<Result>,
): Promise<Result> {
  const { settings, inputs } = await prepare({ ...choices });
  if (inputs.start)
    throw new Error("withEngine starts with no adapter. Give it one with engine.restore.");
  return withWorkers(async (workers) => use(await workers.open(settings, inputs.problems)));
}
