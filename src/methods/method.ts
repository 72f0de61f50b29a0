import type { Chat } from "../chat/chat.ts";
import type { Problem, Verdict } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { OptimizerSettings, Sequence } from "../model/engine.ts";
import type { ReplayEntry, Role } from "../rl/replay.ts";
import { mean } from "../rl/statistics.ts";
import type { Policy } from "./policy.ts";
import type { LivingSkill, Standing } from "./skills/library.ts";

export type Phase =
  "warm-up" | "search" | "propose" | "probe" | "attempt" | "update" | "replay" | "evaluate";

export type Metrics = Record<string, number>;

export interface Attempt extends Verdict {
  text: string;
  /** Absent where the attempt is not trained on. */
  advantage?: number;
  /** Where only the reply at this `turn` is trained on: the share of its continuations that succeed. */
  value?: number;
  turn?: number;
  /** It went into the replay buffer. */
  kept?: boolean;
  /** For a few of a step's attempts: each token's probability before and after the update. */
  movement?: { reward: number; tokens: string[]; before: number[]; after: number[] };
}

export const rewardOf = ({ value, correct }: Attempt): number => value ?? Number(correct);

export interface Proposal {
  text: string;
  tokens: number;
  valid: boolean;
  reward: number;
  /** Absent where the Scaffolder is not trained. */
  advantage?: number;
  /** Extra weight on its end token: below zero asks for longer problems. */
  endWeight?: number;
  /** Whether it went into the buffer, in a method that has one. */
  kept?: boolean;
  /** Why it is not valid, or was rejected. */
  reason?: string;
  guessable?: boolean;
  level?: number;
  passRate?: number;
}

export interface ProposalGroup {
  kind: "proposals";
  prompt: string;
  /** The name of the skill that they were written for. */
  skill?: string;
  proposals: Proposal[];
}

export interface AttemptGroup {
  /** Probes measure a proposal, and attempts are trained on. The others never are. */
  kind: "probes" | "attempts" | "evaluation" | "goalpost";
  prompt: string;
  /** The part of the prompt that the Scaffolder or the generator wrote. */
  proposal: string;
  level: number;
  solution: string;
  attempts: Attempt[];
  /** Of all the attempts, where only some are listed. */
  tally?: { right: number; of: number };
}

/** GASP's way toward one goalpost, whose text is the `prompt`. */
export interface ChainGroup {
  kind: "chain";
  goalpost: number;
  prompt: string;
  axis: string;
  lemma: Proposal;
  lifts: Proposal[];
}

export interface LibraryGroup {
  kind: "library";
  skills: Standing[];
}

/** All that was sampled for one prompt or along one chain, or the skills after a step. */
export type Group = ProposalGroup | AttemptGroup | ChainGroup | LibraryGroup;

export type MethodEvent =
  | { type: "phase"; phase: Phase }
  | { type: "groups"; groups: Group[] }
  | { type: "metrics"; metrics: Metrics };

/** Work that reports as it goes. Whoever stops pulling from it pauses it. */
export type Activity<Result = void> = AsyncGenerator<MethodEvent, Result>;

/** Problems of a real set that nothing has solved. Nobody trains on them. */
export interface Goalposts {
  domain: string;
  /** The real set's file. Empty for the generator's. */
  source: string;
  /** The size of the real set, and how many were left after each filter so far. */
  left: number[];
  problems: Problem[];
}

/** Comparing texts takes too long for the main thread. */
export interface Similarity {
  /** The cosine between the text and the most alike of the others. */
  closest(text: string, others: string[]): Promise<number>;
  /** Each text's cluster as a share of them all. See `bleuShares`. */
  bleuShares(texts: string[], cut: number): Promise<number[]>;
}

const refuse = () => Promise.reject(new Error("This run has no embedder."));
/** For the methods that compare nothing. */
export const NO_SIMILARITY: Similarity = { closest: refuse, bleuShares: refuse };

/** What a method keeps between steps, beside the adapter. It goes into every checkpoint. */
export interface MethodState {
  replay: ReplayEntry[];
  /** The problems that AZR or GASP has accepted, oldest first. */
  buffer: Problem[];
  goalposts?: Goalposts;
  /** Retired ones too, oldest first. */
  skills: LivingSkill[];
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
  similarity: Similarity;
  chat: Chat;
  /** Without the goalposts. Empty for a method that does not train on it. */
  realSet: Problem[];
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
