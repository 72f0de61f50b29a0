import { useState } from "preact/hooks";
import { type Comparison, tryProblem } from "../../run/try-it.ts";
import type { StoredRun } from "../../store/database.ts";
import { useLatest } from "../state/latest.ts";
import type { Session } from "../state/session.ts";
import { AttemptCard } from "./cards.tsx";

export function TryIt({ session, run }: { session: Session; run: StoredRun }) {
  const groups = useLatest(() => session.database.sourceOf(run).readGroups(0), [run]) ?? [];
  const examples = groups.flatMap((group) => (group.kind === "evaluation" ? group.prompt : []));
  const example = { problem: examples[1] ?? examples[0] ?? "", answer: "" };
  const [typed = example, setTyped] = useState<typeof example>();
  const [comparison, setComparison] = useState<Comparison>();

  async function ask() {
    setComparison(undefined);
    await session.perform("Answering", async (workers) =>
      setComparison(await tryProblem(workers, await session.database.readRun(run.id), typed)),
    );
  }
  const next = examples[(examples.indexOf(typed.problem) + 1) % examples.length];
  return (
    <section class="panel wide try" aria-labelledby="try-title">
      <h2 id="try-title">Try it</h2>
      <textarea
        aria-label="Your problem"
        rows={4}
        value={typed.problem}
        onInput={({ currentTarget }) => setTyped({ ...typed, problem: currentTarget.value })}
      />
      <div class="row">
        <label class="grow">
          Its right answer, if it is not a problem that the domain can read
          <input
            value={typed.answer}
            onInput={({ currentTarget }) => setTyped({ ...typed, answer: currentTarget.value })}
          />
        </label>
        <button type="button" onClick={() => setTyped({ problem: next ?? "", answer: "" })}>
          Another example
        </button>
        <button type="button" disabled={session.busy.value} onClick={ask}>
          Ask both models
        </button>
      </div>
      {session.goal.value !== "pause" && <p class="about">Pause the run to ask.</p>}

      {comparison && (
        <ul class="cards">
          {Object.entries(comparison.answers).map(([model, answer]) => (
            <AttemptCard
              key={model}
              title={`the ${model} model`}
              attempt={answer}
              solution={comparison.solution}
            />
          ))}
        </ul>
      )}
      {comparison?.unchecked && <p class="about">{comparison.unchecked}</p>}
    </section>
  );
}
