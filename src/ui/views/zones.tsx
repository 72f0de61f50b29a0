import { sum } from "../../rl/statistics.ts";
import { ZONES, type Zone } from "../../rl/zones.ts";
import { percent } from "../../run/format.ts";
import type { ViewProps } from "../state/selection.ts";
import { type Colour, StepChart } from "./chart.tsx";
import { Series, SMOOTHING, smoothed } from "./series.tsx";

export const ZONE_NAMES: Record<Zone, string> = {
  too_hard: "Too hard",
  stretch: "Stretch",
  too_easy: "Too easy",
};

/** The tallest stack is drawn first, and each lower one over it. */
const drawZones = (colour: Colour) => ({
  series: ["invalid" as const, ...ZONES.toReversed()].map((name) => ({
    label: name === "invalid" ? "Invalid" : ZONE_NAMES[name],
    fill: colour(name),
    width: 0,
    points: { show: false },
  })),
});

const drawSize = (colour: Colour) => ({
  series: [{ stroke: colour("accent"), width: 2, points: { show: false } }],
});

/** In place of the zones, where no Scaffolder writes the problems. */
function Control({ selection, isReal }: ViewProps & { isReal: boolean }) {
  return (
    <section class="panel" aria-labelledby="zones-title">
      <h2 id="zones-title">Training</h2>
      <p class="about">
        This run is a control: its problems come from a fixed source, so there is no Scaffolder to
        follow.
      </p>
      <Series
        selection={selection}
        label="The Learner's attempts"
        kind="rates"
        opens="attempts"
        height={250}
        metrics={
          isReal
            ? { right: "learner/pass_rate" }
            : { right: "reward", "in groups that teach nothing": "frac_reward_zero_std" }
        }
      />
    </section>
  );
}

export function Zones({ selection }: ViewProps) {
  const { method, problemSource = "scaffolder" } = selection.settings.value ?? {};
  if (method === "real-data" || problemSource !== "scaffolder")
    return <Control selection={selection} isReal={method === "real-data"} />;
  const rows = selection.rows.value.filter((row) => "scaffolder/valid" in row);
  const shares = ZONES.map((zone) => smoothed(rows, `scaffolder/${zone}`));
  const stacks = ZONES.map((_, top) =>
    rows.map((_, at) => sum(shares.slice(0, top + 1).map((zone) => zone[at] ?? 0))),
  );
  const sizes = smoothed(rows, "scaffolder/level");
  const at = rows.findIndex(({ step }) => step === selection.step.value);
  const shown = (value: number | null | undefined) => (at < 0 ? "–" : percent(value ?? 0, 0));
  const chart = { selection, opens: "proposals" as const };
  const xs = rows.map(({ step }) => step);
  return (
    <section class="panel" aria-labelledby="zones-title">
      <h2 id="zones-title">The zones</h2>
      <p class="about">
        The Scaffolder's problems over the last {SMOOTHING} steps. Stretch ones are solved 25% to
        75% of the time.
      </p>
      <ul class="legend">
        {ZONES.map((zone, index) => (
          <li key={zone} class={zone}>
            <strong>{shown(shares[index][at])}</strong> {ZONE_NAMES[zone]}
          </li>
        ))}
        <li class="invalid">
          <strong>{shown(Math.max(0, 1 - stacks[2][at]))}</strong> Invalid
        </li>
      </ul>
      <StepChart
        {...chart}
        label="The zones: shares of the problems by step"
        height={170}
        data={[xs, rows.map(() => 1), ...stacks.toReversed()]}
        draw={drawZones}
      />
      <h3>
        Their size <span>level {sizes[at]?.toFixed(1) ?? "–"} on average</span>
      </h3>
      <StepChart
        {...chart}
        label="Level of the problems by step"
        height={100}
        data={[xs, sizes]}
        top={2 * Math.ceil(sizes.reduce<number>((most, size) => Math.max(most, size ?? 0), 4) / 2)}
        tick={String}
        draw={drawSize}
      />
    </section>
  );
}
