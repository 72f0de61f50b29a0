export const ZONES = ["too_hard", "stretch", "too_easy"] as const;
export type Zone = (typeof ZONES)[number];

/** Where a problem lies for a Learner that solves it at this rate. */
export const zoneOf = (passRate: number): Zone =>
  passRate < 0.25 ? "too_hard" : passRate > 0.75 ? "too_easy" : "stretch";
