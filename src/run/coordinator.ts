import type { Chat } from "../chat/chat.ts";
import type { Problem } from "../domains/domain.ts";
import type { ProblemSet } from "../domains/sets/problem-set.ts";
import type { Verifier } from "../domains/verifier.ts";
import { ExternalScaffolder } from "../methods/external-scaffolder.ts";
import type {
  Activity,
  Group,
  MethodEvent,
  MethodState,
  Metrics,
  Similarity,
  StepContext,
} from "../methods/method.ts";
import { type OwnMethod, STEPS } from "../methods/methods.ts";
import { Policy } from "../methods/policy.ts";
import { warmUpStep } from "../methods/warm-up.ts";
import type { Engine, EngineInfo } from "../model/engine.ts";
import { sum } from "../rl/statistics.ts";
import { type Evaluation, evaluate, evaluationMetrics, passMetrics } from "./evaluation.ts";
import { measureGoalposts, placeInSearch, searchStep } from "./goalposts.ts";
import {
  isFinished,
  isSearching,
  isWarmingUp,
  lastStep,
  NO_PROGRESS,
  type Progress,
  searchLength,
} from "./progress.ts";
import { firstGoalposts, openRealSet } from "./real-set.ts";
import {
  type Checkpoint,
  POLICY,
  type RunInputs,
  type RunRecord,
  type RunStore,
  type StepRecord,
} from "./records.ts";
import type { Settings } from "./settings.ts";
import { firstSkills } from "./skills.ts";
import type { Workers } from "./workers.ts";

export type RunEvent =
  | MethodEvent
  /** A step is done and stored, or a step of the warm-up or the search is done. */
  | { type: "committed"; progress: Progress; step?: StepRecord };

/** A step before step 0 can be quicker than storing its checkpoint, which gets this share of time. */
const EARLY_STORING = 0.05;

/** The adapter that the search for goalposts trains, and throws away. */
const SEARCH = "search";

/** The adapter of a Scaffolder that does not share the Learner's. */
const OWN = "scaffolder";

/** Each role's adapter. `null` is the base model. A frozen Learner cannot share its own. */
const adaptersOf = ({ scaffolder, learner }: Settings) => {
  const shared = learner === "frozen" ? OWN : POLICY;
  return {
    learner: POLICY,
    scaffolder: { shared, separate: OWN, frozen: OWN, untrained: null, external: null }[scaffolder],
  };
};

export const adapterNames = (settings: Settings): string[] =>
  [
    ...new Set([...Object.values(adaptersOf(settings)), searchLength(settings) ? SEARCH : null]),
  ].filter((name) => name !== null);

/** The run's own model, and its verifier with the held-out problems set aside. */
export async function openRun(workers: Workers, record: RunRecord, problems?: ProblemSet) {
  const { settings } = record;
  const { engine, verifier } = await workers.open(settings, problems, record);
  const info = await engine.info();
  if (info.weightsHash !== record.weightsHash) {
    throw new Error(`The weights of ${settings.model} are not those that this run started with.`);
  }
  const heldOut = await verifier.holdOut(settings.evalSplit, settings.evalProblems);
  return { engine, verifier, info, heldOut };
}

/** What a run works with. */
interface Parts {
  engine: Engine;
  verifier: Verifier;
  similarity: Similarity;
  chat: Chat;
  heldOut: Problem[];
  realSet: Problem[];
  store: RunStore;
  step: OwnMethod["step"];
}

/**
 * Takes a run from its checkpoint to its end. It only waits on workers, so it never blocks its
 * thread.
 */
export class Coordinator {
  private storeAfter = 0;

  private constructor(
    readonly info: EngineInfo,
    private readonly settings: Settings,
    private readonly parts: Parts,
    private progress: Progress,
    private readonly state: MethodState,
  ) {}

  static async open(
    workers: Workers,
    record: RunRecord,
    store: RunStore,
    checkpoint?: Checkpoint,
    inputs: RunInputs = {},
    method?: OwnMethod,
  ): Promise<Coordinator> {
    const { settings } = record;
    if (record.ownMethod !== method?.name)
      throw new Error(
        `This run's method is ${record.ownMethod}, so only the program that began it can go on with it.`,
      );
    const { similarity } = await workers.openEmbedder(settings);
    const chat = await workers.openChat(settings);
    const { info, ...opened } = await openRun(workers, record, inputs.problems);
    const { engine } = opened;
    const { rank, alpha, seed } = settings;
    for (const name of adapterNames(settings)) {
      if (checkpoint) await engine.restore(name, checkpoint.adapters[name]);
      else if (inputs.start) await engine.restore(name, inputs.start);
      else await engine.createAdapter(name, { rank, alpha }, [seed, name]);
    }
    const realSet = await openRealSet(opened, settings, (text) => workers.note(text));
    const { progress = NO_PROGRESS, replay = [], buffer = [] } = checkpoint ?? {};
    const goalposts = checkpoint?.goalposts ?? (await firstGoalposts(settings, inputs, realSet));
    const skills = checkpoint?.skills ?? (await firstSkills(opened.verifier, settings, inputs));
    const parts = {
      ...opened,
      similarity,
      chat,
      realSet,
      store,
      step: method?.step ?? STEPS[settings.method],
    };
    return new Coordinator(info, settings, parts, progress, { replay, buffer, goalposts, skills });
  }

