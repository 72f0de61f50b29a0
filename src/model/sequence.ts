import type { Sequence } from "./engine.ts";

/** All of a sequence's tokens in order, and the place of each of its completion's among them. */
export function spell({ prompt, completion, heard = [] }: Sequence) {
  const tokens = [...prompt];
  const places = completion.map((token, index) => {
    for (const said of heard) if (said.at === index) tokens.push(...said.tokens);
    return tokens.push(token) - 1;
  });
  return { tokens, places };
}
