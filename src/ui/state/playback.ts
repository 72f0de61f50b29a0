import { batch, computed, effect, signal } from "@preact/signals";
import type { Phase } from "../../methods/method.ts";
import type { MetricsRow } from "../../run/records.ts";
import { fileOf, openRecording, type Recording, recordingFor } from "../../store/recording.ts";
import type { Session } from "./session.ts";

const PHASE_MS = 330;
/** So that the first screen has curves on it. */
const OPENING_STEP = 10;
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** The phases that a step went through, from what it measured. */
const phasesOf = (row: MetricsRow): Phase[] => [
  ...("scaffolder/valid" in row ? (["propose"] as const) : []),
  "attempt",
  "update",
  ...("replay/loss" in row ? (["replay"] as const) : []),
];

async function load(file: string): Promise<Recording> {
  const response = await fetch(file);
  return openRecording(new Uint8Array(await response.arrayBuffer()));
}

/** While no run is shown, the recording that is nearest to the dials plays. */
export class Playback {
  readonly recording = signal<Recording | undefined>(undefined);
  /** The last step that has been played. */
  private readonly played = signal(1);
  readonly playing = signal(false);
  readonly phase = signal<Phase | undefined>(undefined);
  readonly rows = computed(() => this.recording.value?.rows.slice(0, this.played.value + 1) ?? []);
  readonly file = computed(() =>
    this.session.stored.value ? undefined : fileOf(recordingFor(this.session.draft.shown.value)),
  );

  constructor(private readonly session: Session) {
    this.file.subscribe((file) => {
      batch(() => {
        this.recording.value = undefined;
        this.played.value = STILL.matches ? Infinity : OPENING_STEP;
        this.playing.value = !STILL.matches;
      });
      if (!file) return;
      const ifWanted = (act: () => void) => file === this.file.value && act();
      load(file).then(
        (recording) => ifWanted(() => (this.recording.value = recording)),
        () => ifWanted(() => (session.note.value = "The recording did not load.")),
      );
    });
    effect(() => {
      const next = this.recording.value?.rows[this.played.value + 1];
      if (this.recording.value && !next) this.playing.value = false;
      if (!next || !this.playing.value) return;
      const phases = phasesOf(next);
      this.phase.value = phases.shift();
      const timer = setInterval(() => {
        if (phases.length) this.phase.value = phases.shift();
        else this.played.value++;
      }, PHASE_MS);
      return () => {
        clearInterval(timer);
        this.phase.value = undefined;
      };
    });
  }

  /** Stops at a step. */
  seek(step: number): void {
    batch(() => {
      this.playing.value = false;
      this.played.value = step;
    });
  }

  /** From the start, if it is at the end. */
  play(): void {
    batch(() => {
      if (this.rows.value.length === this.recording.value?.rows.length) this.played.value = 1;
      this.playing.value = true;
    });
  }
}
