import { z } from "zod";

export const whole = (min: number, max: number) => z.int().min(min).max(max);
const rate = z.number().positive().max(1);
const minP = z.number().min(0).lt(1);
const temperature = z.number().min(0.05).max(5);

/** The defaults suit STRETCH on a starter model. docs/methods.md explains each setting. */
export const methodSettings = z.strictObject({
  method: z.enum(["stretch", "gasp", "azr", "real-data", "skill-sp", "r-zero"]).default("stretch"),
  seed: whole(0, Number.MAX_SAFE_INTEGER).default(0),
  steps: whole(0, 1_000_000).default(60),
  tokens: whole(0, Number.MAX_SAFE_INTEGER).default(0),
  problemSource: z.enum(["scaffolder", "easy", "hard", "uniform"]).default("scaffolder"),
  scaffolder: z.enum(["shared", "separate", "frozen", "untrained", "external"]).default("shared"),
  learner: z.enum(["trained", "frozen"]).default("trained"),
  reuseProbes: z.boolean().default(true),
  problems: whole(2, 1024).default(8),
  attempts: whole(2, 128).default(8),
  continuations: whole(0, 64).default(0),
  target: z.number().gt(0).lt(1).default(0.5),
  steering: z.number().min(0).max(1000).default(0.3),
  proposalWeight: z.number().min(0).max(1000).default(0.03),
  binaryReward: z.boolean().default(false),
  repetitionPenalty: z.boolean().default(true),
  proposalTemperature: temperature.default(1),
  probeTemperature: temperature.default(1),
  attemptTemperature: temperature.default(1.5),
  proposalMinP: minP.default(0.008),
  answerMinP: minP.default(0.003),
  maxProposalTokens: whole(1, 4096).default(176),
  maxAnswerTokens: whole(1, 4096).default(208),
  learningRate: rate.default(9e-4),
  schedule: z.enum(["hold", "cosine"]).default("hold"),
  maxGradNorm: z.number().positive().default(1),
  weightDecay: z.number().min(0).max(1).default(0),
  replayEvery: whole(0, 1_000_000).default(1),
  replayBatches: whole(1, 1000).default(3),
  replayBatchSize: whole(1, 1024).default(8),
  replayCapacity: whole(1, 100_000).default(100),
  replayProposals: z.boolean().default(false),
  solverProblems: whole(2, 4096).default(96),
  bufferCapacity: whole(1, 10_000).default(240),
  shownProblems: whole(1, 16).default(6),
  realData: z.boolean().default(false),
  singleStep: z.boolean().default(false),
  liftSeesGoalpost: z.boolean().default(false),
  maxSimilarity: z.number().min(0).max(1).default(0.995),
  exploration: z.number().min(0).max(1).default(0.5),
  evolveSkills: z.boolean().default(true),
  controller: z.enum(["code", "external"]).default("code"),
  inducedSkills: whole(0, 100).default(2),
  uniformRouting: z.boolean().default(false),
  vote: z.boolean().default(false),
  phaseSteps: whole(1, 1_000_000).default(5),
  beta: z.number().min(0).max(100).default(0),
  warmupSteps: whole(0, 100_000).default(0),
  warmupLearner: z.boolean().default(false),
  warmupProblems: whole(1, 512).default(3),
  warmupLearningRate: rate.default(1e-3),
});

export type MethodSettings = z.infer<typeof methodSettings>;

/** Methods of a family share one update, in the file of its name. */
export const FAMILIES = {
  stretch: "stretch",
  gasp: "relative",
  azr: "relative",
  "real-data": "relative",
  "skill-sp": "two-roles",
  "r-zero": "two-roles",
} as const satisfies Record<MethodSettings["method"], string>;

export type Family = (typeof FAMILIES)[MethodSettings["method"]];

export const isRelative = (method: MethodSettings["method"]): boolean =>
  FAMILIES[method] === "relative";

export const usesSkills = ({ method, exploration }: MethodSettings): boolean =>
  method === "skill-sp" && exploration < 1;

/** Whether the warm-up reaches it. */
export const teachesScaffolder = ({ scaffolder }: MethodSettings): boolean =>
  scaffolder !== "untrained" && scaffolder !== "external";
