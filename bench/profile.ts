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

const choices = process.argv
  .slice(2)
  .map((word) => word.split("="))
  .map(([key, value]) => [key, readValue(value)]);
const settings = resolveSettings({ steps: 5, ...Object.fromEntries(choices) });
const gpu = await openDawn(["timestamp-query", ...OPTIONAL_FEATURES]);
const host = new EngineHost({ ...nodePlatform, openGpu: async () => gpu, report() {} });
await host.load(settings);

const spent = new Map<string, { ms: number; calls: number }>();
function charge(name: string, ms: number) {
  const { ms: earlier = 0, calls = 0 } = spent.get(name) ?? {};
  spent.set(name, { ms: earlier + ms, calls: calls + 1 });
}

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
        charge(`${prefix}.${name}`, performance.now() - started);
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

function report(title: string, names: RegExp) {
  console.log(`${title}, per step, on ${gpu.adapter.name}`);
  for (const [name, { ms, calls }] of [...spent].sort((a, b) => b[1].ms - a[1].ms)) {
    const [time, count] = [ms, calls].map((total) =>
      (total / settings.steps).toFixed(1).padStart(8),
    );
    if (names.test(name)) console.log(`${time} ms ${count} calls  ${name}`);
  }
}

await runSteps();
await runSteps();
report("Calls", /\./);

// Again, with every dispatch in a pass of its own between two timestamps.
const { device } = gpu;
const QUERIES = 4096;
const querySet = device.createQuerySet({ type: "timestamp", count: QUERIES });
const readings: Promise<void>[] = [];
gpu.run = (dispatches) => {
  const encoder = device.createCommandEncoder();
  for (const [index, { pipeline, bindGroup, grid }] of dispatches.entries()) {
    const timestampWrites = {
      querySet,
      beginningOfPassWriteIndex: 2 * index,
      endOfPassWriteIndex: 2 * index + 1,
    };
    const pass = encoder.beginComputePass({ timestampWrites });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(grid[0], grid[1] ?? 1);
    pass.end();
  }
  const buffer = device.createBuffer({
    size: 16 * dispatches.length,
    usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
  });
  encoder.resolveQuerySet(querySet, 0, 2 * dispatches.length, buffer, 0);
  device.queue.submit([encoder.finish()]);
  readings.push(
    gpu.read({ buffer }).then((bytes) => {
      const nanoseconds = new BigInt64Array(bytes);
      for (const [index, { label }] of dispatches.entries()) {
        charge(label, Number(nanoseconds[2 * index + 1] - nanoseconds[2 * index]) / 1e6);
      }
    }),
  );
};
await runSteps();
await Promise.all(readings);
report("Kernels", /^[^.]*$/);
process.exit();
