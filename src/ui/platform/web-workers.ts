import type { WorkerHandle } from "../../run/workers.ts";

// The bundler needs to see each of these expressions whole.
const START = {
  engine: () =>
    new Worker(new URL("../../../workers/engine.ts", import.meta.url), { type: "module" }),
  verifier: () =>
    new Worker(new URL("../../../workers/verifier.ts", import.meta.url), { type: "module" }),
  chat: () => new Worker(new URL("../../../workers/chat.ts", import.meta.url), { type: "module" }),
  embedder: () =>
    new Worker(new URL("../../../workers/embedder.ts", import.meta.url), { type: "module" }),
};

export function spawnWorker(name: keyof typeof START): WorkerHandle {
  const worker = START[name]();
  return {
    endpoint: worker,
    onNotice: (listener) => worker.addEventListener("message", ({ data }) => listener(data)),
    onFailure: (listener) =>
      worker.addEventListener("error", ({ message = "its script did not load" }) =>
        listener(new Error(`The ${name} worker failed: ${message}.`)),
      ),
    terminate: () => worker.terminate(),
  };
}
