/** Problems that take several turns: the Learner speaks, and a partner replies. */
import type { Problem, Verdict } from "./domain.ts";

export interface Exchange {
  said: string;
  reply: string;
}

export interface Reply {
  text: string;
  over: boolean;
}

/** A dialogue in which the Learner has just spoken. */
export interface Talk<Data = unknown> {
  problem: Problem<Data>;
  earlier: Exchange[];
  said: string;
}

export interface Dialogue<Data = unknown> {
  respond(talk: Talk<Data>): Reply;
  /** It goes by the words alone, so the partner may be a model or a person. */
  judge(problem: Problem<Data>, exchanges: Exchange[]): Verdict;
}

/** So that a turn cannot pass for several. */
export const oneLine = (text: string): string => text.trim().replace(/\s+/g, " ");

export const writeTranscript = (exchanges: Exchange[]): string =>
  exchanges
    .flatMap(({ said, reply }) => [`Buyer: ${said}`, ...(reply ? [`Seller: ${reply}`] : [])])
    .join("\n");

/** A line that names no speaker is the Learner's. */
export function readTranscript(text: string): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const line of text.split("\n").filter((one) => one.trim())) {
    const [label = "", speaker = "buyer"] = /^\s*(buyer|seller)\s*:/i.exec(line) ?? [];
    const words = oneLine(line.slice(label.length));
    if (speaker.toLowerCase() === "buyer") exchanges.push({ said: words, reply: "" });
    else if (exchanges.length) exchanges[exchanges.length - 1].reply = words;
  }
  return exchanges;
}
