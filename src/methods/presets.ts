import type { MethodSettings } from "./settings.ts";

/** An ablation or a control is a few settings of the one loop. */
export const PRESETS = {
  stretch: {},
  "stretch/no-replay": { replayEvery: 0 },
  "stretch/frozen-scaffolder": { trainScaffolder: false },
  "fixed/easy": { problemSource: "easy" },
  "fixed/hard": { problemSource: "hard" },
  "fixed/uniform": { problemSource: "uniform" },
} satisfies Record<string, Partial<MethodSettings>>;

export type Preset = keyof typeof PRESETS;
