import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { create, globals } from "webgpu";
import { Gpu } from "../gpu/gpu.ts";
import { openCache, openStore } from "./model-files.ts";
import { inPackage } from "./package-files.ts";

const TOGGLES = [
  "enable-dawn-features=vulkan_enable_f16_on_nvidia",
  "disable-dawn-features=timestamp_quantization",
];
const SHADERS = inPackage("shaders");

function readShaders(): Record<string, string> {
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

export async function openDawn(features?: GPUFeatureName[]): Promise<Gpu> {
  Object.assign(globalThis, globals);
  const gpu = await Gpu.open(create(TOGGLES), readShaders(), features);
  if (gpu.adapter.software) napWhileReading(gpu);
  return gpu;
}

export const nodePlatform = { openGpu: () => openDawn(), openStore, openCache };
