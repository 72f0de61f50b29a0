import { z } from "zod";
import {
  DATA_USES,
  DOMAIN_NAMES,
  FILE_TASKS,
  FORMAT_NAMES,
  isBuiltIn,
  MODULE_ID,
} from "../domains/names.ts";
import { PRESETS, type Preset } from "../methods/presets.ts";
import { isRelative, methodSettings, whole } from "../methods/settings.ts";
import { DEFAULT_PRETRAINED, defaultPrecision } from "../model/catalog.ts";
import { MAX_SEQUENCES } from "../model/engine.ts";
import { LEXICAL, STARTER } from "../model/location.ts";
import { type SavedAdapter, starterPath } from "../model/peft.ts";
import { conflictIn } from "./conflicts.ts";
import { EXTERNAL_EVALUATION, homeOf, LEXICAL_SIMILARITY, tunedDefaults } from "./defaults.ts";
import { hasStarterGoalposts } from "./real-set.ts";

/** The starter model's training set leaves out this many problems of each split. */
export const MAX_HELD_OUT = 6000;

export const GOALPOST_SOURCES = ["none", "starter", "search"] as const;

export const settingsSchema = z.strictObject({
  preset: z.enum(Object.keys(PRESETS) as Preset[]).default("stretch"),
  domain: z
    .string()
    .refine(
      (domain) => isBuiltIn(domain) || MODULE_ID.test(domain),
      `Use ${DOMAIN_NAMES.join(", ")}, or a JavaScript module of your own`,
    )
    .default("optimize"),
  domainSeconds: z.number().positive().max(3600).default(10),
  model: z.string().min(1).default(STARTER),
  weights: z.enum(["f32", "q8", "q4"]).default("q8"),
  /** The user's files, if any, by name. The run keeps their contents. */
  data: z.string().default(""),
  dataUse: z.enum(DATA_USES).default("held-out"),
  dataFormat: z.enum(["auto", ...FORMAT_NAMES]).default("auto"),
  dataTask: z.enum(["auto", ...FILE_TASKS]).default("auto"),
  adapter: z.string().default(""),
  /** If it is given, it overrides `goalposts`. */
  goalpostFile: z.string().default(""),
  /** Empty for the domain's own. */
  skills: z.string().default(""),
  goalposts: z.enum(GOALPOST_SOURCES).default("none"),
  goalpostSamples: whole(1, MAX_SEQUENCES).default(100),
  goalpostSeeds: whole(1, 100).default(3),
  goalpostSteps: whole(1, 100_000).default(60),
  realProblems: whole(1, 100_000).default(601),
  embedder: z.string().min(1).default("Xenova/all-MiniLM-L6-v2"),
  seller: z.enum(["rules", "external"]).default("rules"),
  judge: z.enum(["rules", "external"]).default("rules"),
  freeText: z.boolean().default(false),
  /** Where an endpoint is, and its key, are no settings: see `ChatEndpoint`. */
  provider: z.enum(["endpoint", "web-llm"]).default("endpoint"),
  externalModel: z.string().max(200).default(""),
  workspaceMiB: whole(16, 65_536).default(896),
  rank: whole(4, 256).multipleOf(4).default(16),
  alpha: z.number().positive().default(32),
  ...methodSettings.shape,
  evalEvery: whole(1, 1_000_000).default(10),
  evalProblems: whole(1, MAX_HELD_OUT).default(400),
  evalSamples: whole(0, MAX_SEQUENCES).default(0),
  evalSplit: z.enum(["test", "tune"]).default("test"),
});

export type Settings = z.infer<typeof settingsSchema>;

export function parseSettings(values: Record<string, unknown>): Settings {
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

type Choices = Record<string, unknown>;

/** The settings that a starting adapter decides, or for `model` and `domain`, suggests. */
export function choicesWith(choices: Choices, start?: SavedAdapter): Choices {
  const domain = DOMAIN_NAMES.find((name) => starterPath(name) === start?.base);
  return {
    ...(start?.base && (domain ? { model: STARTER, domain } : { model: start.base })),
    ...(start && { rank: start.rank, alpha: start.alpha }),
    ...choices,
  };
}

/** What is left to the defaults depends on the domain, the model, the data and the preset. */
export function defaultsFor(choices: Choices): Settings {
  const { data, freeText, dataUse = freeText ? "contexts" : "held-out" } = choices;
  const { preset } = parseSettings({ preset: choices.preset });
  const { method } = parseSettings({
    ...PRESETS[preset],
    ...("method" in choices && { method: choices.method }),
  });
  const domain = String(choices.domain ?? homeOf(method));
  const model = String(choices.model ?? (isBuiltIn(domain) ? STARTER : DEFAULT_PRETRAINED));
  const holdsOutFile = Boolean(data) && dataUse === "held-out";
  const isReal = Boolean(data) && (dataUse !== "contexts" || Boolean(freeText));
  const tuned = tunedDefaults({ method, domain, pretrained: model !== STARTER });
  const takesStarters = model === STARTER && dataUse !== "real-set" && hasStarterGoalposts(domain);
  return parseSettings({
    ...tuned,
    ...(isBuiltIn(domain) && { domain }),
    ...(model !== STARTER && { model, weights: defaultPrecision(model) }),
    ...(holdsOutFile && { evalProblems: MAX_HELD_OUT }),
    // Real problems have longer answers than the generator's, and real listings do not.
    ...(isReal && model !== STARTER && domain !== "bargain" && { maxAnswerTokens: 1024 }),
    ...(Boolean(freeText) && { dataUse: "contexts" }),
    ...([choices.seller, choices.judge].includes("external") && EXTERNAL_EVALUATION),
    // GASP's baselines are measured on its goalposts, where those cost no search.
    ...(isRelative(method) && {
      goalposts: takesStarters ? "starter" : method === "gasp" ? "search" : "none",
    }),
    ...(choices.embedder === LEXICAL && { maxSimilarity: LEXICAL_SIMILARITY }),
    ...PRESETS[preset],
    // Every preset gets the same warm-up, or a control would start behind.
    ...(Boolean(tuned.warmupSteps) && { warmupSteps: tuned.warmupSteps }),
    preset,
  });
}

export function resolveSettings(choices: Choices): Settings {
  const settings = parseSettings({ ...defaultsFor(choices), ...choices });
  const conflict = conflictIn(settings);
  if (conflict) throw new Error(conflict);
  return settings;
}

/** Those that other defaults depend on, in the order in which they do. */
const DECIDING = "preset method domain model data freeText dataUse seller judge embedder".split(
  " ",
);

/** The fewest choices that give these settings. */
export function changedSettings(settings: Choices): Choices {
  const changed: Choices = {};
  let defaults: Choices = defaultsFor({});
  for (const name of new Set([...DECIDING, ...Object.keys(settings)])) {
    if (settings[name] === defaults[name]) continue;
    changed[name] = settings[name];
    if (DECIDING.includes(name)) defaults = defaultsFor(changed);
  }
  return changed;
}

/** A number or a truth value where the text is one, else the text. The settings check the rest. */
export function readValue(text: string): unknown {
  if (text === "true" || text === "false") return text === "true";
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}
