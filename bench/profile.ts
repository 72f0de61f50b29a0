// Where the time of a default step goes, by kernel and outside the GPU:
//   node --import tsx bench/profile.ts [KEY=VALUE]...
import { NO_CHAT } from "../src/chat/chat.ts";
import { nodePlatform, openDawn } from "../src/cli/dawn.ts";
import { DomainVerifier } from "../src/domains/verifier.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";
import { OPTIONAL_FEATURES } from "../src/gpu/gpu.ts";
import { NO_SIMILARITY } from "../src/methods/method.ts";
import { Policy } from "../src/methods/policy.ts";
import { stretchStep } from "../src/methods/stretch.ts";
import { EngineHost } from "../src/model/engine-host.ts";
import { readValue, resolveSettings } from "../src/run/settings.ts";
import { reportKernels, Spending } from "./kernel-clock.ts";

const choices = process.argv
  .slice(2)
  .map((word) => word.split("="))
  .map(([key, value]) => [key, readValue(value)]);
const settings = resolveSettings({ steps: 5, ...Object.fromEntries(choices) });
const gpu = await openDawn(["timestamp-query", ...OPTIONAL_FEATURES]);
const host = new EngineHost({ ...nodePlatform, openGpu: async () => gpu, report() {} });
await host.load(settings);

const spent = new Spending();

function timed<Target extends object>(prefix: string, target: Target): Target {
  return new Proxy(target, {
    get:
      (_, name: string) =>
      async (...values: unknown[]) => {
        const started = performance.now();
        const result = await Reflect.apply(
          Reflect.get(target, name) as () => unknown,
          target,
          values,
        );
        spent.charge(`${prefix}.${name}`, performance.now() - started);
        return result;
      },
  });
}

const engine = timed("engine", host.engine as NonNullable<typeof host.engine>);
const verifier = timed("verifier", new DomainVerifier(await DOMAINS.optimize()));

async function runSteps() {
  spent.clear();
  await engine.createAdapter("policy", settings, [0]);
  const policy = new Policy(engine, "policy");
  const players = { learner: policy, scaffolder: policy };
  const context = {
    settings,
    lastStep: settings.steps,
    verifier,
    state: { replay: [], buffer: [], skills: [] },
    players,
    realSet: [],
    similarity: NO_SIMILARITY,
    chat: NO_CHAT,
  };
  for (let step = 1; step <= settings.steps; step++) {
    for await (const _ of stretchStep({ ...context, step }));
    await engine.snapshot("policy");
  }
}

await runSteps();
await runSteps();
console.log(`Calls, per step, on ${gpu.adapter.name}`);
spent.print(settings.steps);
console.log("Kernels, per step");
await reportKernels(gpu, settings.steps, runSteps);
process.exit();
