import { useState } from "preact/hooks";
import uPlot from "uplot";
import { percent } from "../../run/format.ts";
import { lastStep } from "../../run/progress.ts";
import { isEvaluated } from "../../run/records.ts";
import { type Abscissa, spread } from "../../sweep/curves.ts";
import { nameRuns } from "../../sweep/names.ts";
import { askToDelete } from "../controls/run-menu.tsx";
import type { Session } from "../state/session.ts";
import { Chart, UNDRAWN } from "../views/chart.tsx";
import { LINES, lineStyle, Swatch } from "../views/series.tsx";
import { type History, useHistories } from "./histories.ts";

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });

/** A run's curve ends at its last evaluation. Only its finished seeds stand for a group that has any. */
function curveOf(seeds: History[], abscissa: Abscissa) {
  const some = seeds.some(({ finished }) => finished)
    ? seeds.filter(({ finished }) => finished)
    : seeds;
  const measured = some
    .map(({ rows }) => ({ rows: rows.filter(isEvaluated) }))
    .filter(({ rows }) => rows.length);
  return { count: measured.length, points: measured.length ? spread(measured, abscissa) : [] };
}

function Comparison({ groups }: { groups: [string, History[]][] }) {
  const [abscissa, setAbscissa] = useState<Abscissa>("tokens");
  const curves = groups.map(([name, seeds]) => ({ name, ...curveOf(seeds, abscissa) }));
  const labels = curves.map(
    ({ name, count }) => `${name} (${count} seed${count === 1 ? "" : "s"})`,
  );
  const tables = curves.map(({ points }): uPlot.AlignedData => {
    const column = (key: keyof (typeof points)[0]) => points.map((point) => point[key]);
    return [column("x"), column("high"), column("low"), column("mean")];
  });
  const adapters = new Set(
    groups.flatMap(([, seeds]) => seeds.map(({ record }) => record.device.name)),
  );
  return (
    <section class="panel wide" aria-labelledby="compare-title">
      <div class="titled">
        <h2 id="compare-title">Held-out accuracy</h2>
        <p class="about grow">The line is the mean over seeds, and the band is their range.</p>
        {(["tokens", "step"] as const).map((name) => (
          <button
            key={name}
            type="button"
            class="tab"
            aria-pressed={name === abscissa}
            onClick={() => setAbscissa(name)}
          >
            By {name}
          </button>
        ))}
      </div>
      <ul class="lines" id="compared">
        {curves.map(({ name, points }, index) => (
          <li key={name}>
            <Swatch index={index} />
            <strong>{points.length ? percent(points[points.length - 1].mean) : "–"}</strong>{" "}
            {labels[index]}
          </li>
        ))}
      </ul>
      <Chart
        key={labels.join()}
        label={`Held-out accuracy by ${abscissa}`}
        caption={`Mean and range over seeds, on ${[...adapters].join(", ")}`}
        height={300}
        data={tables.length ? uPlot.join(tables) : [[]]}
        end={Math.max(0, ...curves.map(({ points }) => points.at(-1)?.x ?? 0))}
        xTick={COMPACT.format}
        draw={(colour) => ({
          series: labels.flatMap((label, index) => [
            UNDRAWN,
            UNDRAWN,
            lineStyle(colour, index, label),
          ]),
          bands: labels.map((_, index) => ({
            series: [3 * index + 1, 3 * index + 2],
            fill: `${colour(LINES[index].colour)}26`,
          })),
        })}
      />
    </section>
  );
}

function RunRow({ session, run }: { session: Session; run: History }) {
  const { id, record, rows, progress, finished } = run;
  const accuracies = rows.filter(isEvaluated).map((row) => percent(row["eval/accuracy"]));
  return (
    <tr>
      <td>Run {id}</td>
      <td>{record.settings.seed}</td>
      <td>
        {Math.max(progress.step - 1, 0)}
        {!finished && ` of ${lastStep(progress, record.settings)}`}
      </td>
      <td>{progress.tokens.toLocaleString("en")}</td>
      <td>
        {accuracies[0] ?? "–"} → <strong>{accuracies.at(-1) ?? "–"}</strong>
      </td>
      <td class="actions">
        <button
          type="button"
          aria-label={`Open run ${id}`}
          disabled={session.busy.value && session.run.value?.id !== id}
          onClick={async () => {
            if (!session.busy.value) await session.show({ id, record });
            location.hash = "view=lab";
          }}
        >
          Open
        </button>
        <button
          type="button"
          aria-label={`Remove run ${id}`}
          disabled={session.busy.value}
          onClick={() => askToDelete(session, run)}
        >
          Remove
        </button>
      </td>
    </tr>
  );
}

export function Runs({ session }: { session: Session }) {
  const runs = useHistories(session);
  const [picked, setPicked] = useState<Record<string, boolean>>({});
  if (!runs.length)
    return <p class="panel wide empty">No runs yet. Press Train in the lab, or queue some here.</p>;
  const names = nameRuns(runs.map(({ record }) => record));
  const groups = [...Map.groupBy([...runs.keys()], (index) => names[index])].map(
    ([name, indices]): [string, History[]] => [name, indices.map((index) => runs[index])],
  );
  // At first, those on the latest run's domain.
  const { domain } = runs[runs.length - 1].record.settings;
  const compared = groups
    .filter(([name, [first]]) => picked[name] ?? first.record.settings.domain === domain)
    .slice(-LINES.length);
  return (
    <>
      <Comparison groups={compared} />
      <section class="panel wide" aria-labelledby="runs-title">
        <h2 id="runs-title">Runs</h2>
        <p class="about">
          Named by how their settings differ. Tick up to {LINES.length} to compare them.
        </p>
        <table>
          <thead>
            <tr>
              {["Run", "Seed", "Steps", "Tokens", "Accuracy"].map((name) => (
                <th key={name}>{name}</th>
              ))}
              <td />
            </tr>
          </thead>
          {groups.map((group) => (
            <tbody key={group[0]}>
              <tr>
                <th colSpan={6} scope="rowgroup">
                  <label class="check">
                    <input
                      type="checkbox"
                      checked={compared.includes(group)}
                      disabled={!compared.includes(group) && compared.length === LINES.length}
                      onChange={({ currentTarget }) =>
                        setPicked({ ...picked, [group[0]]: currentTarget.checked })
                      }
                    />
                    {group[0]}
                  </label>
                </th>
              </tr>
              {group[1].map((run) => (
                <RunRow key={run.id} session={session} run={run} />
              ))}
            </tbody>
          ))}
        </table>
      </section>
    </>
  );
}
