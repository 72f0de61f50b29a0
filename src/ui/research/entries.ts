/** All that a run sampled or keeps, as the rows of one list. */
import type { Group } from "../../methods/method.ts";
import type { Source } from "../../store/source.ts";

export const KINDS = {
  attempts: "Attempt",
  probes: "Probe",
  proposals: "Proposal",
  evaluation: "Held-out",
  goalpost: "Goalpost",
  replay: "Replay buffer",
  buffer: "Problem buffer",
};

export const VERDICTS = {
  right: "✓ Right",
  wrong: "✗ Wrong",
  accepted: "✓ Accepted",
  rejected: "✗ Rejected",
};

export interface Entry {
  kind: keyof typeof KINDS;
  verdict: keyof typeof VERDICTS;
  step?: number;
  prompt: string;
  text: string;
  reason?: string;
  advantage?: number;
}

/** Empty for any. */
export type Filter = Record<"kind" | "verdict" | "step" | "words", string>;

/** A chain's proposals are among the step's proposals too. */
function entriesOf(group: Group, step: number): Entry[] {
  if (group.kind === "chain" || group.kind === "library") return [];
  const common = { kind: group.kind, step, prompt: group.prompt };
  if (group.kind !== "proposals") {
    return group.attempts.map(({ text, correct, reason, advantage }) => ({
      ...common,
      ...{ text, reason, advantage },
      verdict: correct ? "right" : "wrong",
    }));
  }
  return group.proposals.map(({ text, valid, kept = valid, reason, advantage }) => ({
    ...common,
    ...{ text, reason, advantage },
    verdict: kept ? "accepted" : "rejected",
  }));
}

/** Every word must occur, in any letter case. */
function matcherFor({ kind, verdict, step, words }: Filter) {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  return (entry: Entry) => {
    if ((kind && entry.kind !== kind) || (verdict && entry.verdict !== verdict)) return false;
    if (step && entry.step !== Number(step)) return false;
    if (!wanted.length) return true;
    const text = `${entry.text}\n${entry.prompt}\n${entry.reason ?? ""}`.toLowerCase();
    return wanted.every((word) => text.includes(word));
  };
}

/** So that the page answers while a long run is searched. */
const SLICE_MS = 12;

/** It reads each step once. */
export class Entries {
  private readonly byStep: Entry[][] = [];

  constructor(private readonly source: Source) {}

  /** Up to step `last`. Nothing, if it is told to stop. */
  async search(filter: Filter, last: number, signal: AbortSignal): Promise<Entry[] | undefined> {
    const matches = matcherFor(filter);
    const found: Entry[] = [];
    let restAt = performance.now() + SLICE_MS;
    for (let step = 0; step <= last; step++) {
      this.byStep[step] ??= (await this.source.readGroups(step)).flatMap((group) =>
        entriesOf(group, step),
      );
      for (const entry of this.byStep[step]) if (matches(entry)) found.push(entry);
      if (performance.now() > restAt) {
        await new Promise((resolve) => setTimeout(resolve));
        restAt = performance.now() + SLICE_MS;
      }
      if (signal.aborted) return undefined;
    }
    const { replay, buffer } = await this.source.readState();
    const kept = [
      ...replay.map(
        ({ role, step, message = "", text = "" }): Entry => ({
          kind: "replay",
          verdict: role === "learner" ? "right" : "accepted",
          ...{ step, text },
          prompt: message,
        }),
      ),
      ...buffer.map(
        ({ prompt, proposal }): Entry => ({
          kind: "buffer",
          verdict: "accepted",
          prompt,
          text: proposal,
        }),
      ),
    ];
    return signal.aborted ? undefined : found.concat(kept.filter(matches));
  }
}
