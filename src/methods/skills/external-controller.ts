/** The controller, in words. An external model writes the skills, and code still checks their rules. */
import { z } from "zod";
import { askJson, briefText, type Chat } from "../../chat/chat.ts";
import type { Problem } from "../../domains/domain.ts";
import type { Skill } from "../../domains/skill.ts";
import type { Proposal } from "../method.ts";
import { nameFrom, rulesIn } from "./controller.ts";
import type { LivingSkill } from "./library.ts";

const hints = z.array(briefText(120)).max(2);
const SHOWN = 4;

const ABOUT_SKILLS =
  "A skill tells a model how to write one kind of practice problem, which a solver should get right about half of the time.";

/** Rewrites the hints of a skill that has just been refined, from its latest proposals. */
export async function reword(chat: Chat, skill: LivingSkill, proposals: Proposal[]): Promise<void> {
  const { name, description, levels, traits, history } = skill;
  const change = history[history.length - 1];
  const inquiry = {
    instruction: `${ABOUT_SKILLS} Rewrite this skill's hints, so that it fails less often.`,
    material: {
      skill: { name, description, levels, mustInclude: traits, hints: skill.hints },
      finding: change.note,
      problems: proposals
        .slice(-SHOWN)
        .map(({ text, reason, passRate }) => ({ text, rejected: reason, passRate })),
    },
  };
  skill.hints = (await askJson(chat, "controller", inquiry, z.object({ hints }))).hints.filter(
    Boolean,
  );
  change.note = `The external controller rewrote its hints. ${change.note}`;
}

/** A skill that the problem is an example of. Nothing, if it has no trait that can be a rule. */
export async function abstract(chat: Chat, problem: Problem, taken: string[]): Promise<Skill[]> {
  const traits = rulesIn(problem).filter((trait) => !taken.includes(trait));
  if (!traits.length) return [];
  const inquiry = {
    instruction: `${ABOUT_SKILLS} Write a new skill that this problem is an example of. Choose the trait that makes it hard.`,
    material: { problem: problem.proposal, traits },
  };
  const shape = z.object({
    trait: z.enum(traits),
    name: briefText(64),
    description: briefText(200),
    hints,
  });
  const written = await askJson(chat, "controller", inquiry, shape);
  return [
    {
      name: nameFrom(written.name || written.trait),
      description: written.description || written.trait,
      levels: [problem.level, problem.level],
      traits: [written.trait],
      hints: written.hints.filter(Boolean),
      examples: [problem.proposal],
    },
  ];
}
