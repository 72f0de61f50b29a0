import { useEffect, useState } from "preact/hooks";
import type { Route } from "../state/route.ts";
import type { ViewProps } from "../state/selection.ts";
import type { Session } from "../state/session.ts";
import { LESSONS, linkTo, type Page } from "./lessons.ts";
import { Odds } from "./odds.tsx";

export function Lessons() {
  return (
    <section class="wide" aria-labelledby="lessons-title">
      <h2 id="lessons-title" class="display">
        Five lessons in self-play
      </h2>
      <p class="lead">
        Each takes a few minutes, and walks through recordings of real runs. They need no GPU. Each
        is a link that you can share, with its settings and seed.
      </p>
      <ol class="lessons">
        {Object.entries(LESSONS).map(([name, { title, question }]) => (
          <li key={name}>
            <a class="panel" href={linkTo(name)}>
              <h3>{title}</h3>
              <p>{question}</p>
              <span>Start ›</span>
            </a>
          </li>
        ))}
      </ol>
    </section>
  );
}

interface Props extends ViewProps {
  session: Session;
  route: Route;
  name: string;
}

/** The lesson that is being taken. */
export function Guide({ session, selection, route, name }: Props) {
  const { title, pages } = LESSONS[name];
  const [index, setIndex] = useState(0);
  function stage({ preset, step, stage, view, panels }: Page) {
    session.draft.choose("preset", preset);
    selection.follow();
    selection.open(undefined, view);
    selection.panels.value = panels;
    selection.playback.seek(step ?? 1);
    if (step === undefined) selection.playback.play();
    if (stage) selection.slowDown(stage, step);
  }
  async function turnTo(next: number) {
    await session.show();
    setIndex(next);
    stage(pages[next]);
  }
  // After a reload, a run that the reader began stays in view.
  useEffect(() => {
    if (!session.stored.value) stage(pages[0]);
    return () => {
      selection.panels.value = undefined;
    };
  }, []);
  const busy = session.busy.value;
  return (
    <section class="panel wide guide" aria-labelledby="guide-title">
      <div class="titled">
        <h2 id="guide-title">{title}</h2>
        <span class="about grow">
          {index + 1} of {pages.length}
          {busy && ". Pause the run to turn the page."}
        </span>
        <button type="button" disabled={busy || !index} onClick={() => turnTo(index - 1)}>
          ‹ Previous
        </button>
        {index + 1 < pages.length ? (
          <button type="button" class="primary" disabled={busy} onClick={() => turnTo(index + 1)}>
            Continue ›
          </button>
        ) : (
          <button type="button" class="primary" onClick={() => route.endLesson("lessons")}>
            More lessons
          </button>
        )}
        <button
          type="button"
          class="quiet"
          aria-label="Leave the lesson"
          onClick={() => route.endLesson("lab")}
        >
          ✕
        </button>
      </div>
      <div class={pages[index].hasOdds ? "halves" : ""}>
        <p class="story" aria-live="polite">
          {pages[index].text}
        </p>
        {pages[index].hasOdds && <Odds />}
      </div>
    </section>
  );
}
