import type { MethodSettings } from "./settings.ts";

/** An ablation or a control is a few settings of its method's loop. */
export const PRESETS = {
  stretch: {},
  "stretch/paper": {
    reuseProbes: false,
    steering: 0,
    proposalWeight: 1,
    repetitionPenalty: false,
    replayProposals: true,
    replayEvery: 2,
    replayBatchSize: 16,
    schedule: "cosine",
  },
  "stretch/no-replay": { replayEvery: 0 },
  "stretch/separate-loras": { scaffolder: "separate" },
  "stretch/frozen-scaffolder": { scaffolder: "frozen", warmupSteps: 100 },
  "stretch/untrained-scaffolder": { scaffolder: "untrained" },
  "stretch/external-scaffolder": { scaffolder: "external" },
  "stretch/binary-reward": { binaryReward: true },
  "stretch/target-0.2": { target: 0.2 },
  "stretch/target-0.8": { target: 0.8 },
  "fixed/easy": { problemSource: "easy" },
  "fixed/hard": { problemSource: "hard" },
  "fixed/uniform": { problemSource: "uniform" },
  gasp: { method: "gasp" },
  "gasp/real-data": { method: "gasp", realData: true },
  "gasp/lift-sees-goalpost": { method: "gasp", liftSeesGoalpost: true },
  "gasp/single-step": { method: "gasp", singleStep: true },
  azr: { method: "azr" },
  "real-data": { method: "real-data" },
  "skill-sp": { method: "skill-sp" },
  "skill-sp/unguided": { method: "skill-sp", exploration: 1 },
  "skill-sp/frozen-library": { method: "skill-sp", evolveSkills: false },
  "skill-sp/uniform-routing": { method: "skill-sp", uniformRouting: true },
  "skill-sp/frozen-proposer": { method: "skill-sp", scaffolder: "frozen" },
  "skill-sp/skills-only": { method: "skill-sp", exploration: 0 },
  "skill-sp/no-replay": { method: "skill-sp", replayEvery: 0 },
  "skill-sp/vote": { method: "skill-sp", vote: true },
  "r-zero": { method: "r-zero" },
} satisfies Record<string, Partial<MethodSettings>>;

export type Preset = keyof typeof PRESETS;
