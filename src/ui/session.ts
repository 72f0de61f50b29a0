import { batch, signal } from "@preact/signals";
import type { Phase } from "../methods/method.ts";
import type { LoadProgress } from "../model/engine-host.ts";
import { Coordinator, type RunEvent } from "../run/coordinator.ts";
import { describeRun } from "../run/describe.ts";
import { forecastStepSeconds } from "../run/forecast.ts";
import { messageOf } from "../run/format.ts";
import { Pace } from "../run/pace.ts";
import { isFinished, NO_PROGRESS } from "../run/progress.ts";
import type { MetricsRow } from "../run/records.ts";
import { resolveSettings } from "../run/settings.ts";
import { Workers } from "../run/workers.ts";
import type { Database, StoredRun } from "../store/database.ts";
import { spawnWorker } from "./web-workers.ts";

/** What this tab had open, and whether it was training, so that a reload goes on. */
const TAB_RUN = "run";
const TAB_TRAINING = "training";

/**
 * Gives the function that releases it. Holding a lock also keeps a hidden tab from being frozen.
 */
function lockRun(id: number): Promise<() => void> {
  return new Promise((resolve, reject) =>
    navigator.locks
      .request(
        `run ${id}`,
        { signal: AbortSignal.timeout(2000) },
        () => new Promise<void>((release) => resolve(release)),
      )
      .catch(() =>
        reject(new Error("Another tab has this run open for training. Close it first.")),
      ),
  );
}

/** The run that the page shows, and the driving of its coordinator. */
export class Session {
  readonly runs = signal<StoredRun[]>([]);
  /** None until a new run is first trained. */
  readonly run = signal<StoredRun | undefined>(undefined);
  /** The settings of the next new run that differ from the defaults. */
  readonly choices = signal<Record<string, unknown>>({});
  readonly progress = signal(NO_PROGRESS);
  readonly rows = signal<MetricsRow[]>([]);
  /** What the user has asked for. `busy` stays true until a pause has taken effect. */
  readonly goal = signal<"pause" | "step" | "train">("pause");
  readonly busy = signal(false);
  readonly phase = signal<Phase | undefined>(undefined);
  readonly loading = signal<LoadProgress | undefined>(undefined);
  readonly secondsLeft = signal<number | undefined>(undefined);
  readonly starterStepSeconds = signal<number | undefined>(undefined);
  readonly error = signal<string | undefined>(undefined);

  private workers = this.createWorkers();
  private preloading: Promise<unknown> = Promise.resolve();
  private active?: {
    events: AsyncGenerator<RunEvent>;
    pace: Pace;
    idleSince: number;
    unlock: () => void;
  };

  constructor(readonly database: Database) {}

  /**
   * Shows the tab's run, or else the latest. The starter model loads now, so Train needs no
   * network.
   */
  async start(canTrain: boolean): Promise<void> {
    const runs = await this.database.listRuns();
    const remembered = sessionStorage.getItem(TAB_RUN);
    const run =
      remembered === null ? runs.at(-1) : runs.find(({ id }) => String(id) === remembered);
    this.runs.value = runs;
    await this.show(run);
    if (!canTrain) return;
    if (run && sessionStorage.getItem(TAB_TRAINING)) return void this.pursue("train");
    this.setGoal("pause");
    // If this fails, so does Train, which reports it.
    this.preloading = forecastStepSeconds(this.workers, resolveSettings({})).then(
      (seconds) => (this.starterStepSeconds.value = seconds),
      () => this.restartWorkers(),
    );
  }

  /** Another run, or the dials for a new one. Not while `busy`. */
  async show(run?: StoredRun): Promise<void> {
    this.deactivate();
    const { progress = NO_PROGRESS, rows } = run
      ? await this.database.readHistory(run.id)
      : { rows: [] };
    sessionStorage.setItem(TAB_RUN, String(run?.id));
    batch(() => {
      this.run.value = run;
      this.progress.value = progress;
      this.rows.value = rows;
      this.error.value = this.secondsLeft.value = undefined;
    });
  }

  async deleteRun({ id }: StoredRun): Promise<void> {
    this.deactivate();
    try {
      const unlock = await lockRun(id);
      await this.database.deleteRun(id).finally(unlock);
      this.runs.value = await this.database.listRuns();
      await this.show();
    } catch (error) {
      this.error.value = messageOf(error);
    }
  }

  async pursue(goal: "pause" | "step" | "train"): Promise<void> {
    this.setGoal(goal);
    if (this.busy.value || goal === "pause") return;
    this.busy.value = true;
    this.error.value = undefined;
    try {
      await this.drive();
    } catch (error) {
      // The device may be lost, so the next attempt starts from the checkpoint on new workers.
      if (this.active) this.restartWorkers();
      this.deactivate();
      this.error.value = messageOf(error);
    }
    this.setGoal("pause");
    this.loading.value = undefined;
    this.busy.value = false;
  }

  private async drive(): Promise<void> {
    this.active ??= await this.activate();
    const { events, pace } = this.active;
    pace.skip(performance.now() - this.active.idleSince);
    while (this.goal.value !== "pause") {
      const { value: event, done } = await events.next();
      if (done) return this.deactivate();
      if (event.type === "phase") this.phase.value = event.phase;
      if (event.type !== "committed") continue;
      batch(() => {
        this.progress.value = event.progress;
        this.secondsLeft.value = pace.lap(event.progress);
        if (event.step) this.rows.value = [...this.rows.value, event.step.row];
      });
      if (this.run.value && isFinished(event.progress, this.run.value.record.settings))
        return this.deactivate();
      // Step 0 only measures, so Step goes on through it.
      if (this.goal.value === "step" && event.step?.row.step !== 0) break;
    }
    this.active.idleSince = performance.now();
  }

  private async activate() {
    await this.preloading;
    const run = this.run.value ?? (await this.createRun());
    const unlock = await lockRun(run.id);
    try {
      // Another tab may have moved it on since it was shown.
      await this.show(run);
      const checkpoint = await this.database.readCheckpoint(run.id);
      const coordinator = await Coordinator.open(
        this.workers,
        run.record,
        this.database.storeFor(run.id),
        checkpoint,
      );
      this.loading.value = undefined;
      return {
        events: coordinator.events(),
        pace: new Pace(run.record.settings),
        idleSince: performance.now(),
        unlock,
      };
    } catch (error) {
      unlock();
      this.restartWorkers();
      throw error;
    }
  }

  private async createRun(): Promise<StoredRun> {
    const run = await this.database.addRun(
      await describeRun(this.workers, resolveSettings(this.choices.value)),
    );
    this.runs.value = await this.database.listRuns();
    void navigator.storage.persist();
    return run;
  }

  private deactivate(): void {
    this.active?.unlock();
    this.active = this.phase.value = undefined;
  }

  private setGoal(goal: "pause" | "step" | "train"): void {
    this.goal.value = goal;
    sessionStorage.setItem(TAB_TRAINING, goal === "train" ? "yes" : "");
  }

  private createWorkers(): Workers {
    return new Workers(spawnWorker, (progress) => {
      if (this.busy.value) this.loading.value = progress;
    });
  }

  private restartWorkers(): void {
    this.workers.close();
    this.workers = this.createWorkers();
  }
}
