import { batch, computed, signal } from "@preact/signals";
import type { Phase } from "../../methods/method.ts";
import type { LoadProgress } from "../../model/engine-host.ts";
import { Coordinator, type RunEvent } from "../../run/coordinator.ts";
import { describeRun } from "../../run/describe.ts";
import { forkRun } from "../../run/fork.ts";
import { messageOf } from "../../run/format.ts";
import { Pace } from "../../run/pace.ts";
import { isFinished, NO_PROGRESS } from "../../run/progress.ts";
import type { MetricsRow } from "../../run/records.ts";
import { resolveSettings } from "../../run/settings.ts";
import { NoEmbedder, Workers } from "../../run/workers.ts";
import type { Database, StoredRun } from "../../store/database.ts";
import { spawnWorker } from "../platform/web-workers.ts";
import { Draft } from "./draft.ts";

/** What this tab had open, and whether it was training, so that a reload goes on. */
const TAB_RUN = "run";
const TAB_TRAINING = "training";

export const STOPPED = "Stopped.";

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

/** Makes and stores the run that is to be trained. */
type Create = (workers: Workers) => Promise<StoredRun>;

/** The run that the page shows, and the driving of its coordinator. */
export class Session {
  readonly runs = signal<StoredRun[]>([]);
  /** None until a new run is first trained. */
  readonly run = signal<StoredRun | undefined>(undefined);
  readonly draft = new Draft();
  /** The run whose `rows` and `progress` these are: the shown one, or the one about to be forked. */
  readonly stored = computed(() => this.run.value ?? this.draft.parent.value);
  readonly progress = signal(NO_PROGRESS);
  readonly rows = signal<MetricsRow[]>([]);
  /** What the user has asked for. `busy` stays true until a pause has taken effect. */
  readonly goal = signal<"pause" | "step" | "train">("pause");
  readonly busy = signal(false);
  readonly phase = signal<Phase | undefined>(undefined);
  readonly loading = signal<LoadProgress | undefined>(undefined);
  readonly secondsLeft = signal<number | undefined>(undefined);
  /** What is being done, other than training. */
  readonly task = signal<string | undefined>(undefined);
  readonly note = signal<string | undefined>(undefined);
  readonly error = signal<string | undefined>(undefined);
  /** The error is that there is no embedding model. */
  readonly lacksEmbedder = signal(false);

  private readonly workers = new Workers({
    spawn: spawnWorker,
    access: () => this.draft.access.value,
    chatEndpoint: () => this.draft.endpoint.value,
    onNote: (note) => (this.note.value = note),
    onProgress: (progress) => {
      if (this.busy.value) this.loading.value = progress.share < 1 ? progress : undefined;
    },
  });
  /** The engine takes one call at a time, so all else waits for this. */
  private background: Promise<unknown> = Promise.resolve();
  private active?: {
    events: AsyncGenerator<RunEvent>;
    pace: Pace;
    idleSince: number;
    unlock: () => void;
  };

  constructor(readonly database: Database) {}

  get isFinished(): boolean {
    const run = this.run.value;
    return run !== undefined && isFinished(this.progress.value, run.record.settings);
  }

  /** Shows the tab's run, or else the latest. */
  async start(): Promise<void> {
    const runs = await this.database.listRuns();
    const remembered = sessionStorage.getItem(TAB_RUN);
    this.runs.value = runs;
    await this.show(
      remembered === null ? runs.at(-1) : runs.find(({ id }) => String(id) === remembered),
    );
  }

  /** Goes on after a reload. Otherwise the starter model loads now, so that Train starts at once. */
  resume(): void {
    if (this.busy.value) return;
    if (this.run.value && sessionStorage.getItem(TAB_TRAINING)) return void this.pursue("train");
    this.setGoal("pause");
    // If this fails, so does Train, which reports it.
    this.inBackground((workers) => workers.open(resolveSettings({}))).catch(() =>
      this.workers.close(),
    );
  }

  /** Short work that the user has not asked for. Not while `busy`. */
  inBackground<Result>(work: (workers: Workers) => Promise<Result>): Promise<Result> {
    const result = this.background.then(() => work(this.workers));
    this.background = result.catch(() => {});
    return result;
  }

