import type { Sequence, WeightedSequence } from "./engine.ts";
import type { PrefixTree } from "./prefix-tree.ts";
import { spell } from "./sequence.ts";

export type Scored = Sequence & Partial<WeightedSequence>;

/**
 * The tokens that a tree's nodes predict, each once, with the weights of all who share it summed.
 */
export function collectTargets(tree: PrefixTree, sequences: Scored[]) {
  const byNode: Map<number, { weight: number; index: number }>[] = [];
  const targetsOf = new Map<number, { index: number }[]>();
  for (const [sequence, path] of tree.paths) {
    const { completion, weights } = sequences[sequence];
    const { places } = spell(sequences[sequence]);
    const own = completion.map((token, at) => {
      const node = path[places[at] - 1];
      byNode[node] ??= new Map();
      const target = byNode[node].get(token) ?? { weight: 0, index: 0 };
      byNode[node].set(token, target);
      target.weight += weights?.[at] ?? 0;
      return target;
    });
    targetsOf.set(sequence, own);
  }
  const headNodes: number[] = [];
  const headRowOf = new Int32Array(tree.size).fill(-1);
  const starts = [0];
  const flat: { token: number; weight: number }[] = [];
  byNode.forEach((targets, node) => {
    headRowOf[node] = headNodes.push(node) - 1;
    for (const [token, target] of targets)
      target.index = flat.push({ token, weight: target.weight }) - 1;
    starts.push(flat.length);
  });
  const packed = new Float32Array(flat.flatMap(({ weight }) => [0, weight]));
  const words = new Uint32Array(packed.buffer);
  for (const [index, { token }] of flat.entries()) words[2 * index] = token;
  return { headNodes, headRowOf, starts, packed, count: flat.length, targetsOf };
}
