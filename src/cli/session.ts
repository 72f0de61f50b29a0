import type { EngineInfo } from "../model/engine.ts";
import { percent } from "../run/format.ts";
import { Workers } from "../run/workers.ts";
import { adapterEnvironment } from "./adapter-environment.ts";
import { spawnWorker } from "./processes.ts";

/** A load that takes less than this shows no progress at all. */
const PROGRESS_EVERY_MS = 2000;

/** Finding it takes a process or three, so a sweep does that once. */
let environment: Promise<NodeJS.ProcessEnv> | undefined;

export async function withWorkers<Result>(
  use: (workers: Workers) => Promise<Result>,
): Promise<Result> {
  environment ??= adapterEnvironment();
  const env = await environment;
  let quietUntil: number | undefined;
  const workers = new Workers(
    (name) => spawnWorker(name, env),
    ({ activity, share }) => {
      quietUntil ??= performance.now() + PROGRESS_EVERY_MS;
      if (performance.now() < quietUntil) return;
      quietUntil = undefined;
      console.error(`${activity}: ${percent(share, 0)}`);
    },
  );
  try {
    return await use(workers);
  } finally {
    workers.close();
  }
}

export function describeEngine({ device, parameters, precision }: EngineInfo): string {
  const kind = device.software
    ? ", a software adapter: this runs on the CPU, far slower than on a GPU"
    : "";
  return `${(parameters / 1e6).toFixed(1)}M parameters in ${precision} on ${device.name}${kind}.`;
}
