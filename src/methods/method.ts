import type { Verdict } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { OptimizerSettings, Sequence } from "../model/engine.ts";
import type { ReplayEntry, Role } from "../rl/replay.ts";
import { mean } from "../rl/statistics.ts";
import type { Policy } from "./policy.ts";

export type Phase = "warm-up" | "propose" | "probe" | "attempt" | "update" | "replay" | "evaluate";

export type Metrics = Record<string, number>;

export interface Attempt extends Verdict {
  text: string;
  /** Absent where the attempt is not trained on. */
  advantage?: number;
}

export interface Proposal {
  text: string;
  tokens: number;
  valid: boolean;
  reward: number;
  /** Absent where the Scaffolder is not trained. */
  advantage?: number;
  /** Extra weight on its end token: below zero asks for longer problems. */
  endWeight?: number;
  /** Why it is not valid. */
  reason?: string;
  guessable?: boolean;
  level?: number;
  passRate?: number;
}

export interface ProposalGroup {
  kind: "proposals";
  prompt: string;
  proposals: Proposal[];
}

export interface AttemptGroup {
  /** Probes measure a proposal, attempts are trained on, and evaluation is on held-out problems. */
  kind: "probes" | "attempts" | "evaluation";
  prompt: string;
  /** The part of the prompt that the Scaffolder or the generator wrote. */
  proposal: string;
  level: number;
  solution: string;
  attempts: Attempt[];
}

/** All that was sampled for one prompt. */
export type Group = ProposalGroup | AttemptGroup;

export type MethodEvent =
  | { type: "phase"; phase: Phase }
  | { type: "groups"; groups: Group[] }
  | { type: "metrics"; metrics: Metrics };

/** Work that reports as it goes. Whoever stops pulling from it pauses it. */
export type Activity<Result = void> = AsyncGenerator<MethodEvent, Result>;

/** What a method keeps between steps, beside the adapter. It goes into every checkpoint. */
export interface MethodState {
  replay: ReplayEntry[];
}

/** The same policy twice where the roles share an adapter. */
export type Players = Record<Role, Policy>;

export interface StepContext<Settings> {
  /** From 1. */
  step: number;
  /** As far as it is known now. */
  lastStep: number;
  settings: Settings;
  players: Players;
  verifier: Verifier;
  state: MethodState;
}

export const prefixed = (prefix: string, metrics: Metrics): Metrics =>
  Object.fromEntries(Object.entries(metrics).map(([name, value]) => [`${prefix}/${name}`, value]));

/** One cross-entropy update of each adapter, on the examples of its roles. Returns the loss. */
export async function study(
  players: Players,
  examples: (Sequence & { role: Role })[],
  optimizer: OptimizerSettings,
): Promise<number> {
  const losses: number[] = [];
  for (const policy of new Set(examples.map(({ role }) => players[role]))) {
    losses.push(
      await policy.imitate(
        examples.filter(({ role }) => players[role] === policy),
        optimizer,
      ),
    );
  }
  return mean(losses);
}
