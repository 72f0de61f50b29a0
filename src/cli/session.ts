import type { EngineInfo } from "../model/engine.ts";
import { Workers } from "../run/workers.ts";
import { adapterEnvironment } from "./adapter-environment.ts";
import { spawnWorker } from "./processes.ts";

export async function withWorkers<Result>(
  use: (workers: Workers) => Promise<Result>,
): Promise<Result> {
  const env = await adapterEnvironment();
  let shown = "";
  const workers = new Workers(
    (name) => spawnWorker(name, env),
    ({ activity, share }) => {
      const line = `${activity}: ${Math.floor(share * 4) * 25}%`;
      if (line !== shown) console.error(line);
      shown = line;
    },
  );
  try {
    return await use(workers);
  } finally {
    workers.close();
  }
}

export function announce({ device, parameters, precision }: EngineInfo): void {
  const kind = device.software
    ? ", a software adapter: this runs on the CPU, far slower than on a GPU"
    : "";
  console.error(
    `${(parameters / 1e6).toFixed(1)}M parameters in ${precision} on ${device.name}${kind}.`,
  );
}
