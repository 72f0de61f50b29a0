import type { Gpu } from "../src/gpu/gpu.ts";

/** A query set holds 4,096 timestamps. */
const DISPATCHES = 2048;

/**
 * Prints the GPU's time in each kernel during `work`, divided by `repeats`. Every dispatch gets a
 * pass of its own between two timestamps, so the device needs `timestamp-query`.
 */
export async function reportKernels(gpu: Gpu, repeats: number, work: () => Promise<unknown>) {
  const { device, run } = gpu;
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 * DISPATCHES });
  const readings: Promise<void>[] = [];
  const spent = new Spending();
  gpu.run = (all) => {
    if (all.length > DISPATCHES) {
      for (const part of [all.slice(0, DISPATCHES), all.slice(DISPATCHES)]) gpu.run(part);
      return;
    }
    const encoder = device.createCommandEncoder();
    for (const [index, { pipeline, bindGroup, grid }] of all.entries()) {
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
      size: 16 * all.length,
      usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC,
    });
    encoder.resolveQuerySet(querySet, 0, 2 * all.length, buffer, 0);
    device.queue.submit([encoder.finish()]);
    readings.push(
      gpu.read({ buffer }).then((bytes) => {
        const nanoseconds = new BigInt64Array(bytes);
        for (const [index, { label }] of all.entries())
          spent.charge(label, Number(nanoseconds[2 * index + 1] - nanoseconds[2 * index]) / 1e6);
      }),
    );
  };
  await work();
  await Promise.all(readings);
  gpu.run = run;
  spent.print(repeats);
}

/** Milliseconds and calls by name. */
export class Spending extends Map<string, { ms: number; calls: number }> {
  charge(name: string, ms: number): void {
    const { ms: earlier = 0, calls = 0 } = this.get(name) ?? {};
    this.set(name, { ms: earlier + ms, calls: calls + 1 });
  }

  print(repeats: number): void {
    for (const [name, { ms, calls }] of [...this].sort((a, b) => b[1].ms - a[1].ms)) {
      const [time, count] = [ms, calls].map((total) => (total / repeats).toFixed(1).padStart(8));
      console.log(`${time} ms ${count} calls  ${name}`);
    }
  }
}
