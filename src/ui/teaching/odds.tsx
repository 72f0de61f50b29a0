import { useState } from "preact/hooks";
import { stretchReward } from "../../methods/stretch.ts";
import { percent } from "../../run/format.ts";
import { Chart } from "../views/chart.tsx";
import { lineStyle, Swatch } from "../views/series.tsx";

const GROUP = 8;
const PERCENTS = Array.from({ length: 101 }, (_, index) => index);

const CURVES = Object.entries({
  "of groups are split": (rate: number) => 1 - rate ** GROUP - (1 - rate) ** GROUP,
  "of the Scaffolder's full reward": (rate: number) => stretchReward(rate, 0.5),
});

/** What a pass rate is worth. It is arithmetic, not a measurement. */
export function Odds() {
  const [chosen, setChosen] = useState(10);
  return (
    <div class="odds">
      <label>
        Pass rate <b>{chosen}%</b>
        <input
          type="range"
          value={chosen}
          onInput={({ currentTarget }) => setChosen(currentTarget.valueAsNumber)}
        />
      </label>
      <ul class="lines">
        {CURVES.map(([name, curve], index) => (
          <li key={name}>
            <Swatch index={index} />
            <strong>{percent(curve(chosen / 100), 0)}</strong> {name}
          </li>
        ))}
      </ul>
      <Chart
        label="What a pass rate is worth"
        caption={`For groups of ${GROUP}`}
        height={130}
        data={[PERCENTS, ...CURVES.map(([, curve]) => PERCENTS.map((one) => curve(one / 100)))]}
        end={100}
        xTick={(value) => `${value}%`}
        selected={chosen}
        onPick={setChosen}
        draw={(colour) => ({
          series: CURVES.map(([name], index) => lineStyle(colour, index, name)),
        })}
      />
    </div>
  );
}
