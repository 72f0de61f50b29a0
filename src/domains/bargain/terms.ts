import type { Extra, Role } from "./catalog.ts";
import type { Seller } from "./personas.ts";

export const MAX_TURNS = 8;

export interface Sale {
  /** Such as "a bike". */
  item: string;
  description?: string;
  asking: number;
  /** Hidden from both roles. */
  seller: Seller;
}

/** What the Scaffolder asks of the buyer. */
export interface Rules {
  ceiling: number;
  extra?: Extra;
  threat?: boolean;
  role?: Role;
}

export type Terms = Sale & Rules;

/** In whole dollars, or in cents where a dollar is too coarse. */
export function percentOf(asking: number, percent: number): number {
  const cents = asking * percent;
  return asking < 20 ? Math.round(cents) / 100 : Math.round(cents / 100);
}