  /** Work other than training. A paused run goes on from its checkpoint afterwards. */
  async perform(task: string, work: (workers: Workers) => Promise<unknown>): Promise<void> {
    if (this.busy.value) {
      this.error.value = "The page is busy. Pause the run, or wait, and try again.";
      return;
    }
    this.deactivate();
    this.task.value = task;
    await this.whileBusy(() => work(this.workers));
    this.task.value = undefined;
  }

  /** Stops the task, or a download. What has been downloaded stays cached. */
  cancel(): void {
    this.workers.close(STOPPED);
  }

  async addRun(...run: Parameters<Database["addRun"]>): Promise<StoredRun> {
    const stored = await this.database.addRun(...run);
    this.runs.value = await this.database.listRuns();
    void navigator.storage.persist();
    return stored;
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
      this.draft.forkFrom(undefined);
      this.progress.value = progress;
      this.rows.value = rows;
      this.error.value = this.secondsLeft.value = undefined;
    });
  }

  /** The dials for a new run that goes on from the shown one's last step. Not while `busy`. */
  fork(): void {
    const run = this.run.value;
    if (!run) return;
    const ended = this.isFinished;
    this.deactivate();
    batch(() => {
      this.draft.forkFrom(run);
      this.run.value = this.secondsLeft.value = undefined;
      if (!ended) return;
      this.draft.choose("tokens", 0);
      this.draft.choose("steps", 2 * (this.progress.value.step - 1) || 10);
    });
  }

  async deleteRun({ id }: StoredRun): Promise<void> {
    this.deactivate();
    try {
      const unlock = await lockRun(id);
      await this.database.deleteRun(id).finally(unlock);
      this.runs.value = await this.database.listRuns();
      if (this.stored.value?.id === id) await this.show();
    } catch (error) {
      this.error.value = messageOf(error);
    }
  }

  /** With no run shown, it makes the draft's, unless it is given another way to `create` one. */
  async pursue(goal: "pause" | "step" | "train", create = this.createDraft): Promise<void> {
    if (this.task.value) return;
    this.setGoal(goal);
    if (this.busy.value || goal === "pause") return;
    await this.whileBusy(() => this.drive(create));
    this.setGoal("pause");
  }

  private async whileBusy(work: () => Promise<unknown>): Promise<void> {
    this.busy.value = true;
    this.error.value = this.note.value = undefined;
    try {
      await this.background;
      await work();
    } catch (error) {
      // The device may be lost, so the next attempt starts from the checkpoint on new workers.
      if (this.active || /^The GPU/.test(messageOf(error))) this.workers.close();
      this.deactivate();
      const wasTraining = !this.task.value && this.run.value && this.rows.value.length > 0;
      const comfort = wasTraining
        ? " The finished steps are safe, and Train goes on from them."
        : "";
      this.lacksEmbedder.value = error instanceof NoEmbedder;
      this.error.value = messageOf(error) + comfort;
    }
    this.loading.value = undefined;
    this.busy.value = false;
  }

  private async drive(create: Create): Promise<void> {
    this.active ??= await this.activate(this.run.value ?? (await create(this.workers)));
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
      if (this.isFinished) return this.deactivate();
      // Step 0 only measures, so Step goes on through it.
      if (this.goal.value === "step" && event.step?.row.step !== 0) break;
    }
    this.active.idleSince = performance.now();
  }

  private async activate(run: StoredRun) {
    const unlock = await lockRun(run.id);
    try {
      // Another tab may have moved it on since it was shown.
      await this.show(run);
      const { checkpoint, inputs } = await this.database.readRun(run.id);
      const coordinator = await Coordinator.open(
        this.workers,
        run.record,
        this.database.storeFor(run.id),
        checkpoint,
        inputs,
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
      throw error;
    }
  }

  private readonly createDraft: Create = async (workers) => {
    const { parent, inputs } = this.draft;
    const settings = this.draft.resolve();
    if (parent.value) {
      const whole = await this.database.readRun(parent.value.id, true);
      return this.addRun(await forkRun(workers, whole, settings));
    }
    const record = await describeRun(workers, settings, inputs.value);
    return this.addRun({ record, inputs: inputs.value, steps: [] });
  };

  private deactivate(): void {
    this.active?.unlock();
    this.active = this.phase.value = undefined;
  }

  private setGoal(goal: "pause" | "step" | "train"): void {
    this.goal.value = goal;
    sessionStorage.setItem(TAB_TRAINING, goal === "train" ? "yes" : "");
  }
}
