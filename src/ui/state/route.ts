import { batch, signal } from "@preact/signals";
import { messageOf } from "../../run/format.ts";
import { readLinked } from "../../run/link.ts";
import type { Session } from "./session.ts";

export const PLACES = {
  lab: "Lab",
  lessons: "Lessons",
  runs: "Runs",
  rollouts: "Rollouts",
  claims: "Claims",
  storage: "Storage",
};

export type Place = keyof typeof PLACES;

/** The link that this tab last followed, so that a reload keeps the run that it led to. */
const TAB_LINK = "link";
const OWN_KEYS = ["view", "lesson", "hide"];

/** What the address says after its `#`. docs/teaching.md describes it. A link never trains. */
export class Route {
  readonly place = signal<Place>("lab");
  readonly lesson = signal<string | undefined>(undefined);
  readonly hiddenDials = signal<string[]>([]);

  constructor(private readonly session: Session) {}

  start(): Promise<void> {
    addEventListener("hashchange", () => this.follow(true));
    return this.follow(location.hash !== sessionStorage.getItem(TAB_LINK));
  }

  endLesson(place: Place): void {
    this.lesson.value = undefined;
    this.hiddenDials.value = [];
    location.hash = `view=${place}`;
  }

  private async follow(isNew: boolean): Promise<void> {
    const { session } = this;
    const link = new URLSearchParams(location.hash.slice(1));
    const view = link.get("view") ?? "";
    this.place.value = Object.hasOwn(PLACES, view) ? (view as Place) : "lab";
    sessionStorage.setItem(TAB_LINK, location.hash);
    if ([...link.keys()].every((key) => key === "view")) return;
    try {
      const choices = readLinked([...link].filter(([key]) => !OWN_KEYS.includes(key)));
      if (isNew && session.busy.value) throw new Error("Pause the run, and then reload the page.");
      if (isNew) await session.show();
      batch(() => {
        session.draft.choices.value = choices;
        this.hiddenDials.value = link.get("hide")?.split(",") ?? [];
        this.lesson.value = link.get("lesson") ?? undefined;
      });
    } catch (error) {
      sessionStorage.removeItem(TAB_LINK);
      session.error.value = `This link was not followed. ${messageOf(error)}`;
    }
  }
}
