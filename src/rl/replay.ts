export type Role = "scaffolder" | "learner";

/** A success, as the token ids that were sampled. */
export interface ReplayEntry {
  role: Role;
  step: number;
  /** The prompt and the completion as text, to be shown. */
  message?: string;
  text?: string;
  prompt: number[];
  completion: number[];
  /** In a dialogue, the partner's turns. */
  heard?: { at: number; tokens: number[] }[];
}

const keyOf = ({ prompt, completion }: ReplayEntry) => `${prompt}|${completion}`;

/** The newest `capacity` distinct entries, oldest first. */
export function remember(
  buffer: readonly ReplayEntry[],
  added: readonly ReplayEntry[],
  capacity: number,
): ReplayEntry[] {
  const entries = new Map<string, ReplayEntry>();
  for (const entry of [...buffer, ...added]) {
    const key = keyOf(entry);
    entries.delete(key);
    entries.set(key, entry);
  }
  return [...entries.values()].slice(-capacity);
}
