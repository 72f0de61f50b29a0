import type { Phase } from "../../methods/method.ts";
import { shownSettings } from "../controls/dials.tsx";
import type { ViewProps } from "../state/selection.ts";
import type { Session } from "../state/session.ts";
import { SlowMotion } from "./slow-motion.tsx";
import { figuresOf, STAGE_NAMES, STAGES } from "./stages.ts";

/** A run's settings are fixed, so on a run it sets up a fork. */
function Freeze({ session, of: role }: { session: Session; of: "scaffolder" | "learner" }) {
  const { draft, run, busy, progress } = session;
  function change(frozen: boolean) {
    session.fork();
    // Left to itself, a fork would be as frozen as its parent.
    const thawed = role === "learner" ? "trained" : "separate";
    draft.choose(role, undefined);
    if (frozen !== (draft.shown.value[role] === "frozen"))
      draft.choose(role, frozen ? "frozen" : thawed);
  }
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={shownSettings(session)[role] === "frozen"}
        disabled={busy.value || (Boolean(run.value) && !progress.value.step)}
        onChange={({ currentTarget }) => change(currentTarget.checked)}
      />
      Freeze the {role === "learner" ? "Learner" : "Scaffolder"}
    </label>
  );
}

/** The stages light up with the phase, and hold the figures of the step that is shown. */
export function Loop({ session, selection }: ViewProps & { session: Session }) {
  const slow = selection.stage.value;
  const phase =
    session.goal.value === "pause" ? selection.playback.phase.value : session.phase.value;
  const { step = 0, groups = [] } = selection.rollouts.value ?? {};
  const row = selection.rows.value[step];
  const figures = step && row ? figuresOf(row, groups) : undefined;
  const isReady = selection.last.value > 0;
  return (
    <section class="panel wide loop" aria-labelledby="loop-title">
      <div class="titled">
        <h2 id="loop-title">The loop</h2>
        <p class="about grow">
          One small language model writes its own problems, and learns from solving them.
        </p>
        <Freeze session={session} of="scaffolder" />
        <Freeze session={session} of="learner" />
        <button
          type="button"
          class="tab"
          aria-pressed={Boolean(slow)}
          disabled={!isReady}
          onClick={() => (slow ? selection.follow() : selection.slowDown("propose"))}
        >
          Slow motion
        </button>
      </div>
      <ol class="stages">
        {STAGE_NAMES.map((stage) => {
          const { actor, phases } = STAGES[stage];
          const isLit = slow ? slow === stage : (phases as (Phase | undefined)[]).includes(phase);
          return (
            <li key={stage} class={actor.toLowerCase()}>
              <button
                type="button"
                aria-current={isLit && "step"}
                disabled={!isReady}
                onClick={() => selection.slowDown(stage)}
              >
                <small>{actor}</small>
                <b>{stage}</b>
                <span>{figures?.[stage] ?? "–"}</span>
              </button>
            </li>
          );
        })}
      </ol>
      {slow && <SlowMotion selection={selection} stage={slow} />}
    </section>
  );
}
