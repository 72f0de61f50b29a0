import { batch, computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { Group } from "../../methods/method.ts";
import { lastStep } from "../../run/progress.ts";
import { isEvaluated } from "../../run/records.ts";
import type { Source } from "../../store/source.ts";
import type { Stage } from "../teaching/stages.ts";
import type { Playback } from "./playback.ts";
import type { Session } from "./session.ts";

export type View = "attempts" | "proposals" | "update" | "evaluation" | "chain" | "goalpost";

export type Panel = "loop" | "curves" | "goalposts" | "library" | "duel";

interface Rollouts {
  step: number;
  groups: Group[];
}

export interface ViewProps {
  selection: Selection;
}

/** These exist only at the steps that were evaluated. */
const isMeasured = (view?: View) => view === "evaluation" || view === "goalpost";

/** The run or recording that all the views show, the step that they show, and its rollouts. */
export class Selection {
  readonly source = computed((): Source | undefined => {
    const stored = this.session.stored.value;
    return stored ? this.session.database.sourceOf(stored) : this.playback.recording.value;
  });
  readonly settings = computed(() => this.source.value?.record.settings);
  readonly rows = computed(
    () => (this.session.stored.value ? this.session : this.playback).rows.value,
  );
  /** The planned number. */
  readonly steps = computed(() => {
    const stored = this.session.stored.value;
    if (stored) return lastStep(this.session.progress.value, stored.record.settings);
    return (this.playback.recording.value?.rows.length ?? 1) - 1;
  });
  /** None follows the newest step. */
  readonly pinned = signal<number | undefined>(undefined);
  /** None is the method's own. */
  readonly view = signal<View | undefined>(undefined);
  /** One level of the held-out problems, or one of the goalposts. */
  readonly part = signal<number | undefined>(undefined);
  /** Where slow motion has got to. */
  readonly stage = signal<Stage | undefined>(undefined);
  /** The only panels that a lesson's page wants. */
  readonly panels = signal<Panel[] | undefined>(undefined);
  readonly last = computed(() => this.rows.value.length - 1);
  readonly step = computed(() => Math.min(this.pinned.value ?? Infinity, this.last.value));
  /** The latest evaluation at or before the step. */
  readonly evaluated = computed(() =>
    this.rows.value.slice(0, this.step.value + 1).findLast(isEvaluated),
  );
  /** Step 0 has nothing but its evaluation. */
  readonly shownView = computed((): View => {
    const view = this.view.value;
    if (this.step.value === 0 && !isMeasured(view)) return "evaluation";
    return view ?? (this.settings.value?.method === "gasp" ? "chain" : "attempts");
  });
  /** Of the step, and of the evaluation if the view is of that. */
  readonly rollouts = signal<Rollouts | undefined>(undefined);
  private readonly measured = signal<Rollouts | undefined>(undefined);
  readonly viewed = computed(
    () => (isMeasured(this.shownView.value) ? this.measured : this.rollouts).value,
  );

  constructor(
    private readonly session: Session,
    readonly playback: Playback,
  ) {
    computed(() => session.stored.value?.id ?? playback.file.value).subscribe(() => {
      this.pinned.value = this.view.value = this.part.value = this.stage.value = undefined;
      this.rollouts.value = this.measured.value = this.panels.value = undefined;
    });
    this.keepRead(this.rollouts, this.step);
    this.keepRead(
      this.measured,
      computed(() => (isMeasured(this.shownView.value) ? this.evaluated.value?.step : undefined)),
    );
  }

  /** A recording stops, so that what was opened can be read. */
  open(step: number | undefined, view?: View, part?: number): void {
    batch(() => {
      this.playback.playing.value = false;
      this.pinned.value = step;
      this.view.value = view;
      this.part.value = part;
    });
  }

  /** A recording can be taken past what it has played. */
  goTo(step: number): void {
    batch(() => {
      if (!this.session.stored.value) this.playback.seek(Math.max(step, this.last.value));
      this.pinned.value = step < this.last.value || this.stage.value ? step : undefined;
    });
  }

  slowDown(stage: Stage, step = Math.max(this.step.value, 1)): void {
    batch(() => {
      this.stage.value = stage;
      this.goTo(step);
    });
  }

  /** Back to the newest step, at full speed. */
  follow(): void {
    this.pinned.value = this.stage.value = undefined;
  }

  private keepRead(into: Signal<Rollouts | undefined>, wanted: ReadonlySignal<number | undefined>) {
    effect(() => {
      const [source, step = -1] = [this.source.value, wanted.value];
      let current = true;
      if (!source || step < 0) into.value = undefined;
      else
        void source.readGroups(step).then((groups) => {
          if (current) into.value = { step, groups };
        });
      return () => {
        current = false;
      };
    });
  }
}
