import type { Problem } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { Activity, Group, MethodEvent, MethodState, Metrics } from "../methods/method.ts";
import { Policy } from "../methods/policy.ts";
import { stretchStep } from "../methods/stretch.ts";
import { warmUpStep } from "../methods/warm-up.ts";
import type { Engine, EngineInfo } from "../model/engine.ts";
import { type Evaluation, evaluate, evaluationMetrics } from "./evaluation.ts";
import type { Checkpoint, Progress, RunRecord, RunStore, StepRecord } from "./records.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

export type RunEvent =
  | MethodEvent
  /** A warm-up step or a step is done and stored. */
  | { type: "committed"; progress: Progress; step?: StepRecord };

const ADAPTER = "policy";

export const NO_PROGRESS: Progress = { step: 0, tokens: 0, warmupLosses: [] };

export const isFinished = ({ step }: Progress, { steps }: Settings): boolean => step > steps;

export const isWarmingUp = ({ warmupLosses }: Progress, { warmupSteps }: Settings): boolean =>
  warmupLosses.length < warmupSteps;

/**
 * Takes a run from its checkpoint to its end. It only waits on workers, so it never blocks its
 * thread.
 */
export class Coordinator {
  private constructor(
    readonly info: EngineInfo,
    private readonly settings: Settings,
    private readonly engine: Engine,
    private readonly verifier: Verifier,
    private readonly heldOut: Problem[],
    private readonly store: RunStore,
    private progress: Progress,
    private readonly state: MethodState,
  ) {}

  static async open(
    workers: Workers,
    record: RunRecord,
    store: RunStore,
    checkpoint?: Checkpoint,
  ): Promise<Coordinator> {
    const { settings } = record;
    const { engine, verifier } = await workers.open(settings, record);
    const info = await engine.info();
    if (info.weightsHash !== record.weightsHash) {
      throw new Error(`The weights of ${settings.model} are not those that this run started with.`);
    }
    const heldOut = await verifier.holdOut(settings.evalSplit, settings.evalProblems);
    if (checkpoint) await engine.restore(ADAPTER, checkpoint.adapter);
    else
      await engine.createAdapter(ADAPTER, { rank: settings.rank, alpha: settings.alpha }, [
        settings.seed,
      ]);
    const { progress = NO_PROGRESS, replay = [] } = checkpoint ?? {};
    return new Coordinator(info, settings, engine, verifier, heldOut, store, progress, { replay });
  }

  /** The rest of the run. It is paused for as long as the next event is not asked for. */
  async *events(): AsyncGenerator<RunEvent> {
    while (isWarmingUp(this.progress, this.settings)) {
      const { warmupLosses } = this.progress;
      const rawAccuracy = this.progress.rawAccuracy ?? (yield* this.evaluate()).accuracy;
      const loss = yield* warmUpStep(this.contextAt(warmupLosses.length + 1));
      yield await this.commit({
        ...this.progress,
        rawAccuracy,
        warmupLosses: [...warmupLosses, loss],
      });
    }
    while (!isFinished(this.progress, this.settings)) {
      const context = this.contextAt(this.progress.step);
      const groups: Group[] = [];
      const metrics: Metrics = {};
      for await (const event of this.takeStep(context)) {
        if (event.type === "groups") groups.push(...event.groups);
        if (event.type === "metrics") Object.assign(metrics, event.metrics);
        yield event;
      }
      const { step } = context;
      const tokens = this.progress.tokens + context.policy.sampledTokens;
      // A mean of nothing, such as the pass rate when no proposal was valid, is left out.
      const known = Object.entries(metrics).filter(([, value]) => Number.isFinite(value));
      const row = { step, tokens, ...Object.fromEntries(known) };
      yield await this.commit({ ...this.progress, step: step + 1, tokens }, { row, groups });
    }
  }

  private async *takeStep(context: ReturnType<Coordinator["contextAt"]>): Activity {
    const { step } = context;
    const { rawAccuracy, warmupLosses } = this.progress;
    if (step > 0) yield* stretchStep(context);
    else if (rawAccuracy !== undefined) {
      const loss = warmupLosses[warmupLosses.length - 1];
      yield {
        type: "metrics",
        metrics: { "warmup/raw_accuracy": rawAccuracy, "warmup/loss": loss },
      };
    }
    if (step % this.settings.evalEvery === 0 || step === this.settings.steps) {
      yield { type: "metrics", metrics: evaluationMetrics(yield* this.evaluate()) };
    }
  }

  private contextAt(step: number) {
    const { settings, verifier, state } = this;
    return { step, settings, verifier, state, policy: new Policy(this.engine, ADAPTER) };
  }

  /** On a policy of its own, whose tokens are not counted. */
  private async *evaluate(): Activity<Evaluation> {
    yield { type: "phase", phase: "evaluate" };
    const { result, groups } = await evaluate(
      this.contextAt(0),
      this.heldOut,
      this.settings.maxAnswerTokens,
    );
    yield { type: "groups", groups };
    return result;
  }

  private async commit(progress: Progress, step?: StepRecord): Promise<RunEvent> {
    await this.store.commit(
      { progress, ...this.state, adapter: await this.engine.snapshot(ADAPTER) },
      step,
    );
    this.progress = progress;
    return { type: "committed", progress, step };
  }
}
