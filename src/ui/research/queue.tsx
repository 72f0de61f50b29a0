import { useState } from "preact/hooks";
import { messageOf } from "../../run/format.ts";
import { presetsFor, readSeeds } from "../../sweep/plan.ts";
import { PRESET_NAMES } from "../controls/names.ts";
import { statusOf } from "../controls/status.ts";
import type { Queue } from "../state/queue.ts";
import type { Session } from "../state/session.ts";

export interface QueueProps {
  session: Session;
  queue: Queue;
  canTrain: boolean;
}

type Choices = Record<string, unknown>;

/** A sweep sets these itself. */
export const sharedOf = ({ preset, seed, ...shared }: Choices): Choices => shared;

export const describeChoices = (choices: Choices): string =>
  Object.entries(choices)
    .map(([name, value]) => `${name} ${value}`)
    .join(", ") || "the defaults";

export async function enqueue({ session, queue }: QueueProps, add: () => Promise<void>) {
  try {
    await add();
    await queue.run();
  } catch (error) {
    session.error.value = messageOf(error);
  }
}

/** How far the queue is, if there is one. */
export function QueueStatus({ session, queue, canTrain }: QueueProps) {
  const [waiting, running] = [queue.waiting.value, queue.running.value];
  if (!waiting.length) return null;
  return (
    <section class="notice mild queue" aria-label="The queue">
      <div class="row">
        <p class="grow">
          <strong>
            {waiting.length} run{waiting.length > 1 && "s"} in the queue.
          </strong>{" "}
          {running && statusOf(session)}
        </p>
        <button
          type="button"
          disabled={!canTrain || (!running && session.busy.value)}
          onClick={() => (running ? session.pursue("pause") : queue.run())}
        >
          {running ? "Pause" : "Start"} the queue
        </button>
        <button type="button" disabled={running} onClick={() => queue.clear()}>
          Empty it
        </button>
      </div>
      {waiting
        .filter(({ key }) => queue.failures.value.has(key))
        .map(({ key, job }) => (
          <p key={key}>
            {job.preset}, seed {job.seed} failed: {queue.failures.value.get(key)}
          </p>
        ))}
    </section>
  );
}

export function QueueForm(props: QueueProps) {
  const { draft } = props.session;
  const { domain, preset } = draft.shown.value;
  const choices = { domain, ...sharedOf(draft.fresh.value) };
  const [seeds, setSeeds] = useState("0-2");
  const [presets, setPresets] = useState<string[]>([preset]);
  const offered = new Set([
    preset,
    ...presets,
    ...presetsFor(choices),
    ...Object.keys(PRESET_NAMES).filter((one) => !one.includes("/")),
  ]);
  return (
    <section class="panel wide stack" aria-labelledby="queue-title">
      <h2 id="queue-title">Queue seeds × presets</h2>
      <p class="about">
        They run one after another while this tab is open, and go on after a reload. All sample as
        many tokens as the first that you tick. They take the lab's settings for a new run:{" "}
        {describeChoices(choices)}.
      </p>
      <div class="checks">
        {[...offered].map((name) => (
          <label key={name} class="check">
            <input
              type="checkbox"
              checked={presets.includes(name)}
              onChange={({ currentTarget }) =>
                setPresets(
                  currentTarget.checked
                    ? [...presets, name]
                    : presets.filter((one) => one !== name),
                )
              }
            />
            {name}
          </label>
        ))}
      </div>
      <div class="row">
        <label>
          Seeds
          <input value={seeds} onInput={({ currentTarget }) => setSeeds(currentTarget.value)} />
        </label>
        <button
          type="button"
          class="primary"
          disabled={!props.canTrain || !presets.length}
          onClick={() =>
            enqueue(props, () => props.queue.add(choices, presets, readSeeds(seeds), true))
          }
        >
          Queue them
        </button>
      </div>
    </section>
  );
}
