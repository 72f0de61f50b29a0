/** Words in a node: token, position, parent, end. See `Node` in shaders/lib/batch.wgsl. */
export const NODE_WORDS = 4;

/**
 * Token sequences merged by their common prefixes, depth first, so that each token is computed
 * once.
 */
export interface PrefixTree {
  size: number;
  nodes: Int32Array;
  /** For the index of each sequence in the tree, the node of each of its tokens. */
  paths: Map<number, number[]>;
}

function commonLength(left: number[], right: number[]): number {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

function compare(left: number[], right: number[]): number {
  const at = commonLength(left, right);
  return (left[at] ?? -1) - (right[at] ?? -1);
}

/**
 * As few trees of at most `capacity` nodes as sorted order allows. A longer sequence gets its own.
 */
export function buildPrefixTrees(sequences: number[][], capacity = Infinity): PrefixTree[] {
  const order = sequences
    .map((_, index) => index)
    .sort((a, b) => compare(sequences[a], sequences[b]));
  const trees: PrefixTree[] = [];
  for (let next = 0; next < order.length;) {
    const nodes: number[] = [];
    const paths = new Map<number, number[]>();
    let size = 0;
    let previous: number[] = [];
    let path: number[] = [];
    for (; next < order.length; next++) {
      const tokens = sequences[order[next]];
      const shared = commonLength(previous, tokens);
      if (size > 0 && tokens.length > shared && size + tokens.length - shared > capacity) break;
      path = path.slice(0, shared);
      for (let position = shared; position < tokens.length; position++) {
        nodes.push(tokens[position], position, path[position - 1] ?? -1, 0);
        path.push(size++);
      }
      for (const node of path) nodes[node * NODE_WORDS + 3] = size;
      paths.set(order[next], path);
      previous = tokens;
    }
    trees.push({ size, nodes: Int32Array.from(nodes), paths });
  }
  return trees;
}
