import type { ChainGroup } from "../../methods/method.ts";
import { percent } from "../../run/format.ts";
import { SOLVED_PREFIX, solvedGoalposts } from "../../run/goalposts.ts";
import type { ViewProps } from "../state/selection.ts";
import { ProposalCard } from "./cards.tsx";

/** A goalpost lights up from the first step that solves it. */
export function Wall({ selection }: ViewProps) {
  const now = selection.evaluated.value;
  const count = now?.["goalposts/count"];
  if (!now || !count) return null;
  const solved = solvedGoalposts(selection.rows.value.slice(0, now.step + 1));
  return (
    <section class="panel" aria-labelledby="wall-title">
      <h2 id="wall-title">The goalposts</h2>
      <p class="about">
        Problems that no baseline solved when they were chosen, and that the Learner never trains
        on. One lights up when any of {selection.settings.value?.goalpostSamples} samples is right.
      </p>
      <p class="headline">
        <strong id="goalposts">{solved.size}</strong>
        <span>
          of {count} solved by step {now.step}
        </span>
      </p>
      <div class="wall">
        {Array.from({ length: count }, (_, index) => {
          const rate = percent(now[SOLVED_PREFIX + index] ?? 0, 0);
          const state = solved.has(index)
            ? `first solved at step ${solved.get(index)}, now ${rate} of the time`
            : "not solved";
          const label = `Goalpost ${index + 1}: ${state}`;
          return (
            <button
              key={index}
              type="button"
              class={solved.has(index) ? "lit" : ""}
              aria-label={label}
              title={label}
              onClick={() => selection.open(selection.pinned.value, "goalpost", index)}
            >
              {solved.has(index) ? "✓" : index + 1}
            </button>
          );
        })}
      </div>
    </section>
  );
}

export function Chain({ group: { goalpost, prompt, axis, lemma, lifts } }: { group: ChainGroup }) {
  return (
    <div class="chain">
      <div>
        <h3>Goalpost {goalpost + 1}</h3>
        <ul class="cards">
          <li class="card too_hard">
            <blockquote>{prompt}</blockquote>
          </li>
        </ul>
      </div>
      <div>
        <h3>
          → Lemma <span>fewer {axis}</span>
        </h3>
        <ul class="cards">
          <ProposalCard proposal={lemma} />
        </ul>
      </div>
      <div>
        <h3>
          → Lifts <span>more {axis}</span>
        </h3>
        {!lifts.length && <p class="about">Nothing was built on this lemma.</p>}
        <ul class="cards">
          {lifts.map((lift, index) => (
            <ProposalCard key={index} proposal={lift} />
          ))}
        </ul>
      </div>
    </div>
  );
}
