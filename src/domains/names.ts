export const DOMAIN_NAMES = ["optimize", "bargain", "code", "tools", "logic"] as const;
export type DomainName = (typeof DOMAIN_NAMES)[number];

export const isBuiltIn = (domain: string): domain is DomainName =>
  (DOMAIN_NAMES as readonly string[]).includes(domain);

/** A user's domain goes by its file's name and the hash of its code, such as `sums.js@1f0c…`. */
export const MODULE_ID = /^([^/\\]+)@([0-9a-f]{32})$/;

export const FORMAT_NAMES = [
  "nl4opt-competition",
  "nl4opt",
  "mamo",
  "complexor",
  "craigslistbargain",
  "cruxeval",
  "humaneval",
  "mbpp",
  "livecodebench",
  "bfcl",
  "api-bank",
  "zebralogic",
  "table",
] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

/** What a run does with a problem file. */
export const DATA_USES = ["held-out", "contexts", "real-set"] as const;

/** The ways to pose a file's problems, where its format has several. */
export const FILE_TASKS = ["deduction", "abduction"] as const;
export type FileTask = (typeof FILE_TASKS)[number];
