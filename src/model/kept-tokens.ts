import { NODE_WORDS, type PrefixTree } from "./prefix-tree.ts";

/** The tokens whose keys and values are in the cache, as a tree of its slots. */
export class KeptTokens {
  /** The slots in use. */
  size = 0;
  private readonly slots = new Map<string, number>();

  /** `parent` is the slot of the token before, or -1. */
  add(parent: number, token: number, slot: number): void {
    this.slots.set(`${parent} ${token}`, slot);
    this.size = Math.max(this.size, slot + 1);
  }

  /** Adds tokens that stand in these slots, from the start of a sequence. */
  addPath(tokens: number[], path: number[]): void {
    for (const [position, slot] of path.entries())
      this.add(path[position - 1] ?? -1, tokens[position], slot);
  }

  /**
   * Gives a slot to each token that has none. The nodes are those of the new slots, each linked to
   * the first of the `count` sequences of a prompt that passes through it.
   */
  extend(prompts: number[][], count: number): PrefixTree {
    const nodes: number[] = [];
    const paths = prompts.map((prompt, index) => {
      let parent = -1;
      return prompt.map((token, position) => {
        const slot = this.slots.get(`${parent} ${token}`) ?? this.size;
        if (slot === this.size) {
          this.add(parent, token, slot);
          nodes.push(token, position, index * count, 0);
        }
        parent = slot;
        return slot;
      });
    });
    return {
      size: nodes.length / NODE_WORDS,
      nodes: Int32Array.from(nodes),
      paths: new Map(paths.entries()),
    };
  }
}
