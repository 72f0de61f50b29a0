/** What the Learner's probes say by majority. */
import type { Verifier } from "../domains/verifier.ts";
import type { Solved } from "./solve.ts";

export interface Vote {
  /** Each probe's, in canonical form. Nothing for one that is malformed or cut off. */
  answers: (string | undefined)[];
  /** The most common one. Of several, the first. */
  label?: string;
  /** Of all the probes, those that give the label. */
  share: number;
  tied: boolean;
  /** Whether the label is in truth right. Only this field knows. */
  right: boolean;
}

export async function votesOn(verifier: Verifier, solved: Solved[]): Promise<Vote[]> {
  const read = await verifier.canonical(
    solved.map(({ rollouts }) => rollouts.map(({ text, finished }) => (finished ? text : ""))),
  );
  return read.map((answers, index) => {
    const given = answers.filter((answer) => answer !== undefined);
    const [top = [], second = []] = [...Map.groupBy(given, String).values()].sort(
      (a, b) => b.length - a.length,
    );
    return {
      answers,
      label: top[0],
      share: top.length && top.length / answers.length,
      tied: top.length === second.length,
      right: top.length > 0 && solved[index].group.attempts[answers.indexOf(top[0])].correct,
    };
  });
}
