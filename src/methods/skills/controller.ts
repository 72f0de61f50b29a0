/** The controller, in code: a tiny model cannot abstract, so it works from the problems' traits. */
import type { Axis, Problem } from "../../domains/domain.ts";
import type { Skill } from "../../domains/skill.ts";
import { jaccard } from "../../rl/overlap.ts";
import { mean, share } from "../../rl/statistics.ts";
import { zoneOf } from "../../rl/zones.ts";
import { inUse, type LivingSkill, newSkill, recentRates } from "./library.ts";

/** A skill is judged on its last attempts, and again after as many more. */
export const TRIAL = 8;
const NEAR_DUPLICATE = 0.33;
export const MAX_SKILLS = 1000;

export const ADVICE = {
  broken: "Earlier ones broke the rules, so follow them closely.",
  too_hard: "Earlier ones were too hard, so keep it simple.",
  too_easy: "Earlier ones were too easy, so make it demanding.",
};

function record(skill: LivingSkill, step: number, change: "refined" | "retired", note: string) {
  skill.history.push({ step, attempts: skill.counts.attempts, change, note });
}

/** Those grown too easy, but never the last one. Returns how many. */
export function retire(library: LivingSkill[], step: number): number {
  const skills = inUse(library);
  const easy = skills.filter((skill) => {
    const rates = recentRates(skill);
    const tooEasy = share(skill.recent, (rate) => zoneOf(rate ?? 0) === "too_easy");
    return skill.recent.length >= TRIAL && mean(rates) > 0.75 && tooEasy > 0.6;
  });
  const retiring = easy.slice(0, skills.length - 1);
  for (const skill of retiring) {
    const solved = Math.round(100 * mean(recentRates(skill)));
    record(skill, step, "retired", `The Learner solves ${solved}% of its problems.`);
  }
  return retiring.length;
}

/** The way in which most of its latest attempts failed, if they did. */
function faultOf({ recent }: LivingSkill) {
  const outcomes = recent.map((rate) => (rate === null ? "broken" : zoneOf(rate)));
  return (Object.keys(ADVICE) as (keyof typeof ADVICE)[]).find(
    (fault) => share(outcomes, (outcome) => outcome === fault) >= 0.5,
  );
}

/** Rewrites the advice in each skill's hints, and moves its levels. Returns those that changed. */
export function refine(library: LivingSkill[], step: number, { min, max }: Axis): LivingSkill[] {
  return inUse(library).filter((skill) => {
    const { counts, history, hints, levels } = skill;
    if (counts.attempts - history[history.length - 1].attempts < TRIAL) return false;
    const fault = faultOf(skill);
    const own = hints.filter((hint) => !Object.values(ADVICE).includes(hint));
    skill.hints = fault ? [...own, ADVICE[fault]] : own;
    // The range only widens, since a trait may need a level that it has now.
    if (fault === "too_hard") skill.levels = [Math.max(levels[0] - 1, min), levels[1]];
    if (fault === "too_easy") skill.levels = [levels[0], Math.min(levels[1] + 1, max)];
    if (String([hints, levels]) === String([skill.hints, skill.levels])) return false;
    const advice = fault ? ADVICE[fault] : "It needs no advice now.";
    record(skill, step, "refined", `${advice} Levels ${skill.levels.join(" to ")}.`);
    return true;
  });
}

const FILLER = new Set("a an and as at for from in is of on one the who whose with".split(" "));

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const topicOf = ({ name, description }: Skill) =>
  new Set(wordsOf(`${name} ${description}`).filter((word) => !FILLER.has(word)));

export const nameFrom = (text: string): string =>
  (text.toLowerCase().match(/[a-z0-9]+/g) ?? ["trait"]).join("-").slice(0, 64).replace(/-$/, "");

/** A rule is one line, and one that is the whole proposal could only be met by a copy. */
export const rulesIn = ({ traits, proposal }: Problem): string[] =>
  traits.filter((trait) => /^\S(.*\S)?$/.test(trait) && trait !== proposal);

/** A skill for each of the problem's traits, the rarest among `all` first. */
export function skillsByTrait(problem: Problem, all: Problem[]): Skill[] {
  const frequency = (trait: string) => share(all, ({ traits }) => traits.includes(trait));
  return rulesIn(problem)
    .sort((a, b) => frequency(a) - frequency(b))
    .map((trait) => ({
      name: nameFrom(trait),
      description: `With ${trait}.`.slice(0, 1024),
      levels: [problem.level, problem.level],
      traits: [trait],
      hints: [],
      examples: [problem.proposal],
    }));
}

/**
 * Up to `most` skills. For each useful exploration problem it takes the first of its drafts that is
 * unlike every known skill. Returns how many.
 */
export async function induce(
  library: LivingSkill[],
  step: number,
  { useful, most }: { useful: Problem[]; most: number },
  draftsFor: (problem: Problem) => Skill[] | Promise<Skill[]>,
): Promise<number> {
  const before = library.length;
  const isNew = (skill: Skill) =>
    library.every(
      (known) =>
        known.name !== skill.name &&
        !known.traits.includes(skill.traits[0]) &&
        jaccard(topicOf(known), topicOf(skill)) <= NEAR_DUPLICATE,
    );
  for (const problem of useful) {
    if (library.length >= Math.min(before + most, MAX_SKILLS)) break;
    const skill = (await draftsFor(problem)).find(isNew);
    if (skill)
      library.push(newSkill(skill, step, "From an exploration problem that was trained on."));
  }
  return library.length - before;
}
