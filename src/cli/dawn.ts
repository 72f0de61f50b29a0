import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { create, globals } from "webgpu";
import { Gpu } from "../gpu/gpu.ts";

const SHADERS = fileURLToPath(new URL("../../shaders", import.meta.url));

export function readShaders(): Record<string, string> {
  const files = readdirSync(SHADERS, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    files
      .filter((file) => file.endsWith(".wgsl"))
      .map((file) => [
        file.replace(".wgsl", "").replace(sep, "/"),
        readFileSync(join(SHADERS, file), "utf8"),
      ]),
  );
}

/**
 * Dawn waits for the GPU by polling on every turn of the event loop, which takes a whole core from
 * a software adapter. This naps on each turn for as long as a read is pending.
 */
function napWhileReading(gpu: Gpu): void {
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  const read = gpu.read.bind(gpu);
  gpu.read = (binding) => {
    let turn = setImmediate(function nap() {
      Atomics.wait(neverSet, 0, 0, 0.2);
      turn = setImmediate(nap);
    });
    return read(binding).finally(() => clearImmediate(turn));
  };
}

export async function openDawn(shaders = readShaders()): Promise<Gpu> {
  Object.assign(globalThis, globals);
  const gpu = await Gpu.open(create([]), shaders);
  if (gpu.adapter.software) napWhileReading(gpu);
  return gpu;
}
