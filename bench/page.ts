// The benchmark's page. run.ts opens it once for each contender, and calls `bench`.
import { requestAdapter, summarize } from "../src/gpu/adapter-summary.ts";
import type { Contender } from "./contenders/contender.ts";

const OPENERS = {
  "stretchlab q4": async () => (await import("./contenders/stretchlab.ts")).open("q4"),
  "stretchlab f32": async () => (await import("./contenders/stretchlab.ts")).open("f32"),
  "transformers.js": async () => (await import("./contenders/transformers.ts")).open(),
  wllama: async (contextTokens: number) =>
    (await import("./contenders/wllama.ts")).open(64, contextTokens),
  "jax-js": async () => (await import("./contenders/jax.ts")).open(),
};

export type ContenderName = keyof typeof OPENERS;

let contender: Contender;

const bench = {
  async adapter() {
    const adapter = await requestAdapter(navigator.gpu);
    if (!adapter) throw new Error("The browser found no WebGPU adapter.");
    return summarize(adapter);
  },
  async open(name: ContenderName, contextTokens: number) {
    contender = await OPENERS[name](contextTokens);
  },
  async time(method: keyof Contender, input: unknown) {
    const started = performance.now();
    const output = await contender[method]?.(input as never);
    return { ms: performance.now() - started, output };
  },
};

declare global {
  interface Window {
    bench: typeof bench;
  }
}
window.bench = bench;
