/** Settings that are each valid, but make no sense together. */
import { isBuiltIn } from "../domains/names.ts";
import { FAMILIES, isRelative, teachesScaffolder, usesSkills } from "../methods/settings.ts";
import { MAX_SEQUENCES } from "../model/engine.ts";
import { STARTER } from "../model/location.ts";
import { hasStarterGoalposts } from "./real-set.ts";
import type { Settings } from "./settings.ts";

export const usesExternal = ({ seller, judge, scaffolder, controller, freeText }: Settings) =>
  freeText || [seller, judge, scaffolder, controller].includes("external");

export function conflictIn(settings: Settings): string | undefined {
  const { method, domain, model, scaffolder, goalposts, goalpostFile, dataUse } = settings;
  const { seller, judge, freeText, continuations, externalModel } = settings;
  const conflicts: [holds: unknown, message: string][] = [
    [
      model === STARTER && !isBuiltIn(domain),
      "A domain of your own has no starter model. Choose a pretrained one.",
    ],
    [
      settings.warmupSteps && !teachesScaffolder(settings) && !settings.warmupLearner,
      "The warm-up has no role to teach. Set warmupSteps to 0 or warmupLearner to true.",
    ],
    [
      method === "stretch" && settings.problems > MAX_SEQUENCES,
      `STRETCH writes a step's problems as one group, so problems is ${MAX_SEQUENCES} at most.`,
    ],
    [
      settings.skills && !usesSkills(settings),
      "Only Skill Self-Play with a skill stream reads skills. Choose the preset skill-sp, or leave them out.",
    ],
    [
      scaffolder === "shared" && FAMILIES[method] === "two-roles",
      "In this method each role has a LoRA of its own, so scaffolder cannot be shared.",
    ],
    [
      dataUse === "real-set" && !isRelative(method) && goalposts !== "search",
      "This method never trains on given problems, so it has no use for a real set. Hold the file out, or choose gasp or real-data.",
    ],
    [
      method === "gasp" && goalposts === "none" && !goalpostFile,
      "GASP needs goalposts. Set goalposts to search or starter, or give a file of them.",
    ],
    [
      goalposts === "starter" && !goalpostFile && !hasStarterGoalposts(domain),
      "This domain has no starter goalposts. Set goalposts to search.",
    ],
    [
      continuations && (method !== "stretch" || domain !== "bargain"),
      "Only STRETCH on bargain values replies. Set continuations to 0.",
    ],
    [
      [seller, judge].includes("external") && domain !== "bargain",
      "Only bargain has a seller and a judge to choose. For a judge on optimize, set freeText to true.",
    ],
    [
      settings.controller === "external" && !(usesSkills(settings) && settings.evolveSkills),
      "Only Skill Self-Play with an evolving library has a controller.",
    ],
    [
      freeText && !(domain === "optimize" && settings.data && dataUse === "contexts"),
      "freeText needs the domain optimize, and a file of real problems as its contexts.",
    ],
    [
      freeText && model === STARTER,
      "The starter model knows only its own grammar, so freeText needs a pretrained one.",
    ],
    [
      usesExternal(settings) && !externalModel,
      "This needs an external model. Set externalModel to its name.",
    ],
  ];
  return conflicts.find(([holds]) => holds)?.[1];
}
