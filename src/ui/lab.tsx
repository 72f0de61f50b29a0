import type { Parts } from "./app.tsx";
import { Controls } from "./controls/controls.tsx";
import { Scrubber } from "./controls/scrubber.tsx";
import { SkillEditor } from "./own/skill-editor.tsx";
import { YourOwn } from "./own/your-own.tsx";
import type { Panel } from "./state/selection.ts";
import { Guide } from "./teaching/guide.tsx";
import { LESSONS } from "./teaching/lessons.ts";
import { Loop } from "./teaching/loop.tsx";
import { Accuracy } from "./views/accuracy.tsx";
import { Bargains } from "./views/bargains.tsx";
import { Duel } from "./views/duel.tsx";
import { Wall } from "./views/goalposts.tsx";
import { Haggle } from "./views/haggle.tsx";
import { Health } from "./views/health.tsx";
import { Labels } from "./views/labels.tsx";
import { Library } from "./views/library.tsx";
import { PassAtK } from "./views/pass-at-k.tsx";
import { TryIt } from "./views/try-it.tsx";
import { Zones } from "./views/zones.tsx";

export function Lab({
  session,
  selection,
  outlook,
  workbench,
  route,
  canTrain,
}: Parts & { canTrain: boolean }) {
  const [run, lesson = ""] = [session.run.value, route.lesson.value];
  const view = { selection };
  const hiddenDials = route.hiddenDials.value;
  const shows = (panel: Panel) => selection.panels.value?.includes(panel) ?? true;
  const canAsk = canTrain && run && session.progress.value.step > 0;
  return (
    <>
      {Object.hasOwn(LESSONS, lesson) && (
        <Guide key={lesson} {...{ session, selection, route }} name={lesson} />
      )}
      <Controls {...{ workbench, outlook, canTrain, hiddenDials }} />
      <YourOwn workbench={workbench} />
      {!hiddenDials.includes("settings") && <SkillEditor workbench={workbench} />}
      <Scrubber {...view} session={session} />
      {shows("loop") && <Loop {...view} session={session} />}
      {shows("curves") && (
        <>
          <Accuracy {...view} />
          <Zones {...view} />
          <Health {...view} />
          <Bargains {...view} />
          <Labels {...view} />
        </>
      )}
      {shows("goalposts") && (
        <>
          <PassAtK {...view} />
          <Wall {...view} />
        </>
      )}
      {shows("library") && <Library {...view} session={session} />}
      {shows("duel") && <Duel {...view} />}
      {canAsk &&
        (run.record.settings.domain === "bargain" ? (
          <Haggle key={run.id} session={session} run={run.id} />
        ) : (
          <TryIt key={run.id} session={session} run={run} />
        ))}
    </>
  );
}
