import { computed, signal } from "@preact/signals";
import { describeRun } from "../../run/describe.ts";
import { messageOf } from "../../run/format.ts";
import { isFinished } from "../../run/progress.ts";
import { resolveSettings } from "../../run/settings.ts";
import type { Workers } from "../../run/workers.ts";
import type { StoredSweep } from "../../store/database.ts";
import { extendPlan, folderOf, type Job, referenceOf } from "../../sweep/plan.ts";
import { type Session, STOPPED } from "./session.ts";

const TAB_QUEUE = "queue";
/** A lost device fails one try, and the next goes on from the checkpoint. */
const TRIES = 2;

type Choices = Record<string, unknown>;

/** Runs of equal settings belong to one sweep, so that none is made twice. */
export const sweepName = (choices: Choices, reference: string): string =>
  JSON.stringify([reference, Object.entries(choices).sort()]);

/** Seeds x presets, trained one after another. It outlives the tab. */
export class Queue {
  readonly sweeps = signal<StoredSweep[]>([]);
  readonly running = signal(false);
  /** Why a job was passed over. It is tried again at the next start. */
  readonly failures = signal(new Map<string, string>());
  readonly waiting = computed(() =>
    this.sweeps.value.flatMap((sweep) =>
      sweep.plan.runs
        .filter((job) => sweep.waiting.includes(folderOf(job)))
        .map((job) => ({ sweep, job, key: sweep.name + folderOf(job) })),
    ),
  );

  constructor(private readonly session: Session) {}

  get wasRunning(): boolean {
    return Boolean(sessionStorage.getItem(TAB_QUEUE));
  }

  async refresh(): Promise<void> {
    this.sweeps.value = await this.session.database.listSweeps();
  }

  /** The first preset sets the others' tokens. Only with `withFiles` do they get the draft's files. */
  async add(choices: Choices, presets: string[], seeds: number[], withFiles = false) {
    const inputs = withFiles ? this.session.draft.inputs.value : {};
    const { choices: shared, runs: jobs } = extendPlan(undefined, choices, presets, seeds);
    // Files of one name may differ.
    const hasFiles = Object.values(inputs).some(Boolean);
    const name = sweepName(shared, presets[0]) + (hasFiles ? Date.now() : "");
    await this.session.database.changeSweep(name, (earlier) => ({
      name,
      inputs,
      plan: extendPlan(earlier?.plan, shared, presets, seeds),
      runs: earlier?.runs ?? {},
      waiting: [...new Set([...(earlier?.waiting ?? []), ...jobs.map(folderOf)])],
    }));
    await this.refresh();
  }

  /** The runs that have begun stay. */
  async clear(): Promise<void> {
    for (const { name } of this.sweeps.value)
      await this.session.database.changeSweep(name, (sweep) => sweep && { ...sweep, waiting: [] });
    await this.refresh();
  }

  /** Until no job is left, or the run is paused. */
  async run(): Promise<void> {
    if (this.running.value) return;
    const { session } = this;
    await navigator.locks.request(TAB_QUEUE, { ifAvailable: true }, async (lock) => {
      if (!lock || session.busy.value) {
        session.note.value = `The runs are queued, but ${lock ? "this tab is busy. Start the queue under Runs when it is free" : "another tab is working on the queue"}.`;
        return;
      }
      this.setRunning(true);
      this.failures.value = new Map();
      try {
        await this.drain();
      } catch (error) {
        session.error.value = messageOf(error);
      }
      this.setRunning(false);
    });
  }

  private async drain(): Promise<void> {
    const { session } = this;
    for (;;) {
      await this.refresh();
      const next = this.waiting.value.find(({ key }) => !this.failures.value.has(key));
      if (!next) return;
      // Or the machine would sleep. The browser grants it only to a tab that is in view.
      const awake = await navigator.wakeLock.request().catch(() => undefined);
      const finished = await this.train(next.sweep.name, next.job).finally(() => awake?.release());
      const error = session.error.value;
      if (!finished && (!error || error.startsWith(STOPPED))) return;
      if (error) this.failures.value = new Map(this.failures.value).set(next.key, error);
      else {
        await session.database.changeSweep(
          next.sweep.name,
          (sweep) =>
            sweep && {
              ...sweep,
              waiting: sweep.waiting.filter((one) => one !== folderOf(next.job)),
            },
        );
      }
    }
  }

  private async train(name: string, job: Job): Promise<boolean> {
    const { session } = this;
    for (let tries = 0; tries < TRIES; tries++) {
      await this.refresh();
      const sweep = this.sweeps.value.find((one) => one.name === name) as StoredSweep;
      await session.show(await this.runOf(sweep, job));
      if (!session.isFinished)
        await session.pursue("train", (workers) => this.create(workers, sweep, job));
      if (!session.error.value || session.error.value.startsWith(STOPPED)) break;
    }
    return session.isFinished;
  }

  private async runOf(sweep: StoredSweep, job: Job) {
    const runs = await this.session.database.listRuns();
    return runs.find(({ id }) => id === sweep.runs[folderOf(job)]);
  }

  private async create(workers: Workers, sweep: StoredSweep, job: Job) {
    const { plan, inputs, name } = sweep;
    const settings = resolveSettings({ ...plan.choices, ...job });
    const preset = referenceOf(plan);
    if (job.preset !== preset && !settings.tokens) {
      const reference = await this.runOf(sweep, { ...job, preset });
      const { progress } = reference ? await this.session.database.readHistory(reference.id) : {};
      if (!reference || !progress || !isFinished(progress, reference.record.settings))
        throw new Error(`It gets the tokens of ${preset} at its seed, which has not finished.`);
      settings.tokens = progress.tokens;
    }
    const record = await describeRun(workers, settings, inputs);
    return this.session.addRun({ record, inputs, steps: [] }, { sweep: name, job: folderOf(job) });
  }

  private setRunning(running: boolean): void {
    this.running.value = running;
    sessionStorage.setItem(TAB_QUEUE, running ? "yes" : "");
  }
}
