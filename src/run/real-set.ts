/** A run's real set and its goalposts. */
import type { Problem } from "../domains/domain.ts";
import { hashOfModule, nameOfDomain } from "../domains/modules.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { Goalposts } from "../methods/method.ts";
import { Policy } from "../methods/policy.ts";
import type { Engine } from "../model/engine.ts";
import { searchLength } from "./progress.ts";
import type { RunInputs } from "./records.ts";
import type { Settings } from "./settings.ts";

const STARTERS: Record<string, () => Promise<{ default: unknown }>> = {
  code: () => import("../domains/code/goalposts.json"),
};

export const hasStarterGoalposts = (domain: unknown): boolean => String(domain) in STARTERS;

const trainsOnRealSet = ({ method, realData }: Settings): boolean =>
  method === "real-data" || (method === "gasp" && realData);

/** Those that the model has room to answer, and to build on. `note` hears of the others. */
export async function openRealSet(
  { engine, verifier }: { engine: Engine; verifier: Verifier },
  settings: Settings,
  note: (text: string) => void,
): Promise<Problem[]> {
  if (!trainsOnRealSet(settings) && !searchLength(settings)) return [];
  const all = await verifier.realSet(settings.realProblems);
  const room = await new Policy(engine, null).roomAfter(all.map(({ prompt }) => prompt));
  const fitting = all.filter((_, index) => room[index] >= settings.maxAnswerTokens);
  const tooLong = `${all.length - fitting.length} of the ${all.length} problems of the real set are too long for this model`;
  if (!fitting.length) throw new Error(`${tooLong}. Use a model with a longer context.`);
  if (fitting.length < all.length) note(`${tooLong}, and are left out.`);
  return fitting;
}

/** Where a search is to come, these are its candidates. */
export async function firstGoalposts(
  settings: Settings,
  { goalposts: given }: RunInputs,
  realSet: Problem[],
): Promise<Goalposts | undefined> {
  const { domain, goalposts, data, dataUse } = settings;
  const identity = (id: string) => hashOfModule(id) ?? id;
  if (given && identity(given.domain) !== identity(domain)) {
    throw new Error(
      `These goalposts are for the domain ${nameOfDomain(given.domain)}, and this run is on ${nameOfDomain(domain)}.`,
    );
  }
  if (given || goalposts === "none") return given;
  if (goalposts === "starter") {
    const { source, left, problems } = (await STARTERS[domain]()).default as Goalposts;
    return { domain, source, left, problems };
  }
  const source = dataUse === "real-set" ? data : "";
  return { domain, source, left: [realSet.length], problems: realSet };
}
