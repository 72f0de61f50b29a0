import type { ProblemSet } from "../domains/sets/problem-set.ts";
import type { Skill } from "../domains/skill.ts";
import type { Tuning } from "../gpu/tuning.ts";
import type { Goalposts, Group, MethodState, Metrics } from "../methods/method.ts";
import type { AdapterSnapshot, EngineInfo } from "../model/engine.ts";
import type { SavedAdapter } from "../model/peft.ts";
import type { Progress } from "./progress.ts";
import type { Settings } from "./settings.ts";

/** The version of all that a run stores. docs/formats.md describes it. */
export const RUN_FORMAT = 1;

/** The name of the Learner's adapter. */
export const POLICY = "policy";

/** Fixed when a run starts. */
export interface RunRecord extends EngineInfo {
  format: number;
  versions: { stretchlab: string };
  createdAt: string;
  settings: Settings;
  /** The most GPU memory that it can take. */
  gpuBytes: number;
  tuning: Tuning;
  /** Up to this step, it is another run's. */
  forkedAt?: number;
  /** The name of the user's method, which takes the place of `settings.method`. */
  ownMethod?: string;
}

/** What the user gave a run to begin with. It keeps them, so that it goes on anywhere. */
export interface RunInputs {
  problems?: ProblemSet;
  start?: SavedAdapter;
  goalposts?: Goalposts;
  skills?: Skill[];
}

export interface MetricsRow extends Metrics {
  step: number;
  /** Sampled so far in self-play, probes included and evaluation not. */
  tokens: number;
}

export const isEvaluated = (row: MetricsRow): boolean => "eval/accuracy" in row;

export interface StepRecord {
  row: MetricsRow;
  groups: Group[];
}

/** All that is needed to go on exactly as an unbroken run would. */
export interface Checkpoint extends MethodState {
  progress: Progress;
  /** By name. `POLICY` is the one that a run exports. */
  adapters: Record<string, Required<AdapterSnapshot>>;
}

export interface WholeRun {
  record: RunRecord;
  inputs: RunInputs;
  checkpoint?: Checkpoint;
  /** From step 0. */
  steps: StepRecord[];
}

/** One run's place in IndexedDB or on disk. */
export interface RunStore {
  /** Stores the checkpoint and the step that led to it, both or neither. */
  commit(checkpoint: Checkpoint, step?: StepRecord): Promise<void>;
}

export function checkFormat({ format }: { format?: unknown }): void {
  if (typeof format !== "number") throw new Error("This is not a Stretchlab run.");
  if (format > RUN_FORMAT) {
    throw new Error(
      `This run has format ${format}, from a newer Stretchlab; this one reads up to ${RUN_FORMAT}.`,
    );
  }
}
