/** The Learner's dialogues. All take each turn together, on the keys and values of the last. */
import { type Exchange, oneLine, writeTranscript } from "../domains/dialogue.ts";
import type { Problem, Verdict } from "../domains/domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import { MAX_SEQUENCES } from "../model/engine.ts";
import { spell } from "../model/sequence.ts";
import { Random } from "../rl/random.ts";
import { share } from "../rl/statistics.ts";
import type { Attempt } from "./method.ts";
import { type Policy, type Rollout, type Sampling, sequenceOf } from "./policy.ts";

type Players = { policy: Policy; verifier: Verifier };

/** A dialogue as of one turn. Its rollout's tokens are the Learner's alone. */
interface Thread {
  problem: Problem;
  exchanges: Exchange[];
  rollout: Rollout;
  /** The partner's last reply, which the Learner is to hear next. */
  pending: number[];
  over: boolean;
  before?: Thread;
}

const promptOf = ({ rollout, pending }: Thread) => [
  ...spell(sequenceOf(rollout)).tokens,
  ...pending,
];

const copies = (threads: Thread[], count: number) =>
  threads.flatMap((thread) => Array<Thread>(count).fill(thread));

const inGroups = <Item>(items: Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

async function open(policy: Policy, problems: Problem[]): Promise<Thread[]> {
  const prompts = await policy.encode(problems.map(({ prompt }) => prompt));
  return problems.map((problem, index) => {
    const rollout = { prompt: prompts[index], tokens: [], logprobs: [], text: "", finished: false };
    return { problem, exchanges: [], rollout, pending: [], over: false };
  });
}

/** Each thread after one more turn. One that is cut off, or has no room left, ends unfinished. */
async function takeTurn({ policy, verifier }: Players, threads: Thread[], sampling: Sampling) {
  const turns = (await policy.complete(threads.map(promptOf), sampling)).map((one) => one.at(0));
  const talks = threads.map(({ problem, exchanges }, index) => ({
    problem,
    earlier: exchanges,
    said: oneLine(turns[index]?.text ?? ""),
  }));
  const answered = talks.filter((_, index) => turns[index]?.finished);
  const replies = await verifier.respond(answered);
  const encoded = await policy.encodeFollowUps(replies.map(({ text }) => text));
  let next = 0;
  return threads.map((before, index): Thread => {
    const { rollout, pending, exchanges } = before;
    const turn = turns[index];
    if (!turn) return { ...before, over: true, rollout: { ...rollout, finished: false } };
    const [reply, heard] = turn.finished ? [replies[next], encoded[next++]] : [];
    const all = [...exchanges, { said: talks[index].said, reply: reply?.text ?? "" }];
    return {
      ...before,
      before,
      exchanges: all,
      pending: heard ?? [],
      over: reply?.over ?? true,
      rollout: {
        prompt: rollout.prompt,
        message: before.problem.prompt,
        tokens: [...rollout.tokens, ...turn.tokens],
        logprobs: [...rollout.logprobs, ...turn.logprobs],
        heard: rollout.heard
          ? [...rollout.heard, { at: rollout.tokens.length, tokens: pending }]
          : [],
        text: writeTranscript(all),
        finished: turn.finished,
      },
    };
  });
}

/** Each thread after at most `turns` more. */
async function play(players: Players, threads: Thread[], sampling: Sampling, turns: number) {
  const played: Thread[] = [];
  for (const [index, batch] of inGroups(threads, MAX_SEQUENCES).entries()) {
    for (let turn = 0; turn < turns && batch.some(({ over }) => !over); turn++) {
      const live = batch.flatMap(({ over }, place) => (over ? [] : place));
      const cache = { toCome: 2 * (turns - turn) * sampling.maxTokens, continues: turn > 0 };
      const taken = await takeTurn(
        players,
        live.map((place) => batch[place]),
        { ...sampling, count: 1, seed: [...sampling.seed, index, turn], cache },
      );
      for (const [at, place] of live.entries()) batch[place] = taken[at];
    }
    played.push(...batch);
  }
  return played;
}

const judgeAll = ({ verifier }: Players, groups: Thread[][]): Promise<Verdict[][]> =>
  verifier.judge(
    groups.map(([{ problem }]) => problem),
    groups.map((group) => group.map(({ exchanges }) => exchanges)),
  );

/** For each problem, `count` whole dialogues. It has none if it leaves no room for a turn. */
export async function converse(
  players: Players,
  problems: Problem[],
  sampling: Sampling,
  turns: number,
): Promise<{ groups: Rollout[][]; verdicts: Verdict[][] }> {
  const threads = copies(await open(players.policy, problems), sampling.count);
  const ended = inGroups(await play(players, threads, sampling, turns), sampling.count);
  return {
    groups: ended.map((group) => group.flatMap(({ rollout }) => (rollout.heard ? rollout : []))),
    verdicts: await judgeAll(players, ended),
  };
}

/**
 * As in STRETCH's paper: `count` replies at one turn of a dialogue, each worth the share of its
 * simulated continuations that succeed. Only the reply is a rollout.
 */
export async function valueReplies(
  players: Players,
  problems: Problem[],
  sampling: Sampling,
  { turns, continuations }: { turns: number; continuations: number },
): Promise<{ groups: Rollout[][]; verdicts: Omit<Attempt, "advantage">[][] }> {
  const stage = (name: string) => ({ ...sampling, seed: [...sampling.seed, name] });
  const random = new Random(...stage("turn").seed);
  const whole = await play(players, await open(players.policy, problems), stage("lead"), turns);
  const states = whole.map((last) => {
    let state = last.before ?? last;
    for (let back = random.integer(0, state.exchanges.length); back > 0; back--)
      state = state.before ?? state;
    return state;
  });
  const replies = await play(players, copies(states, sampling.count), stage("reply"), 1);
  const ends = await play(players, copies(replies, continuations), stage("continue"), turns);
  const judged = (await judgeAll(players, inGroups(ends, sampling.count * continuations))).flat();

  const valued = inGroups(judged, continuations).map((verdicts, index) => {
    const own = ends.slice(index * continuations, (index + 1) * continuations);
    const value = share(verdicts, ({ correct }) => correct);
    const typical = verdicts.findIndex(({ correct }) => correct === value >= 0.5);
    const turn = replies[index].exchanges.length;
    return { ...verdicts[typical], text: own[typical].rollout.text, value, turn };
  });
  const rollouts = replies.map(({ rollout, exchanges }, index): Rollout[] => {
    const state = states[Math.floor(index / sampling.count)];
    const from = state.rollout.tokens.length;
    const [tokens, logprobs] = [rollout.tokens.slice(from), rollout.logprobs.slice(from)];
    const [text, { finished }] = [writeTranscript(exchanges), rollout];
    const asked = { prompt: promptOf(state), message: rollout.message };
    return tokens.length ? [{ ...asked, tokens, logprobs, text, finished }] : [];
  });
  return {
    groups: inGroups(rollouts, sampling.count).map((group) => group.flat()),
    verdicts: inGroups(valued, sampling.count),
  };
}
