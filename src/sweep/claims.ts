import { mean, meanInterval } from "../rl/statistics.ts";
import { leads, type RunSummary } from "./summary.ts";

interface Claim {
  text: string;
  /** The paper's own figures, where it gives any. */
  paper?: string;
  /** A figure for each seed, which the claim says is above zero. */
  measure: (runs: RunSummary[]) => number[];
  unit: "points" | "%";
}

export interface ClaimResult extends Omit<Claim, "measure"> {
  verdict: "reproduced" | "not reproduced" | "inconclusive";
  bySeed: number[];
}

/** An effect smaller than this is not the one that the paper reports. */
const NEGLIGIBLE = 0.03;

const beats = (rival: string, text: string, paper?: string): Claim => ({
  text,
  paper,
  measure: (runs) => leads(runs, ["stretch", rival]),
  unit: "points",
});

const grows = (lengths: (run: RunSummary) => number[], text: string, paper: string): Claim => ({
  text,
  paper,
  measure: (runs) =>
    runs
      .filter(({ preset }) => preset === "stretch")
      .map(lengths)
      .map((fifths) => fifths[fifths.length - 1] / fifths[0] - 1),
  unit: "%",
});

/** STRETCH's claims. Its figures are solving accuracy on MAMO Complex, with Qwen2.5-7B. */
const CLAIMS: Claim[] = [
  beats("stretch/separate-loras", "One LoRA beats one for each role", "63.6 against 55.6"),
  beats("stretch/no-replay", "Golden replay helps", "63.6 against 44.7"),
  {
    text: "Without replay, fewer problems are valid",
    paper: "the format collapses",
    measure: (runs) =>
      leads(runs, ["stretch", "stretch/no-replay"], ({ valid }) => mean(valid.slice(-1))),
    unit: "points",
  },
  beats("stretch/target-0.8", "A target of 0.5 beats 0.8", "63.6 against 56.7"),
  beats("stretch/target-0.2", "A target of 0.5 beats 0.2", "63.6 against 50.5"),
  beats("stretch/untrained-scaffolder", "Training the Scaffolder beats an untrained one"),
  beats("stretch/frozen-scaffolder", "Training the Scaffolder beats a warmed-up, frozen one"),
  beats("stretch/binary-reward", "The graded reward beats a binary one"),
  beats("stretch/external-scaffolder", "The model's own Scaffolder beats an external model"),
  beats("r-zero", "STRETCH beats R-Zero", "63.6 against 61.7"),
  beats("azr", "STRETCH beats Absolute Zero", "63.6 against 60.1"),
  grows(({ problemLength }) => problemLength, "Problems grow longer", "35 to 156 tokens"),
  grows(({ solutionLength }) => solutionLength, "Solutions grow longer", "123 to 416 tokens"),
];

export function verdictOn(bySeed: number[]): ClaimResult["verdict"] {
  if (bySeed.length < 2) return "inconclusive";
  const [low, high] = meanInterval(bySeed);
  return low > 0 ? "reproduced" : high < NEGLIGIBLE ? "not reproduced" : "inconclusive";
}

export const judgeClaims = (runs: RunSummary[]): ClaimResult[] =>
  CLAIMS.map(({ measure, ...claim }) => {
    const bySeed = measure(runs).filter(Number.isFinite);
    return { ...claim, verdict: verdictOn(bySeed), bySeed };
  });
