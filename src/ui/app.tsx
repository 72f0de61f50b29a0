import type { ReadonlySignal } from "@preact/signals";
import type { AdapterSummary } from "../gpu/adapter-summary.ts";
import { formatBytes } from "../run/format.ts";
import { NoWebGpu } from "./controls/no-webgpu.tsx";
import { Notices } from "./controls/notices.tsx";
import { RunMenu } from "./controls/run-menu.tsx";
import { Lab } from "./lab.tsx";
import type { Offline } from "./offline/offline.ts";
import { Storage } from "./offline/storage.tsx";
import { Claims } from "./research/claims.tsx";
import { QueueForm, QueueStatus } from "./research/queue.tsx";
import { Rollouts } from "./research/rollouts.tsx";
import { Runs } from "./research/runs.tsx";
import type { Outlook } from "./state/outlook.ts";
import type { Queue } from "./state/queue.ts";
import { PLACES, type Route } from "./state/route.ts";
import type { Selection } from "./state/selection.ts";
import type { Session } from "./state/session.ts";
import type { Workbench } from "./state/workbench.ts";
import { Lessons } from "./teaching/guide.tsx";

export interface Parts {
  session: Session;
  selection: Selection;
  outlook: Outlook;
  workbench: Workbench;
  route: Route;
  queue: Queue;
  offline: Offline;
  /** `null` if there is none, and nothing until the browser has said. */
  adapter: ReadonlySignal<AdapterSummary | null | undefined>;
}

function Footer({ session, selection, adapter: { value: adapter } }: Parts) {
  const [run, recorded] = [session.run.value, selection.playback.recording.value?.record];
  const software = ", a software adapter: it computes on the CPU, far slower than a GPU";
  return (
    <footer>
      {recorded &&
        `The recording is of seed ${recorded.settings.seed}, and was made on ${recorded.device.name}. `}
      {adapter && `Training here runs on ${adapter.name}${adapter.software ? software : ""}. `}
      {run && `This run takes up to ${formatBytes(run.record.gpuBytes)} of GPU memory. `}
      {session.draft.endpoint.value.url
        ? "Only your endpoint is sent anything. "
        : "Nothing is sent anywhere. "}
      {adapter && <a href="speed.html">Time the engine on this device.</a>}
    </footer>
  );
}

export function App(parts: Parts) {
  const { session, selection, route, queue, offline, adapter } = parts;
  const place = route.place.value;
  const canTrain = adapter.value !== null;
  const queueing = { session, queue, canTrain };
  return (
    <>
      <header class="masthead">
        <h1>
          <img src="icon.svg" alt="" width={26} height={26} />
          Stretchlab
        </h1>
        <nav aria-label="Sections">
          {Object.entries(PLACES).map(([name, label]) => (
            <a key={name} href={`#view=${name}`} aria-current={name === place && "page"}>
              {label}
            </a>
          ))}
        </nav>
        <RunMenu session={session} />
      </header>
      <main>
        {!canTrain && <NoWebGpu />}
        <QueueStatus {...queueing} />
        {/* It stays, so that a lesson, a typed problem and a dialogue outlast a look elsewhere. */}
        <div class="place" hidden={place !== "lab"}>
          <Lab {...parts} canTrain={canTrain} />
        </div>
        {place === "lessons" && <Lessons />}
        {place === "runs" && [
          <Runs key="runs" session={session} />,
          <QueueForm key="queue" {...queueing} />,
        ]}
        {place === "rollouts" && <Rollouts selection={selection} />}
        {place === "claims" && <Claims {...queueing} />}
        {place === "storage" && <Storage session={session} offline={offline} />}
      </main>
      <Notices session={session} />
      <Footer {...parts} />
    </>
  );
}