  /** The rest of the run. It is paused for as long as the next event is not asked for. */
  async *events(): AsyncGenerator<RunEvent> {
    yield* this.warmUp();
    yield* this.search();
    const goalposts = this.state.goalposts?.problems ?? [];
    await this.parts.verifier.exclude(goalposts);
    const keys = new Set(goalposts.map(({ key }) => key));
    this.parts.realSet = this.parts.realSet.filter(({ key }) => !keys.has(key));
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
      const tokens = this.tokensAfter(context);
      // A mean of nothing, such as the pass rate when no proposal was valid, is left out.
      const known = Object.entries(metrics).filter(([, value]) => Number.isFinite(value));
      const row = { step, tokens, ...Object.fromEntries(known) };
      yield await this.commit({ ...this.progress, step: step + 1, tokens }, { row, groups });
    }
  }

  private async *warmUp(): AsyncGenerator<RunEvent> {
    while (isWarmingUp(this.progress, this.settings)) {
      let { warmupLosses, rawAccuracy } = this.progress;
      if (this.settings.warmupLearner) rawAccuracy ??= (yield* this.evaluate()).accuracy;
      const loss = yield* warmUpStep(this.contextAt(warmupLosses.length + 1));
      this.progress = { ...this.progress, rawAccuracy, warmupLosses: [...warmupLosses, loss] };
      yield await this.commitEarly(!isWarmingUp(this.progress, this.settings));
    }
  }

  private async *search(): AsyncGenerator<RunEvent> {
    const { engine } = this.parts;
    while (isSearching(this.progress, this.settings)) {
      const { searched = 0 } = this.progress;
      if (placeInSearch(searched, this.settings).step === 1)
        await engine.restore(SEARCH, { ...(await engine.snapshot(POLICY)), optimizer: undefined });
      const policy = new Policy(engine, SEARCH);
      const players = { learner: policy, scaffolder: policy };
      yield* searchStep(searched, { ...this.contextAt(0), players });
      this.progress = { ...this.progress, searched: searched + 1 };
      yield await this.commitEarly(!isSearching(this.progress, this.settings));
    }
  }

  private async *takeStep(context: StepContext<Settings>): Activity {
    const { step } = context;
    const { rawAccuracy = Number.NaN, warmupLosses } = this.progress;
    if (step > 0) yield* this.parts.step(context);
    else {
      const loss = warmupLosses.at(-1) ?? Number.NaN;
      yield {
        type: "metrics",
        metrics: { "warmup/raw_accuracy": rawAccuracy, "warmup/loss": loss },
      };
    }
    const next = { ...this.progress, step: step + 1, tokens: this.tokensAfter(context) };
    if (step % this.settings.evalEvery === 0 || isFinished(next, this.settings)) {
      yield { type: "metrics", metrics: evaluationMetrics(yield* this.evaluate()) };
      yield* this.evaluateBySampling(step);
    }
  }

  private contextAt(step: number): StepContext<Settings> {
    const { settings, state } = this;
    const { engine, verifier, similarity, chat, realSet } = this.parts;
    const names = adaptersOf(settings);
    const frozen = settings.learner === "frozen" && !isWarmingUp(this.progress, settings);
    const learner = new Policy(engine, names.learner, frozen);
    const scaffolder =
      settings.scaffolder === "external"
        ? new ExternalScaffolder(engine, chat, verifier)
        : names.scaffolder === names.learner
          ? learner
          : new Policy(engine, names.scaffolder);
    const players = { learner, scaffolder };
    return {
      step,
      lastStep: lastStep(this.progress, settings),
      settings,
      verifier,
      similarity,
      chat,
      realSet,
      state,
      players,
    };
  }

  private tokensAfter({ players }: StepContext<Settings>): number {
    const policies = [...new Set(Object.values(players))];
    return this.progress.tokens + sum(policies.map(({ sampledTokens }) => sampledTokens));
  }

  /** A policy of its own, whose tokens are not counted. */
  private get examinee() {
    return { policy: new Policy(this.parts.engine, POLICY), verifier: this.parts.verifier };
  }

  private async *evaluate(): Activity<Evaluation> {
    yield { type: "phase", phase: "evaluate" };
    const { maxAnswerTokens } = this.settings;
    const { result, groups } = await evaluate(this.examinee, this.parts.heldOut, maxAnswerTokens);
    yield { type: "groups", groups };
    return result;
  }

  private async *evaluateBySampling(step: number): Activity {
    const { settings, examinee, parts, state } = this;
    const { evalSamples: k, seed, maxAnswerTokens } = settings;
    if (k) {
      const { groups } = await evaluate(examinee, parts.heldOut, maxAnswerTokens, { k, seed });
      yield { type: "metrics", metrics: passMetrics(groups, k) };
    }
    if (!state.goalposts) return;
    const { metrics, groups } = await measureGoalposts(
      examinee,
      state.goalposts.problems,
      settings,
      step,
    );
    yield { type: "groups", groups };
    yield { type: "metrics", metrics };
  }

  private async commitEarly(endsStage: boolean): Promise<RunEvent> {
    const started = performance.now();
    if (endsStage || started >= this.storeAfter) {
      await this.commit(this.progress);
      this.storeAfter = started + (performance.now() - started) / EARLY_STORING;
    }
    return { type: "committed", progress: this.progress };
  }

  private async commit(progress: Progress, step?: StepRecord): Promise<RunEvent> {
    const adapters: Checkpoint["adapters"] = {};
    for (const name of adapterNames(this.settings))
      adapters[name] = await this.parts.engine.snapshot(name);
    await this.parts.store.commit({ progress, ...this.state, adapters }, step);
    this.progress = progress;
    return { type: "committed", progress, step };
  }
}
