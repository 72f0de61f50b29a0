import { describeForecast } from "../../run/forecast.ts";
import { formatBytes, formatDuration, messageOf } from "../../run/format.ts";
import { writeLinked } from "../../run/link.ts";
import type { Outlook } from "../state/outlook.ts";
import type { Session } from "../state/session.ts";
import type { Workbench } from "../state/workbench.ts";
import { Dials } from "./dials.tsx";

/** The size of a new run and its time on this device, or the time left. */
function cost({ run, secondsLeft }: Session, { forecast }: Outlook): string {
  if (run.value) return secondsLeft.value ? `${formatDuration(secondsLeft.value)} left` : "";
  if (!forecast.value) return "";
  const { downloadBytes, runSeconds } = forecast.value;
  return `${downloadBytes ? `${formatBytes(downloadBytes)} · ` : ""}about ${formatDuration(runSeconds)}`;
}

async function copyLink({ run, draft, note, error }: Session): Promise<void> {
  try {
    const link = writeLinked(run.value?.record.settings ?? draft.resolve());
    await navigator.clipboard.writeText(new URL(`#${link}`, location.href).href);
    note.value = "A link with these settings and this seed is on the clipboard.";
  } catch (fault) {
    error.value = messageOf(fault);
  }
}

interface Props {
  workbench: Workbench;
  outlook: Outlook;
  canTrain: boolean;
  hiddenDials: string[];
}

export function Controls({
  workbench: { session, isOpen },
  outlook,
  canTrain,
  hiddenDials,
}: Props) {
  const going = session.goal.value !== "pause";
  const ended = !canTrain || Boolean(session.task.value) || session.isFinished;
  return (
    <section class="panel wide controls" aria-label="Controls">
      <div class="buttons">
        <button
          type="button"
          id="train"
          class="primary"
          disabled={ended}
          onClick={() => session.pursue(going ? "pause" : "train")}
        >
          {going ? "Pause" : "Train"}
          <small>{cost(session, outlook)}</small>
        </button>
        <button type="button" disabled={ended || going} onClick={() => session.pursue("step")}>
          Step
        </button>
      </div>
      <div class="settings">
        <Dials session={session} hidden={hiddenDials}>
          <button
            type="button"
            class="quiet"
            hidden={hiddenDials.includes("settings")}
            aria-expanded={isOpen.value}
            onClick={() => (isOpen.value = !isOpen.value)}
          >
            Bring your own
          </button>
          <button type="button" class="quiet" onClick={() => copyLink(session)}>
            Copy link
          </button>
        </Dials>
        {!session.run.value && canTrain && (
          <p class="about" id="forecast">
            {outlook.forecast.value
              ? describeForecast(outlook.forecast.value).join(" · ")
              : (outlook.trouble.value ?? "Sizing up this model…")}
          </p>
        )}
      </div>
    </section>
  );
}
