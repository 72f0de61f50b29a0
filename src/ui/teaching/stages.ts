/** The loop of self-play, as the diagram and slow motion tell it. */
import type { AttemptGroup, Group, Phase } from "../../methods/method.ts";
import type { MetricsRow } from "../../run/records.ts";

export const STAGES = {
  propose: {
    actor: "Scaffolder",
    phases: ["propose"],
    story: "The model, as Scaffolder, reads a context and writes problems for it.",
  },
  check: {
    actor: "Verifier",
    phases: ["propose"],
    story:
      "A program, not the model, reads each problem and rejects those that are ill-formed or have no answer.",
  },
  attempt: {
    actor: "Learner",
    phases: ["probe", "attempt"],
    story:
      "The model, now as Learner, samples answers. Chance makes them differ, and nobody shows it the right one.",
  },
  reward: {
    actor: "Verifier",
    phases: ["probe", "attempt"],
    story:
      "The verifier grades each answer. The Scaffolder earns most for a problem that is solved only some of the time.",
  },
  advantage: {
    actor: "Math",
    phases: ["update"],
    story:
      "Each reward is compared with the others. Only differences teach: where all are equal, every advantage is 0.",
  },
  update: {
    actor: "LoRA",
    phases: ["update"],
    story:
      "One gradient step raises the tokens of answers with a positive advantage, and lowers those of the others.",
  },
  replay: {
    actor: "LoRA",
    phases: ["replay"],
    story:
      "Hard-won right answers are kept and studied again, so that a lucky find becomes a habit.",
  },
} satisfies Record<string, { actor: string; phases: Phase[]; story: string }>;

export type Stage = keyof typeof STAGES;

export const STAGE_NAMES = Object.keys(STAGES) as Stage[];

/** Those that the Learner sampled in training, as opposed to evaluation. */
export const practisedIn = (groups: Group[]): AttemptGroup[] =>
  groups.flatMap((group) => (group.kind === "attempts" || group.kind === "probes" ? group : []));

/** What each stage came to in one step. */
export function figuresOf(row: MetricsRow, groups: Group[]): Record<Stage, string> {
  const proposals = groups.flatMap((group) => (group.kind === "proposals" ? group.proposals : []));
  const attempts = practisedIn(groups).flatMap((group) => group.attempts);
  const count = <Item>(items: Item[], holds: (item: Item) => unknown) => items.filter(holds).length;
  return {
    propose: proposals.length ? `${proposals.length} problems` : "none",
    check: proposals.length ? `${count(proposals, ({ valid }) => valid)} valid` : "none",
    attempt: `${attempts.length} answers`,
    reward: `${count(attempts, ({ correct }) => correct)} right`,
    advantage: `${count(attempts, ({ advantage }) => advantage)} teach`,
    update: row.updated && row.grad_norm ? `norm ${row.grad_norm.toPrecision(2)}` : "none",
    replay: "replay/size" in row ? `${row["replay/size"]} in store` : "none",
  };
}
