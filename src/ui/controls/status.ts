import type { Phase } from "../../methods/method.ts";
import { percent } from "../../run/format.ts";
import {
  isFinished,
  isSearching,
  isWarmingUp,
  lastStep,
  searchLength,
} from "../../run/progress.ts";
import type { Session } from "../state/session.ts";

const PHASES: Record<Phase, string> = {
  "warm-up": "studying examples",
  search: "training a baseline, to see what stays unsolved",
  propose: "the Scaffolder writes problems",
  probe: "the Learner probes them",
  attempt: "the Learner attempts problems",
  update: "the LoRA is updated",
  replay: "golden replay",
  evaluate: "measuring held-out accuracy",
};

export function statusOf({
  run,
  draft,
  progress,
  loading,
  busy,
  goal,
  phase,
  task,
}: Session): string {
  if (loading.value) return `${loading.value.activity}: ${percent(loading.value.share, 0)}`;
  if (task.value) return `${task.value}…`;
  if (!run.value && busy.value) return "Starting…";
  if (draft.parent.value)
    return `A fork of run ${draft.parent.value.id}. Train goes on from its step ${progress.value.step - 1}.`;
  if (!run.value) return "";
  const { settings } = run.value.record;
  const steps = lastStep(progress.value, settings);
  if (isFinished(progress.value, settings))
    return `Finished ${steps} step${steps === 1 ? "" : "s"}.`;
  const [stage, done, total] = isWarmingUp(progress.value, settings)
    ? ["Warm-up", progress.value.warmupLosses.length, settings.warmupSteps]
    : isSearching(progress.value, settings)
      ? ["Search step", progress.value.searched ?? 0, searchLength(settings)]
      : ["Step", progress.value.step - 1, steps];
  if (!busy.value) return `Paused after ${stage.toLowerCase()} ${Math.max(done, 0)} of ${total}.`;
  if (goal.value === "pause") return "Pausing…";
  if (!phase.value) return "Starting…";
  const loss = phase.value === "warm-up" && progress.value.warmupLosses.at(-1);
  return `${stage} ${done + 1} of ${total}: ${PHASES[phase.value]}${loss ? `, loss ${loss.toFixed(2)}` : ""}`;
}
