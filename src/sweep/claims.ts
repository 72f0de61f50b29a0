import type { Preset } from "../methods/presets.ts";
import { mean, meanInterval } from "../rl/statistics.ts";
import { type Bargaining, leads, type RunSummary } from "./summary.ts";

export interface Claim {
  text: string;
  /** The paper's own figures, where it gives any. */
  paper?: string;
  /** Those whose runs it needs. */
  presets: Preset[];
  /** A figure for each seed, which the claim says is above zero. */
  measure: (runs: RunSummary[]) => number[];
  unit: "points" | "%";
  /** An effect smaller than this is not the one that the paper reports. */
  least?: number;
}

export interface ClaimResult extends Omit<Claim, "measure"> {
  verdict: "reproduced" | "not reproduced" | "inconclusive";
  bySeed: number[];
}

type Figure = (run: RunSummary) => number;

const NEGLIGIBLE = 0.03;

/** The first preset's lead in the figure, which is accuracy unless it is given. */
const leadOf = (pair: [Preset, Preset], figure?: Figure): Omit<Claim, "text"> => ({
  presets: pair,
  measure: (runs) => leads(runs, pair, figure),
  unit: "points",
});

const eachOf = (preset: Preset, unit: Claim["unit"], figure: Figure): Omit<Claim, "text"> => ({
  presets: [preset],
  measure: (runs) => runs.filter((run) => run.preset === preset).map(figure),
  unit,
});

const beats = (rival: Preset, text: string, paper?: string): Claim => ({
  text,
  paper,
  ...leadOf(["stretch", rival]),
});

const grows = (
  lengths: "problemLength" | "solutionLength",
  text: string,
  paper: string,
): Claim => ({
  text,
  paper,
  ...eachOf("stretch", "%", ({ [lengths]: fifths }) => fifths[fifths.length - 1] / fifths[0] - 1),
});

/** STRETCH's claims. Its figures are solving accuracy on MAMO Complex, with Qwen2.5-7B. */
const STRETCH: Claim[] = [
  beats("stretch/separate-loras", "One LoRA beats one for each role", "63.6 against 55.6"),
  beats("stretch/no-replay", "Golden replay helps", "63.6 against 44.7"),
  {
    text: "Without replay, fewer problems are valid",
    paper: "the format collapses",
    ...leadOf(["stretch", "stretch/no-replay"], ({ valid }) => mean(valid.slice(-1))),
  },
  beats("stretch/target-0.8", "A target of 0.5 beats 0.8", "63.6 against 56.7"),
  beats("stretch/target-0.2", "A target of 0.5 beats 0.2", "63.6 against 50.5"),
  beats("stretch/untrained-scaffolder", "Training the Scaffolder beats an untrained one"),
  beats("stretch/frozen-scaffolder", "Training the Scaffolder beats a warmed-up, frozen one"),
  beats("stretch/binary-reward", "The graded reward beats a binary one"),
  beats("stretch/external-scaffolder", "The model's own Scaffolder beats an external model"),
  beats("r-zero", "STRETCH beats R-Zero", "63.6 against 61.7"),
  beats("azr", "STRETCH beats Absolute Zero", "63.6 against 60.1"),
  grows("problemLength", "Problems grow longer", "35 to 156 tokens"),
  grows("solutionLength", "Solutions grow longer", "123 to 416 tokens"),
];

const unseen = (run: RunSummary, name: Bargaining, end: 0 | 1 = 1) =>
  run.unseen?.[name][end] ?? Number.NaN;

const outbargains = (rival: Preset, text: string): Claim => ({
  text,
  ...leadOf(["stretch", rival], (run) => unseen(run, "success")),
});

/** Against personas that training never meets. The paper's seller is GPT-4o-mini. */
const BARGAINING: Claim[] = [
  {
    text: "STRETCH raises SR",
    paper: "0.79 in the end",
    ...eachOf("stretch", "points", (run) => unseen(run, "success") - unseen(run, "success", 0)),
  },
  {
    text: "STRETCH lowers PG",
    paper: "0.61 in the end",
    ...eachOf("stretch", "points", (run) => unseen(run, "price", 0) - unseen(run, "price")),
  },
  {
    text: "STRETCH lowers AT",
    paper: "7.32 in the end",
    ...eachOf("stretch", "%", (run) => 1 - unseen(run, "turns") / unseen(run, "turns", 0)),
  },
  outbargains("azr", "STRETCH beats Absolute Zero on SR"),
  outbargains("r-zero", "STRETCH beats R-Zero on SR"),
];

const passAt = (k: number) => (run: RunSummary) => run.passAt[k]?.[1] ?? Number.NaN;

/** `paper` holds the two figures. Most of this paper's leads are under three points. */
const leadsAt = (
  k: number,
  pair: [Preset, Preset],
  text: string,
  paper?: [number, number],
): Claim => ({
  text: `${text} at pass@${k}`,
  paper: paper?.join(" against "),
  ...leadOf(pair, passAt(k)),
  least: paper && (paper[0] - paper[1]) / 100,
});

