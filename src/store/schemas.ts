/** What a run's files must hold. They may come from anyone. */
import { z } from "zod";
import { FORMAT_NAMES } from "../domains/names.ts";
import { SKILL_NAME } from "../domains/skill.ts";
import { whole } from "../methods/settings.ts";
import { CHANGES } from "../methods/skills/library.ts";
import { settingsSchema } from "../run/settings.ts";
import { METRICS, ROLLOUTS } from "./layout.ts";

const text = z.string();
const count = z.int().nonnegative();
/** These are written into the kernels' source. */
const extent = whole(1, 256);

const tiles = z
  .array(
    z.object({
      upToRows: count,
      tile: z.object({
        rows: extent,
        quads: extent,
        across: extent,
        down: extent,
        splits: extent,
        staged: z.boolean(),
      }),
    }),
  )
  .min(1);

export const recordSchema = z.object({
  format: count,
  versions: z.object({ stretchlab: text }),
  createdAt: text,
  settings: settingsSchema,
  parameters: count,
  precision: z.enum(["f32", "q8", "q4"]),
  contextLength: count,
  weightsHash: text,
  device: z.object({ name: text, software: z.boolean() }),
  gpuBytes: z.number(),
  forkedAt: count.optional(),
  ownMethod: text.optional(),
  tuning: z.object({
    threads: extent,
    gradient: z.object({ across: extent, splits: extent }),
    wide: tiles,
    narrow: tiles,
    lanes: z.object({ row: extent, vocabulary: extent, keys: extent }),
    headsTogether: z.boolean(),
    half: z.boolean(),
    subgroups: z.boolean(),
  }),
});

export const problemSetSchema = z.object({
  name: text,
  format: z.enum(FORMAT_NAMES),
  hash: text,
  caveat: text.optional(),
  problems: z
    .array(z.object({ question: text, answer: text, checks: z.unknown().optional() }))
    .min(1),
});

const problem = z.object({
  proposal: text,
  prompt: text,
  solution: text,
  key: text,
  level: z.number(),
  traits: z.array(text),
  task: text.optional(),
  format: z.enum(FORMAT_NAMES).optional(),
  data: z.unknown().default(null),
});

export const goalpostsSchema = z.object({
  domain: text,
  source: text,
  left: z.array(count),
  problems: z.array(problem),
});

export const skillSchema = z.object({
  name: text.regex(SKILL_NAME),
  description: text,
  levels: z.tuple([z.int(), z.int()]),
  traits: z.array(text),
  hints: z.array(text),
  examples: z.array(text),
});

const livingSkill = skillSchema.extend({
  counts: z.object({
    attempts: count,
    verified: count,
    consistent: count,
    frontier: count,
    accepted: count,
  }),
  recent: z.array(z.number().nullable()),
  history: z
    .array(z.object({ step: count, attempts: count, change: z.enum(CHANGES), note: text }))
    .min(1),
});

export const stateSchema = z.object({
  progress: z.object({
    step: count,
    tokens: count,
    // JSON writes a loss that is not finite as null.
    warmupLosses: z.array(z.number().catch(Number.NaN)),
    searched: count.optional(),
    rawAccuracy: z.number().optional(),
  }),
  replay: z.array(
    z.object({
      role: z.enum(["scaffolder", "learner"]),
      step: count,
      message: text.optional(),
      text: text.optional(),
      prompt: z.array(count),
      completion: z.array(count),
      heard: z.array(z.object({ at: count, tokens: z.array(count) })).optional(),
    }),
  ),
  buffer: z.array(problem).default([]),
  goalposts: goalpostsSchema.optional(),
  skills: z.array(livingSkill).default([]),
  adapters: z.array(text),
  logBytes: z.object({ [METRICS]: count, [ROLLOUTS]: count }),
});

export const rowSchema = z.object({ step: count, tokens: count }).catchall(z.number());

const number = z.number().optional();

const proposal = z.object({
  text,
  tokens: count,
  valid: z.boolean(),
  reward: z.number(),
  reason: text.optional(),
  ...{ advantage: number, endWeight: number, level: number, passRate: number },
});

/** JSON writes one that is not finite as null. */
const chances = z.array(z.number().catch(0));

const attempt = z.object({
  text,
  correct: z.boolean(),
  reason: text,
  ...{ advantage: number, value: number, turn: number },
  movement: z
    .object({ reward: z.number(), tokens: z.array(text), before: chances, after: chances })
    .optional(),
  outcome: z
    .object({ asking: z.number(), ceiling: z.number(), turns: count, price: number })
    .optional(),
});

export const groupSchema = z.discriminatedUnion("kind", [
  z.object({
    step: count,
    kind: z.literal("proposals"),
    prompt: text,
    skill: text.optional(),
    proposals: z.array(proposal),
  }),
  z.object({
    step: count,
    kind: z.literal("library"),
    skills: z.array(
      z.object({ name: text, weight: z.number(), accepted: count, passRate: number }),
    ),
  }),
  z.object({
    step: count,
    kind: z.literal("chain"),
    goalpost: count,
    prompt: text,
    axis: text,
    lemma: proposal,
    lifts: z.array(proposal),
  }),
  z.object({
    step: count,
    kind: z.literal(["probes", "attempts", "evaluation", "goalpost"]),
    prompt: text,
    proposal: text,
    level: z.number(),
    solution: text,
    attempts: z.array(attempt),
    tally: z.object({ right: count, of: count }).optional(),
  }),
]);
