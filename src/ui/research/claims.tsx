import { judgeClaim, PAPERS } from "../../sweep/claims.ts";
import { folderOf } from "../../sweep/plan.ts";
import { withInterval } from "../../sweep/report.ts";
import { summarize } from "../../sweep/summary.ts";
import { sweepName } from "../state/queue.ts";
import { type History, useHistories } from "./histories.ts";
import { describeChoices, enqueue, type QueueProps, sharedOf } from "./queue.tsx";

const SEEDS = [0, 1, 2];

const VERDICTS = {
  reproduced: "✓ Reproduced",
  "not reproduced": "✗ Not reproduced",
  inconclusive: "? Inconclusive",
};

interface PaperProps extends QueueProps {
  paper: (typeof PAPERS)[number];
  shared: Record<string, unknown>;
  histories: History[];
}

function Paper({ paper: { name, domain, claims }, shared, histories, ...props }: PaperProps) {
  const { queue } = props;
  const choices = { ...shared, domain };
  const [reference] = claims[0].presets;
  const sweep = queue.sweeps.value.find((one) => one.name === sweepName(choices, reference));
  const runs = (sweep?.plan.runs ?? []).flatMap((job) => {
    const run = histories.find(({ id }) => id === sweep?.runs[folderOf(job)]);
    return run?.finished
      ? summarize({ ...job, device: run.record.device.name, rows: run.rows })
      : [];
  });
  return (
    <section class="panel wide" aria-label={name}>
      <h2>{name}</h2>
      <table class="claims">
        <thead>
          <tr>
            {["Claim", "The paper", "Here", "Verdict"].map((title) => (
              <th key={title}>{title}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {claims.map((claim) => {
            const { text, paper, bySeed, unit, verdict } = judgeClaim(claim, runs);
            const presets = [...new Set([reference, ...claim.presets])];
            const missing = presets
              .flatMap((preset) => SEEDS.map((seed) => ({ preset, seed })))
              .filter((job) => !runs.some((run) => folderOf(run) === folderOf(job)));
            const isQueued = missing.every((job) => sweep?.waiting.includes(folderOf(job)));
            return (
              <tr key={text}>
                <th scope="row">{text}</th>
                <td>{paper}</td>
                <td>
                  {withInterval(bySeed, unit)}
                  {bySeed.length > 1 && `, ${bySeed.length} seeds`}
                </td>
                <td
                  class={
                    verdict === "reproduced" ? "right" : verdict === "inconclusive" ? "" : "wrong"
                  }
                >
                  {bySeed.length > 0 && <strong class="verdict">{VERDICTS[verdict]}</strong>}
                </td>
                <td class="actions">
                  {missing.length > 0 && (
                    <button
                      type="button"
                      disabled={!props.canTrain || isQueued}
                      onClick={() => enqueue(props, () => queue.add(choices, presets, SEEDS))}
                    >
                      {isQueued ? "Queued" : "Reproduce"}: {missing.length} run
                      {missing.length > 1 && "s"}
                    </button>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}

export function Claims(props: QueueProps) {
  const histories = useHistories(props.session);
  const { domain, dataUse, ...shared } = sharedOf(props.session.draft.choices.value);
  return (
    <>
      <section class="wide" aria-labelledby="claims-title">
        <h2 id="claims-title" class="display">
          Test the papers' claims
        </h2>
        <p class="lead">
          A claim takes three seeds of each method that it compares, at equal tokens, on this
          machine. “Here” is the effect in points, with its 95% interval over seeds. The papers'
          models are far larger, so only the direction can agree. The settings are the lab's:{" "}
          {describeChoices(shared)}.
        </p>
      </section>
      {PAPERS.map((paper) => (
        <Paper key={paper.name} {...props} paper={paper} shared={shared} histories={histories} />
      ))}
    </>
  );
}
