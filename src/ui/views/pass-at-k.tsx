import { ksOf, PASS_PREFIX } from "../../run/evaluation.ts";
import { percent } from "../../run/format.ts";
import type { ViewProps } from "../state/selection.ts";
import { AGAINST_START, Chart, captionOf } from "./chart.tsx";

/** One curve for step 0, and one for the selected step. */
export function PassAtK({ selection }: ViewProps) {
  const [first] = selection.rows.value;
  const now = selection.evaluated.value;
  const ks = now ? ksOf(now) : [];
  if (!now || !ks.length) return null;
  const [start, latest] = [first, now].map((row) => ks.map((k) => row[PASS_PREFIX + k]));
  return (
    <section class="panel" aria-labelledby="pass-title">
      <h2 id="pass-title">pass@k</h2>
      <p class="about">
        The chance that k samples hold a right answer to a held-out problem, at step {now.step}. The
        dashed line is step 0.
      </p>
      <ul class="lines" id="pass-at-k">
        {ks.map((k, index) => (
          <li key={k}>
            pass@{k} <strong>{percent(latest[index], 0)}</strong>
          </li>
        ))}
      </ul>
      <Chart
        label={`pass@k at step ${now.step}`}
        caption={captionOf(selection)}
        height={150}
        data={[[...ks.keys()], start, latest]}
        end={ks.length - 1}
        xTick={(index) => `k = ${ks[index] ?? ""}`}
        draw={(colour) => ({ series: AGAINST_START(colour) })}
      />
    </section>
  );
}
