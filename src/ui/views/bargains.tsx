import type { ViewProps } from "../state/selection.ts";
import { Series } from "./series.tsx";

const MEASURES = [
  { name: "success", short: "SR", about: "deals that keep the brief", decimals: 2 },
  { name: "turns", short: "AT", about: "turns, a failure being 8", decimals: 1 },
  { name: "price", short: "PG", about: "price over asking price", decimals: 2 },
];

export function Bargains({ selection }: ViewProps) {
  const [first] = selection.rows.value;
  const now = selection.evaluated.value;
  if (!now || !("eval/bargain/success" in now)) return null;
  const isUnseen = "eval/unseen/success" in now;
  const prefix = isUnseen ? "eval/unseen/" : "eval/bargain/";
  return (
    <section class="panel wide halves" aria-labelledby="bargains-title">
      <div>
        <h2 id="bargains-title">The bargains</h2>
        <p class="about">
          Held-out dialogues{isUnseen && " with sellers of a kind that training never meets"}, at
          step {now.step}. SR should rise, and the others fall.
        </p>
        <dl class="figures">
          {MEASURES.map(({ name, short, about, decimals }) => (
            <div key={name}>
              <dt>
                <b>{short}</b> {about}
              </dt>
              <dd>
                <strong>{now[prefix + name]?.toFixed(decimals) ?? "–"}</strong> from{" "}
                {first[prefix + name]?.toFixed(decimals) ?? "–"}
              </dd>
            </div>
          ))}
        </dl>
      </div>
      <Series
        selection={selection}
        label="Deals"
        kind="evaluations"
        metrics={{
          SR: `${prefix}success`,
          "deals at any price": `${prefix}deals`,
          PG: `${prefix}price`,
        }}
      />
    </section>
  );
}
