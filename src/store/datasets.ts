/** Rollouts in TRL's conversational formats. Held-out problems and goalposts stay out, since these are to train on. */
import { readTranscript } from "../domains/dialogue.ts";
import {
  type Attempt,
  type AttemptGroup,
  type Group,
  type ProposalGroup,
  rewardOf,
} from "../methods/method.ts";
import type { Message } from "../model/engine.ts";
import { asJsonLines } from "../model/json.ts";
import { zoneOf } from "../rl/zones.ts";
import type { WholeRun } from "../run/records.ts";

interface Sample {
  /** The messages between the problem and the text, in a dialogue. */
  history: Message[];
  text: string;
  label: boolean;
  reward: number;
}

const user = (content: string): Message => ({ role: "user", content });
const assistant = (content: string): Message => ({ role: "assistant", content });

const isTraining = (group: Group): group is AttemptGroup | ProposalGroup =>
  ["proposals", "probes", "attempts"].includes(group.kind);

/** A dialogue gives a sample for each turn that was trained on, so no seller's words are a completion. */
function samplesIn(attempt: Attempt): Sample[] {
  const { text, correct: label, outcome, turn } = attempt;
  const scores = { label, reward: rewardOf(attempt) };
  if (!outcome) return [{ history: [], text, ...scores }];
  const exchanges = readTranscript(text);
  const messages = exchanges.flatMap(({ said, reply }) => [assistant(said), user(reply)]);
  return exchanges
    .map(({ said }, at) => ({ history: messages.slice(0, 2 * at), text: said, ...scores }))
    .filter((_, at) => turn === undefined || turn === at + 1);
}

/** A proposal counts as good when it was a stretch. */
const samplesOf = (group: AttemptGroup | ProposalGroup): Sample[] =>
  group.kind === "proposals"
    ? group.proposals.map(({ text, passRate = 0, reward }) => ({
        history: [],
        text,
        label: zoneOf(passRate) === "stretch",
        reward,
      }))
    : group.attempts.flatMap(samplesIn);

/** `rowsOf` gets the samples of one prompt. */
const dataset =
  (rowsOf: (samples: Sample[]) => object[]) =>
  ({ steps }: WholeRun): Blob =>
    new Blob(
      steps.flatMap(({ row: { step }, groups }) =>
        groups.filter(isTraining).flatMap((group) => {
          const role = group.kind === "proposals" ? "scaffolder" : "learner";
          const byHistory = Map.groupBy(samplesOf(group), ({ history }) => JSON.stringify(history));
          return [...byHistory.values()].map((samples) => {
            const prompt = [user(group.prompt), ...samples[0].history];
            return asJsonLines(rowsOf(samples).map((row) => ({ prompt, ...row, role, step })));
          });
        }),
      ),
    );

const distinct = (samples: Sample[]) => [...new Set(samples.map(({ text }) => text))];
const goodIn = (samples: Sample[]) => distinct(samples.filter(({ label }) => label));

export const allRollouts = dataset((samples) =>
  samples.map(({ text, label, reward }) => ({ completion: [assistant(text)], label, reward })),
);

export const goodRollouts = dataset((samples) =>
  goodIn(samples).map((text) => ({ completion: [assistant(text)] })),
);

/** A turn that led to a success is never the rejected one. */
export const rolloutPairs = dataset((samples) => {
  const good = goodIn(samples);
  return distinct(samples)
    .filter((text) => good.length && !good.includes(text))
    .map((text, index) => ({
      chosen: [assistant(good[index % good.length])],
      rejected: [assistant(text)],
    }));
});
