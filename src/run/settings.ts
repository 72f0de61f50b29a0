import { z } from "zod";
import { DOMAIN_NAMES } from "../domains/names.ts";
import { PRESETS, type Preset } from "../methods/presets.ts";
import { methodSettings, whole } from "../methods/settings.ts";
import { STARTER } from "../model/location.ts";

/** The starter model's training set leaves out this many problems of each split. */
export const MAX_HELD_OUT = 6000;

export const settingsSchema = z.strictObject({
  preset: z.enum(Object.keys(PRESETS) as Preset[]).default("stretch"),
  domain: z.enum(DOMAIN_NAMES).default("optimize"),
  model: z.string().min(1).default(STARTER),
  weights: z.enum(["f32", "q8", "q4"]).default("q8"),
  workspaceMiB: whole(16, 65_536).default(896),
  rank: whole(4, 256).multipleOf(4).default(16),
  alpha: z.number().positive().default(32),
  ...methodSettings.shape,
  evalEvery: whole(1, 1_000_000).default(10),
  evalProblems: whole(1, MAX_HELD_OUT).default(400),
  evalSplit: z.enum(["test", "tune"]).default("test"),
});

export type Settings = z.infer<typeof settingsSchema>;

/** For any model but a starter: it has to learn the formats first, and it takes smaller steps. */
const PRETRAINED: Partial<Settings> = {
  steps: 30,
  warmupSteps: 100,
  warmupLearner: true,
  proposalMinP: 0.1,
  learningRate: 1e-4,
  attemptTemperature: 1,
  maxProposalTokens: 192,
  maxAnswerTokens: 256,
  replayBatches: 1,
  evalProblems: 60,
};

function parse(values: Record<string, unknown>): Settings {
  const parsed = settingsSchema.safeParse(values);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(settingsSchema.shape).join(", ");
    throw new Error(`There is no setting "${issue.keys[0]}". The settings are: ${known}.`);
  }
  const name = String(issue.path[0]);
  throw new Error(
    `The setting ${name} cannot be ${JSON.stringify(values[name])}. ${issue.message}.`,
  );
}

/** What is left to the defaults depends on the kind of model, and on the preset. */
export function defaultsFor({
  model = STARTER,
  preset = "stretch",
}: Record<string, unknown>): Settings {
  const chosen = parse({ preset }).preset;
  return parse({ ...(model === STARTER ? {} : PRETRAINED), ...PRESETS[chosen], preset });
}

export function resolveSettings(choices: Record<string, unknown>): Settings {
  const settings = parse({ ...defaultsFor(choices), ...choices });
  if (settings.warmupSteps && settings.scaffolder === "untrained" && !settings.warmupLearner) {
    throw new Error(
      "The warm-up has no role to teach. Set warmupSteps to 0 or warmupLearner to true.",
    );
  }
  return settings;
}

/** A number or a truth value where the text is one, else the text. The settings check the rest. */
export function readValue(text: string): unknown {
  if (text === "true" || text === "false") return text === "true";
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}
