import { nameOfDomain } from "../../domains/modules.ts";
import type { Preset } from "../../methods/presets.ts";

export const PRESET_NAMES: Record<Preset, string> = {
  stretch: "STRETCH",
  "stretch/paper": "STRETCH, as in the paper",
  "stretch/no-replay": "STRETCH, no replay",
  "stretch/separate-loras": "STRETCH, a LoRA for each role",
  "stretch/frozen-scaffolder": "STRETCH, frozen Scaffolder",
  "stretch/untrained-scaffolder": "STRETCH, untrained Scaffolder",
  "stretch/external-scaffolder": "STRETCH, external Scaffolder",
  "stretch/binary-reward": "STRETCH, binary reward",
  "stretch/target-0.2": "STRETCH, target 0.2",
  "stretch/target-0.8": "STRETCH, target 0.8",
  "fixed/easy": "Only easy problems",
  "fixed/hard": "Only hard problems",
  "fixed/uniform": "All levels at random",
  gasp: "GASP",
  "gasp/real-data": "GASP with real data",
  "gasp/lift-sees-goalpost": "GASP, the lift sees its goalpost",
  "gasp/single-step": "GASP, a single step",
  azr: "Absolute Zero",
  "real-data": "RL on real data",
  "skill-sp": "Skill Self-Play",
  "skill-sp/unguided": "Skill Self-Play, unguided",
  "skill-sp/frozen-library": "Skill Self-Play, frozen library",
  "skill-sp/uniform-routing": "Skill Self-Play, uniform routing",
  "skill-sp/frozen-proposer": "Skill Self-Play, frozen proposer",
  "skill-sp/skills-only": "Skill Self-Play, skills only",
  "skill-sp/no-replay": "Skill Self-Play, no replay",
  "skill-sp/vote": "Skill Self-Play, with the vote",
  "r-zero": "R-Zero",
};

const DOMAIN_LABELS: Record<string, string> = {
  optimize: "Optimization",
  bargain: "Bargaining",
  code: "Python",
  tools: "Tool calls",
  logic: "Logic puzzles",
};

export const domainLabel = (id: string): string => DOMAIN_LABELS[id] ?? nameOfDomain(id);
