import { nameOfDomain } from "../../domains/modules.ts";
import type { DryRun } from "../../run/dry-run.ts";
import { percent } from "../../run/format.ts";
import type { Workbench } from "../state/workbench.ts";

function Findings({ samples, contract, passRates }: DryRun) {
  return (
    <>
      <ul class="cards">
        {samples.map(({ context, problem }) => (
          <li key={problem.level} class="card invalid">
            <strong>Level {problem.level}</strong>
            <p>To the Scaffolder: {context.prompt}</p>
            <pre>{problem.proposal}</pre>
            <p>To the Learner: {problem.prompt}</p>
            <pre>{problem.solution}</pre>
          </li>
        ))}
      </ul>
      <ul aria-label="The contract">
        {contract.map(({ rule, failure }) => (
          <li key={rule} class={failure ? "wrong" : "right"}>
            <b>{failure ? "✗ Fails" : "✓ Holds"}</b> {rule}. {failure}
          </li>
        ))}
      </ul>
      {passRates && (
        <p id="pass-rates">
          <strong>The model's pass rate, before any warm-up.</strong>{" "}
          {passRates
            .map(({ level, passRate }) => `Level ${level}: ${percent(passRate, 0)}`)
            .join(" · ")}
        </p>
      )}
    </>
  );
}

export function GivenDomain({ workbench }: { workbench: Workbench }) {
  const { draft } = workbench.session;
  return (
    <section class="given" aria-label="Your domain">
      <div class="row">
        <h3 class="grow">
          {nameOfDomain(String(draft.shown.value.domain))}
          <span>the next run's domain</span>
        </h3>
        <button type="button" onClick={() => workbench.startDryRun()}>
          Dry run
        </button>
        <button type="button" onClick={() => draft.choose("domain")}>
          Remove
        </button>
      </div>
      {workbench.dryRun.value && <Findings {...workbench.dryRun.value} />}
    </section>
  );
}
