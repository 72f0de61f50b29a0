/** How alike texts are by their words, and each text's cluster as a share of the batch. */

const wordsIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export function jaccard(one: Set<string>, other: Set<string>): number {
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared && shared / (one.size + other.size - shared);
}

/** Each joins the first cluster whose founder it overlaps by `least` or more. */
export function greedyShares(sets: Set<string>[], least: number): number[] {
  const founders: Set<string>[] = [];
  const homes = sets.map((set) => {
    const home = founders.findIndex((founder) => jaccard(founder, set) >= least);
    return home < 0 ? founders.push(set) - 1 : home;
  });
  const sizes = founders.map(() => 0);
  for (const home of homes) sizes[home]++;
  return homes.map((home) => sizes[home] / sets.length);
}

const ORDERS = [1, 2, 3, 4];

/** The counts of its runs of `order` words. */
function gramsIn(words: string[], order: number): Map<string, number> {
  const counts = new Map<string, number>();
  for (let at = 0; at + order <= words.length; at++) {
    const gram = words.slice(at, at + order).join(" ");
    counts.set(gram, (counts.get(gram) ?? 0) + 1);
  }
  return counts;
}

/** For each text in turn, how many runs of `order` words it shares with each earlier one. */
function matcher(order: number) {
  const holders = new Map<string, { text: number; count: number }[]>();
  return (words: string[], text: number): Uint32Array => {
    const matches = new Uint32Array(text);
    for (const [gram, count] of gramsIn(words, order)) {
      const earlier = holders.get(gram) ?? [];
      for (const holder of earlier) matches[holder.text] += Math.min(count, holder.count);
      earlier.push({ text, count });
      holders.set(gram, earlier);
    }
    return matches;
  };
}

/**
 * [text][earlier text]: the earlier one's sentence BLEU-4, with the later as its reference. An order
 * with no match counts as a tenth of one.
 */
export function bleuTable(texts: string[]): Float64Array[] {
  const [words, matchers] = [texts.map(wordsIn), ORDERS.map(matcher)];
  return words.map((reference, text) => {
    const matches = matchers.map((match) => match(reference, text));
    return new Float64Array(text).map((_, earlier) => {
      if (!matches[0][earlier]) return 0;
      const { length } = words[earlier];
      let logs = 0;
      for (let order = 0; order < ORDERS.length; order++)
        logs += Math.log((matches[order][earlier] || 0.1) / Math.max(1, length - order));
      return Math.exp(Math.min(0, 1 - reference.length / length) + logs / ORDERS.length);
    });
  });
}

/** The first of equal ones, and 0 for none. */
function placeOfLeast(values: Float64Array): number {
  let place = 0;
  for (let at = 1; at < values.length; at++) if (values[at] < values[place]) place = at;
  return place;
}

/** Clusters merge for as long as their mean distance, 1 - BLEU, is under `cut`. */
export function bleuShares(texts: string[], cut: number): number[] {
  const members = texts.map((_, index) => [index]);
  // [cluster][earlier cluster]. One that has been merged away is infinitely far from all.
  const distances = bleuTable(texts).map((row) => row.map((bleu) => 1 - bleu));
  // Kept for each row, so that a merge need not search the whole table.
  const nearest = distances.map(placeOfLeast);
  const least = Float64Array.from(distances, (row, at) => row[nearest[at]] ?? Infinity);
  for (let from = placeOfLeast(least); least[from] < cut; from = placeOfLeast(least)) {
    const into = nearest[from];
    const weighed = (cluster: number, other: number) =>
      members[cluster].length * distances[Math.max(cluster, other)][Math.min(cluster, other)];
    for (const other of members.keys()) {
      if (other === from || other === into || !members[other].length) continue;
      const row = distances[other];
      const merged =
        (weighed(into, other) + weighed(from, other)) /
        (members[into].length + members[from].length);
      distances[Math.max(into, other)][Math.min(into, other)] = merged;
      if (other > from) row[from] = Infinity;
      if (other < into) continue;
      const isNearest =
        merged < least[other] || (merged === least[other] && into <= nearest[other]);
      if (isNearest) nearest[other] = into;
      else if (nearest[other] === into || nearest[other] === from)
        nearest[other] = placeOfLeast(row);
      least[other] = row[nearest[other]];
    }
    members[into].push(...members[from].splice(0));
    nearest[into] = placeOfLeast(distances[into]);
    [least[into], least[from]] = [distances[into][nearest[into]] ?? Infinity, Infinity];
  }
  const shares = texts.map(() => 0);
  for (const cluster of members)
    for (const index of cluster) shares[index] = cluster.length / texts.length;
  return shares;
}
