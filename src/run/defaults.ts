/** Where the defaults differ from those for STRETCH on the optimize starter. */
import { type DomainName, isBuiltIn } from "../domains/names.ts";
import { FAMILIES, type Family, isRelative } from "../methods/settings.ts";
import type { Settings } from "./settings.ts";

type Some = Partial<Settings>;

export const LEXICAL_SIMILARITY = 0.98;

/**
 * For any model but a starter. It has to learn the formats first. Replay's gradient is large in it,
 * so the Scaffolder's terms must be larger to count.
 */
const PRETRAINED: Some = {
  steps: 50,
  warmupSteps: 140,
  warmupLearner: true,
  steering: 1.5,
  proposalWeight: 0.2,
  proposalMinP: 0.02,
  learningRate: 5e-4,
  attemptTemperature: 1.3,
  maxProposalTokens: 192,
  maxAnswerTokens: 256,
  replayBatches: 1,
  evalProblems: 200,
};

/** Where answers are long or the model is large, the search and pass@k must be smaller. */
const FRUGAL: Some = {
  evalSamples: 5,
  realProblems: 24,
  goalpostSamples: 20,
  goalpostSeeds: 1,
  goalpostSteps: 10,
};

/** `home` is the domain of its paper. */
const BY_FAMILY: Record<Family, { home: DomainName; always?: Some; pretrained?: Some }> = {
  stretch: { home: "optimize" },
  relative: {
    home: "code",
    always: {
      problems: 24,
      attemptTemperature: 1,
      proposalWeight: 0.1,
      learningRate: 2e-3,
      evalEvery: 30,
      evalSamples: 20,
    },
    pretrained: { ...FRUGAL, problems: 12, solverProblems: 18, learningRate: 3e-4 },
  },
  "two-roles": {
    home: "tools",
    always: {
      scaffolder: "separate",
      steps: 30,
      problems: 48,
      attempts: 10,
      solverProblems: 32,
      shownProblems: 1,
      attemptTemperature: 1,
      beta: 0.01,
      learningRate: 1e-3,
    },
    pretrained: { problems: 16, solverProblems: 8, learningRate: 3e-4 },
  },
};

export const homeOf = (method: Settings["method"]): DomainName => BY_FAMILY[FAMILIES[method]].home;

/** For a starter model that has never seen the method's prompts. */
const UNTAUGHT: Record<"briefs" | "skills", Some> = {
  // Shown several problems, it writes about their items and not its context's.
  briefs: { ...FRUGAL, warmupSteps: 200, shownProblems: 1, solverProblems: 48, learningRate: 9e-4 },
  skills: { warmupSteps: 100 },
};

/** A proposal's end says little of its level in some domains, so there is nothing to steer. */
const UNSTEERED: Some = { steering: 0, proposalWeight: 0.3 };

/** Each held-out dialogue costs an external model several requests. */
export const EXTERNAL_EVALUATION: Some = { evalProblems: 56 };

interface DomainDefaults {
  always?: Some;
  starter?: Some;
  pretrained?: Some;
  /** The prompts that its starter model was taught, beside the plain one. */
  taught?: ("briefs" | "skills")[];
  /** With its starter model. */
  byMethod?: Partial<Record<Settings["method"], Some>>;
}

const LONG_PROPOSALS: Some = { maxProposalTokens: 320 };

const BY_DOMAIN: Record<DomainName, DomainDefaults> = {
  optimize: {
    // Its answers are long, so the families' own sizes would leave few updates in STRETCH's tokens.
    byMethod: {
      azr: { problems: 4, attempts: 4, attemptTemperature: 1.5, learningRate: 2e-3 },
      "r-zero": { learningRate: 3e-4, problems: 8, solverProblems: 8, attempts: 8, phaseSteps: 2 },
    },
  },
  bargain: {
    always: UNSTEERED,
    starter: { maxProposalTokens: 8, maxAnswerTokens: 8, evalProblems: 560, attemptTemperature: 1 },
    pretrained: { maxProposalTokens: 48, maxAnswerTokens: 48, evalProblems: 112 },
    taught: ["briefs", "skills"],
    byMethod: {
      azr: { learningRate: 1e-3, problems: 8, solverProblems: 32, evalSamples: 0 },
      "r-zero": { learningRate: 3e-4, problems: 12, solverProblems: 8, attempts: 8, phaseSteps: 2 },
    },
  },
  code: {
    always: UNSTEERED,
    starter: { maxProposalTokens: 32, maxAnswerTokens: 32, evalProblems: 240 },
    taught: ["briefs"],
  },
  tools: {
    starter: { maxProposalTokens: 36, maxAnswerTokens: 32, evalProblems: 400 },
    pretrained: LONG_PROPOSALS,
    taught: ["skills"],
  },
  logic: {
    always: UNSTEERED,
    starter: { maxProposalTokens: 80, maxAnswerTokens: 48, evalProblems: 360 },
    pretrained: LONG_PROPOSALS,
    taught: ["skills"],
    // By then its starter has found every riddle.
    byMethod: { "skill-sp": { steps: 15 }, "r-zero": { steps: 15 } },
  },
};

export function tunedDefaults(run: {
  method: Settings["method"];
  domain: string;
  pretrained: boolean;
}): Some {
  const { method, domain, pretrained } = run;
  const own = isBuiltIn(domain) ? BY_DOMAIN[domain] : {};
  const family = BY_FAMILY[FAMILIES[method]];
  if (pretrained)
    return {
      ...PRETRAINED,
      ...own.always,
      ...own.pretrained,
      ...family.always,
      ...family.pretrained,
    };
  const needs = isRelative(method) ? "briefs" : method === "skill-sp" && "skills";
  return {
    ...own.always,
    ...own.starter,
    ...family.always,
    ...(needs && !own.taught?.includes(needs) && UNTAUGHT[needs]),
    ...own.byMethod?.[method],
  };
}

/** Settings that only some methods read. */
const USERS: [methods: RegExp, settings: RegExp][] = [
  [
    /stretch/,
    /^(problemSource|target|steering|binaryReward|repetitionPenalty|replayProposals|continuations)$/,
  ],
  [/gasp/, /^(realData|singleStep|liftSeesGoalpost|maxSimilarity|embedder)$/],
  [/gasp|azr|real-data/, /^(bufferCapacity|realProblems|goalpost.*)$/],
  [/gasp|azr|real-data|skill-sp/, /^(solverProblems|shownProblems)$/],
  [/stretch|gasp|azr/, /^proposalWeight$/],
  [/stretch|skill-sp|r-zero/, /^(reuseProbes|replay.*)$/],
  [/skill-sp|r-zero/, /^beta$/],
  [/skill-sp/, /^(exploration|evolveSkills|inducedSkills|uniformRouting|vote|controller)$/],
  [/r-zero/, /^phaseSteps$/],
];

export const isUsedBy = (method: unknown, setting: string): boolean =>
  USERS.every(([methods, settings]) => !settings.test(setting) || methods.test(String(method)));
