export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

/** NaN for no values. */
export const mean = (values: readonly number[]): number => sum(values) / values.length;

export const share = <Item>(items: readonly Item[], holds: (item: Item) => boolean): number =>
  items.filter(holds).length / items.length;

/** With Bessel's correction; zero for one value. */
export function standardDeviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(
    sum(values.map((value) => (value - centre) ** 2)) / Math.max(values.length - 1, 1),
  );
}

/** Wilson's 95% interval for a share of `count` trials. */
export function interval(rate: number, count: number): [number, number] {
  const spread = 1.959964 ** 2 / count;
  const centre = (rate + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * rate * (1 - rate) + spread ** 2 / 4) / (1 + spread);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

export interface Rate {
  accuracy: number;
  count: number;
  /** 95%. */
  interval: [number, number];
}

export function rateOf(successes: readonly boolean[]): Rate {
  const accuracy = share(successes, Boolean);
  return { accuracy, count: successes.length, interval: interval(accuracy, successes.length) };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Student's t at 97.5%, for 1 to 9 degrees of freedom. */
const STUDENT = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

/** The 95% interval of the mean of a few values, such as one for each seed. Needs two or more. */
export function meanInterval(values: readonly number[]): [number, number] {
  const freedom = values.length - 1;
  const student = STUDENT[freedom - 1] ?? 1.96 + 2.372 / freedom + 3.1 / freedom ** 2;
  const half = (student * standardDeviation(values)) / Math.sqrt(values.length);
  return [mean(values) - half, mean(values) + half];
}

/** The chance that k of these attempts hold a right one: 1 - C(n - c, k) / C(n, k). */
export function passAtK(attempts: number, right: number, k: number): number {
  let allWrong = 1;
  for (let drawn = 0; drawn < k && allWrong > 0; drawn++)
    allWrong *= (attempts - right - drawn) / (attempts - drawn);
  return 1 - allWrong;
}
