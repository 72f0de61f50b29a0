/** One stored step, a stage at a time, following one problem through it. */
import type { Attempt, AttemptGroup, Group, ProposalGroup } from "../../methods/method.ts";
import { percent } from "../../run/format.ts";
import type { ViewProps } from "../state/selection.ts";
import { AttemptCard, ProblemText } from "../views/cards.tsx";
import { Advantages, Movements, NO_UPDATE, watchedIn } from "../views/update.tsx";
import { practisedIn, STAGE_NAMES, STAGES, type Stage } from "./stages.ts";

const MAX_CARDS = 8;

const Nothing = ({ children }: { children: string }) => <p class="empty">{children}</p>;

function Proposals({
  written,
  focus,
  checked,
}: {
  written: ProposalGroup[];
  focus?: AttemptGroup;
  checked: boolean;
}) {
  const isFocus = ({ text }: { text: string }) => text.trim() === focus?.proposal;
  const own = written.find(({ proposals }) => proposals.some(isFocus)) ?? written[0];
  if (!own)
    return <Nothing>Nothing was proposed at this step: its problems come from elsewhere.</Nothing>;
  return (
    <div class="duel">
      <div class="problem">
        <h3>The context</h3>
        <p>{own.prompt}</p>
      </div>
      <ul class="cards">
        {own.proposals.map((proposal, index) => {
          const { text, valid, level, reason } = proposal;
          return (
            <li key={index} class={`card ${!checked ? "invalid" : valid ? "right" : "wrong"}`}>
              <header>
                <strong>
                  {!checked ? `Problem ${index + 1}` : valid ? "✓ Valid" : "✗ Invalid"}
                </strong>
              </header>
              <blockquote>
                {isFocus(proposal) ? <mark class="focus">{text}</mark> : text}
              </blockquote>
              {checked && <p>{valid ? `Level ${level}.` : reason}</p>}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

function Attempts({
  focus,
  written,
  graded,
}: {
  focus: AttemptGroup;
  written: ProposalGroup[];
  graded: boolean;
}) {
  const proposal = written
    .flatMap(({ proposals }) => proposals)
    .find(({ text }) => text.trim() === focus.proposal);
  const shown = ({ text, outcome, correct, reason }: Attempt) => ({
    text,
    outcome,
    ...(graded && { correct, reason }),
  });
  return (
    <div class="duel">
      <div class="problem">
        <ProblemText group={focus} />
        {graded && proposal?.passRate !== undefined && (
          <p>
            It is solved {percent(proposal.passRate, 0)} of the time, so the Scaffolder earns{" "}
            <strong>{proposal.reward.toFixed(2)}</strong>.
          </p>
        )}
      </div>
      <ul class="cards">
        {focus.attempts.map((attempt, index) => (
          <AttemptCard
            key={index}
            attempt={shown(attempt)}
            solution={focus.solution}
            heading={`Answer ${index + 1}`}
            title={
              graded && attempt.movement
                ? `reward ${Number(attempt.movement.reward.toFixed(2))}`
                : ""
            }
          />
        ))}
      </ul>
    </div>
  );
}

function Scene({ stage, groups, replays }: { stage: Stage; groups: Group[]; replays: boolean }) {
  const [watched, practised] = [watchedIn(groups), practisedIn(groups)];
  const written = groups.filter((group) => group.kind === "proposals");
  // Where a problem gets one attempt, its probes show more of how answers differ.
  const focus =
    [watched[0]?.group, ...practised].find((group) => group?.attempts.length > 1) ?? practised[0];
  if (stage === "propose" || stage === "check")
    return <Proposals written={written} focus={focus} checked={stage === "check"} />;
  if (!focus) return <Nothing>The Learner attempted nothing at this step.</Nothing>;
  if (stage === "attempt" || stage === "reward")
    return <Attempts focus={focus} written={written} graded={stage === "reward"} />;
  if (stage !== "replay") {
    if (!watched.length) return <Nothing>{NO_UPDATE}</Nothing>;
    return stage === "update" ? <Movements watched={watched} /> : <Advantages watched={watched} />;
  }
  const kept = practised.flatMap(({ attempts }) => attempts.filter((attempt) => attempt.kept));
  if (!replays) return <Nothing>There was no replay at this step.</Nothing>;
  if (!kept.length)
    return <Nothing>Nothing new was kept. Earlier answers were studied again.</Nothing>;
  return (
    <ul class="cards">
      {kept.slice(0, MAX_CARDS).map(({ advantage, ...attempt }, index) => (
        <AttemptCard key={index} attempt={attempt} title="kept" />
      ))}
    </ul>
  );
}

export function SlowMotion({ selection, stage }: ViewProps & { stage: Stage }) {
  const { step = 0, groups = [] } = selection.rollouts.value ?? {};
  const { length } = STAGE_NAMES;
  // Stages are counted from the first of step 1.
  const place = (Math.max(selection.step.value, 1) - 1) * length + STAGE_NAMES.indexOf(stage);
  const last = selection.playback.recording.value ? selection.steps.value : selection.last.value;
  const goTo = (to: number) =>
    selection.slowDown(STAGE_NAMES[to % length], Math.floor(to / length) + 1);
  return (
    <div class="slow">
      <div class="row">
        <p class="story grow" aria-live="polite">
          <strong>
            Step {step}, {stage}.
          </strong>{" "}
          {STAGES[stage].story}
        </p>
        <button type="button" disabled={place < 1} onClick={() => goTo(place - 1)}>
          ‹ Back
        </button>
        <button
          type="button"
          class="primary"
          disabled={place + 1 >= last * length}
          onClick={() => goTo(place + 1)}
        >
          Next stage ›
        </button>
      </div>
      <Scene
        stage={stage}
        groups={groups}
        replays={"replay/loss" in (selection.rows.value[step] ?? {})}
      />
    </div>
  );
}
