/** A new run that goes on from another's checkpoint, with other settings. */
import { adapterNames } from "./coordinator.ts";
import { describeRun } from "./describe.ts";
import { isFinished } from "./progress.ts";
import { POLICY, type WholeRun } from "./records.ts";
import type { Settings } from "./settings.ts";
import type { Workers } from "./workers.ts";

/** What the checkpoint was made of, and what its curve is measured on. */
export const isInherited = (setting: string): boolean =>
  /^(preset|method|domain|model|weights|rank|alpha|adapter|skills|freeText|data.*|warmup.*|goalpost.*|realProblems|eval(Problems|Split|Samples))$/.test(
    setting,
  );

/** A role that had no adapter of its own starts from the Learner's. */
export async function forkRun(
  workers: Workers,
  parent: WholeRun,
  settings: Settings,
): Promise<WholeRun> {
  const { checkpoint, inputs } = parent;
  if (!checkpoint?.progress.step)
    throw new Error("A run can be forked once it has reached step 0.");
  const changed = Object.entries(settings).find(
    ([name, value]) => isInherited(name) && value !== Reflect.get(parent.record.settings, name),
  );
  if (changed) throw new Error(`A fork keeps its parent's ${changed[0]}.`);
  const forkedAt = checkpoint.progress.step - 1;
  if (isFinished(checkpoint.progress, settings))
    throw new Error(`The fork begins after step ${forkedAt}, so give it more steps than that.`);
  const record = await describeRun(workers, settings, inputs);
  if (record.weightsHash !== parent.record.weightsHash)
    throw new Error(`The weights of ${settings.model} are not those that this run started with.`);
  const adapters = adapterNames(settings).map((name) => [
    name,
    checkpoint.adapters[name] ?? checkpoint.adapters[POLICY],
  ]);
  return {
    ...parent,
    record: { ...record, forkedAt },
    checkpoint: { ...checkpoint, adapters: Object.fromEntries(adapters) },
  };
}
