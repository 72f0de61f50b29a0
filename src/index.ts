/** The package's entry. These names are public. */
export { type TrainOptions, train, withEngine } from "./cli/library.ts";
export type {
  Axis,
  Context,
  Difficulty,
  Domain,
  Problem,
  Validation,
  Verdict,
} from "./domains/domain.ts";
export type { Verifier } from "./domains/verifier.ts";
export { updateLearner } from "./methods/learner.ts";
export type { Activity, Attempt, Group, MethodEvent, Metrics } from "./methods/method.ts";
export { type OwnMethod, STEPS } from "./methods/methods.ts";
export { Policy, type Rollout } from "./methods/policy.ts";
export { PRESETS } from "./methods/presets.ts";
export { propose } from "./methods/propose.ts";
export { keepAnswer, replay } from "./methods/replay.ts";
export { attempt, type Solved, solve } from "./methods/solve.ts";
export { answering, optimizerFor, proposing, type Step, seedFor } from "./methods/step.ts";
export type { Engine } from "./model/engine.ts";
export { Random } from "./rl/random.ts";
export type { MetricsRow } from "./run/records.ts";
export type { Settings } from "./run/settings.ts";
