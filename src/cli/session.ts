import type { ChatEndpoint } from "../chat/endpoint.ts";
import type { EngineInfo } from "../model/engine.ts";
import { formatParameters, percent } from "../run/format.ts";
import type { Trouble } from "../run/health.ts";
import { Workers } from "../run/workers.ts";
import { adapterEnvironment } from "./adapter-environment.ts";
import { access } from "./model-files.ts";
import { spawnWorker } from "./processes.ts";

/** A load that takes less than this shows no progress at all. */
const PROGRESS_EVERY_MS = 2000;

/** Finding it takes a process or three, so a sweep does that once. */
let environment: Promise<NodeJS.ProcessEnv> | undefined;

/** The address and its limits come from the command line. */
export const chatEndpoint: ChatEndpoint = { key: process.env.STRETCHLAB_API_KEY };

/** Text from files and models must not drive the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");

const noted = new Set<string>();

export function printNote(note: string): void {
  if (!noted.has(note)) console.error(`note: ${printable(note)}`);
  noted.add(note);
}

export function print<Result>(
  json: boolean | undefined,
  result: Result,
  describe: (result: Result) => string[],
): void {
  console.log(json ? JSON.stringify(result) : printable(describe(result).join("\n")));
}

export async function withWorkers<Result>(
  use: (workers: Workers) => Promise<Result>,
): Promise<Result> {
  environment ??= adapterEnvironment();
  const env = await environment;
  let quietUntil: number | undefined;
  const workers = new Workers({
    spawn: (name) => spawnWorker(name, env),
    access: () => access,
    chatEndpoint: () => chatEndpoint,
    onNote: printNote,
    onProgress({ activity, share }) {
      quietUntil ??= performance.now() + PROGRESS_EVERY_MS;
      if (performance.now() < quietUntil) return;
      quietUntil = undefined;
      console.error(`${activity}: ${percent(share, 0)}`);
    },
  });
  try {
    return await use(workers);
  } finally {
    workers.close();
  }
}

export const describeDevice = ({ name, software }: EngineInfo["device"]): string =>
  `on ${name}${software ? ", a software adapter: this runs on the CPU, far slower than on a GPU" : ""}`;

export const describeEngine = ({ device, parameters, precision }: EngineInfo): string =>
  `${formatParameters(parameters)} parameters in ${precision} ${describeDevice(device)}.`;

export const describeTrouble = ({ title, finding, advice }: Trouble): string =>
  `warning: ${title} ${finding} ${advice}`;
