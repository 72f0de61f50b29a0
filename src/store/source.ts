import type { Group, MethodState } from "../methods/method.ts";
import type { RunRecord } from "../run/records.ts";

/** What the views read of a run, whether it is stored or a recording. */
export interface Source {
  /** Such as "Run 3". No two are alike. */
  name: string;
  record: RunRecord;
  readGroups(step: number): Promise<Group[]>;
  /** As of the last step. */
  readState(): Promise<Omit<MethodState, "goalposts">>;
}
