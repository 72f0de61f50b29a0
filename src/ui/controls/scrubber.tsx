import { percent } from "../../run/format.ts";
import type { ViewProps } from "../state/selection.ts";
import type { Session } from "../state/session.ts";
import { domainLabel, PRESET_NAMES } from "./names.ts";
import { statusOf } from "./status.ts";

export function Scrubber({ session, selection }: ViewProps & { session: Session }) {
  const { playback } = selection;
  const recorded = playback.recording.value?.record;
  const [last, steps] = [selection.last.value, selection.steps.value];
  const step = Math.max(selection.step.value, 0);
  return (
    <div class="scrubber">
      <p>
        {recorded && (
          <span id="recording">
            <b class="badge">Recording</b> A real run: {PRESET_NAMES[recorded.settings.preset]} ·{" "}
            {domainLabel(recorded.settings.domain)}.{" "}
          </span>
        )}
        <span id="status">{statusOf(session)}</span>
      </p>
      {(session.loading.value || session.task.value) && (
        <button type="button" onClick={() => session.cancel()}>
          Stop
        </button>
      )}
      <label>
        Step <b>{step}</b>
        <input
          type="range"
          min={0}
          max={steps}
          value={step}
          disabled={!recorded && last < 1}
          style={{ "--done": percent(Math.max(last, 0) / (steps || 1)) }}
          onInput={({ currentTarget }) => {
            if (!recorded)
              currentTarget.valueAsNumber = Math.min(currentTarget.valueAsNumber, last);
            selection.goTo(currentTarget.valueAsNumber);
          }}
        />
      </label>
      {recorded ? (
        <button
          type="button"
          onClick={() => {
            if (playback.playing.value) return playback.seek(last);
            if (step < last) playback.seek(step);
            selection.follow();
            playback.play();
          }}
        >
          {playback.playing.value ? "Hold" : "Play"}
        </button>
      ) : (
        <button
          type="button"
          disabled={selection.pinned.value === undefined}
          onClick={() => selection.follow()}
        >
          Newest
        </button>
      )}
    </div>
  );
}
