import { signal } from "@preact/signals";
import { render } from "preact";
import { type AdapterSummary, requestAdapter, summarize } from "../gpu/adapter-summary.ts";
import { messageOf } from "../run/format.ts";
import { Database } from "../store/database.ts";
import { App } from "./app.tsx";
import { Offline } from "./offline/offline.ts";
import { Outlook } from "./state/outlook.ts";
import { Playback } from "./state/playback.ts";
import { Queue } from "./state/queue.ts";
import { Route } from "./state/route.ts";
import { Selection } from "./state/selection.ts";
import { Session } from "./state/session.ts";
import { Workbench } from "./state/workbench.ts";
import "./styles/page.css";

const say = (text: string) =>
  render(
    <p class="notice" role="alert">
      {text}
    </p>,
    document.body,
  );

try {
  const database = await Database.open(() =>
    say("Close the other tabs of Stretchlab: they run an older version."),
  );
  const session = new Session(database);
  const [route, queue, offline] = [new Route(session), new Queue(session), new Offline(session)];
  await Promise.all([session.start(), queue.refresh()]);
  await route.start();
  const adapter = signal<AdapterSummary | null | undefined>(undefined);
  render(
    <App
      {...{ session, route, queue, offline, adapter }}
      selection={new Selection(session, new Playback(session))}
      outlook={new Outlook(session, adapter)}
      workbench={new Workbench(session)}
    />,
    document.body,
  );
  // The recording plays meanwhile: a browser can take seconds to find its adapter.
  const found = await (navigator.gpu && requestAdapter(navigator.gpu))?.catch(() => null);
  if (found) void (queue.wasRunning ? queue.run() : session.resume());
  adapter.value = found ? summarize(found) : null;
  if (import.meta.env.PROD) void offline.start();
} catch (error) {
  say(`Stretchlab could not open its storage in this browser. ${messageOf(error)}`);
}