/** The share of the goalposts that a run of GASP solved, and no run of either baseline did. */
function solvedByGaspAlone(runs: RunSummary[]): number[] {
  const of = (preset: string) =>
    runs.flatMap((run) => (run.preset === preset && run.goalposts) || []);
  const rivals = [of("azr"), of("real-data")];
  if (rivals.some(({ length }) => !length)) return [];
  const taken = new Set(rivals.flat().flatMap(({ solved }) => solved));
  return of("gasp").map(
    ({ count, solved }) => solved.filter((one) => !taken.has(one)).length / count,
  );
}

/** GASP's claims. Its figures are on LiveCodeBench v5, with Qwen2.5-Coder-7B. */
const GASP: Claim[] = [
  {
    text: "GASP raises pass@1",
    paper: "13.55 to 18.26",
    ...eachOf("gasp", "points", (run) => passAt(1)(run) - run.passAt[1]?.[0]),
  },
  leadsAt(1, ["gasp", "azr"], "GASP beats AZR", [18.26, 17.49]),
  leadsAt(20, ["gasp", "azr"], "GASP beats AZR", [33.69, 31.15]),
  leadsAt(20, ["gasp", "real-data"], "GASP beats real-data RL", [33.69, 33.1]),
  leadsAt(1, ["gasp/real-data", "gasp"], "Real data helps GASP", [19.93, 18.26]),
  leadsAt(
    1,
    ["gasp/real-data", "real-data"],
    "GASP with real data beats real-data RL",
    [19.93, 18.91],
  ),
  leadsAt(1, ["gasp", "gasp/single-step"], "Lemma and lift beat a single step"),
  leadsAt(1, ["gasp", "gasp/lift-sees-goalpost"], "Hiding the goalpost from the lift helps"),
  {
    text: "GASP solves goalposts that AZR and real-data RL do not",
    paper: "11 of 146",
    presets: ["gasp", "azr", "real-data"],
    measure: solvedByGaspAlone,
    unit: "%",
  },
];

const FULL_SKILLS = 66.7;

const skillsBeat = (rival: Preset, text: string, paper: number): Claim => ({
  text,
  paper: `${FULL_SKILLS} against ${paper}`,
  ...leadOf(["skill-sp", rival]),
  least: (FULL_SKILLS - paper) / 100,
});

/** Skill Self-Play's claims. Its figures are on tool calls, with Qwen3-4B. */
const SKILL_SP: Claim[] = [
  {
    text: "Skill Self-Play raises accuracy",
    paper: `60.2 to ${FULL_SKILLS}`,
    ...eachOf("skill-sp", "points", ({ start, end }) => end - start),
  },
  skillsBeat("skill-sp/unguided", "Skills beat unguided play", 64.1),
  skillsBeat("skill-sp/frozen-library", "An evolving library beats a frozen one", 64.4),
  skillsBeat("skill-sp/uniform-routing", "Routing by yield beats uniform routing", 64.8),
  skillsBeat("skill-sp/frozen-proposer", "Training the proposer beats freezing it", 64.6),
  {
    text: "Both streams beat skills alone",
    ...leadOf(["skill-sp", "skill-sp/skills-only"]),
  },
  {
    text: "Effective skills grow after the first fifth",
    paper: "46 in the end",
    ...eachOf(
      "skill-sp",
      "%",
      ({ skills: { effective: [from, to] = [0, 0] } = {} }) => to / from - 1,
    ),
  },
];

const R_ZERO: Claim[] = [
  {
    text: "R-Zero's labels grow less true",
    ...eachOf(
      "r-zero",
      "points",
      ({ labelAccuracy }) => labelAccuracy[0] - labelAccuracy[labelAccuracy.length - 1],
    ),
  },
];

export const PAPERS: { name: string; domain: string; claims: Claim[] }[] = [
  { name: "STRETCH", domain: "optimize", claims: STRETCH },
  { name: "STRETCH on bargaining", domain: "bargain", claims: BARGAINING },
  { name: "GASP", domain: "code", claims: GASP },
  { name: "Skill Self-Play", domain: "tools", claims: SKILL_SP },
  { name: "R-Zero", domain: "tools", claims: R_ZERO },
];

export function judgeClaim({ measure, ...claim }: Claim, runs: RunSummary[]): ClaimResult {
  const bySeed = measure(runs).filter(Number.isFinite);
  const [low, high] = bySeed.length < 2 ? [] : meanInterval(bySeed);
  const verdict =
    Number(low) > 0
      ? "reproduced"
      : Number(high) < (claim.least ?? NEGLIGIBLE)
        ? "not reproduced"
        : "inconclusive";
  return { ...claim, verdict, bySeed };
}

/** The claims of each paper whose own method is among the runs, whatever their domain. */
export function judgeClaims(runs: RunSummary[]): ClaimResult[] {
  const other = runs.some(({ unseen }) => unseen) ? STRETCH : BARGAINING;
  return PAPERS.map(({ claims }) => claims)
    .filter((claims) => claims !== other)
    .filter(([{ presets }]) => runs.some(({ preset }) => preset === presets[0]))
    .flatMap((claims) => claims.map((claim) => judgeClaim(claim, runs)));
}
