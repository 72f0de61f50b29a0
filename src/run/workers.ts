import { type Endpoint, wrap } from "comlink";
import type { Verifier } from "../domains/verifier.ts";
import type { VerifierHost } from "../domains/verifier-host.ts";
import type { Tuning } from "../gpu/tuning.ts";
import type { Engine } from "../model/engine.ts";
import type { EngineHost, LoadProgress } from "../model/engine-host.ts";
import type { RunRecord } from "./records.ts";
import type { Settings } from "./settings.ts";

/** A web worker or a child process. */
export interface WorkerHandle {
  endpoint: Endpoint;
  /** Calls back once if it dies. */
  onFailure(listener: (error: Error) => void): void;
  terminate(): void;
}

/**
 * Like comlink's `wrap`, but calls fail when the worker dies, where comlink's would wait for ever.
 */
function connect(handle: WorkerHandle) {
  const pending = new Set<(error: Error) => void>();
  let failure: Error | undefined;
  const fail = (error: Error) => {
    failure ??= error;
    for (const reject of pending) reject(failure);
  };
  handle.onFailure(fail);
  const call = (remote: (...values: unknown[]) => Promise<unknown>, values: unknown[]) =>
    new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      pending.add(reject);
      remote(...values)
        .then(resolve, reject)
        .finally(() => pending.delete(reject));
    });
  const guard = (remote: object): unknown =>
    new Proxy(() => {}, {
      get: (_, name) => guard(Reflect.get(remote, name)),
      apply: (_, __, values) => call(remote as Parameters<typeof call>[0], values),
    });
  return {
    host: guard(wrap(handle.endpoint)),
    close() {
      fail(new Error("The worker was closed."));
      handle.terminate();
    },
  };
}

/** The engine's and the verifier's workers, each started when first needed. */
export class Workers {
  private readonly connections: Partial<Record<"engine" | "verifier", ReturnType<typeof connect>>> =
    {};

  constructor(
    private readonly spawn: (name: "engine" | "verifier") => WorkerHandle,
    private readonly onProgress: (progress: LoadProgress) => void,
  ) {}

  /** Given a run that began on this device, it uses that run's tuning. */
  async openEngine(
    { model, domain, weights, workspaceMiB }: Settings,
    run?: RunRecord,
  ): Promise<{ engine: Engine; tuning: Tuning }> {
    const host = this.host<EngineHost>("engine");
    const earlier = run && { device: run.device.name, tuning: run.tuning };
    const tuning = await host.load({ model, domain, weights, workspaceMiB, earlier });
    return { engine: host.engine, tuning };
  }

  async openRandomEngine(
    request: Parameters<EngineHost["loadRandom"]>[0],
  ): Promise<{ engine: Engine }> {
    const host = this.host<EngineHost>("engine");
    await host.loadRandom(request);
    return { engine: host.engine };
  }

  /** The engine and a fresh verifier, started side by side. */
  async open(
    settings: Settings,
    run?: RunRecord,
  ): Promise<{ engine: Engine; tuning: Tuning; verifier: Verifier }> {
    const host = this.host<VerifierHost>("verifier");
    const [opened] = await Promise.all([
      this.openEngine(settings, run),
      host.open(settings.domain),
    ]);
    return { ...opened, verifier: host.verifier };
  }

  close(): void {
    for (const connection of Object.values(this.connections)) connection.close();
  }

  private host<Host>(name: "engine" | "verifier"): Required<Host> {
    if (!this.connections[name]) {
      const handle = this.spawn(name);
      handle.endpoint.addEventListener("message", (event) => {
        const { progress } = (event as MessageEvent<{ progress?: LoadProgress }>).data;
        if (progress) this.onProgress(progress);
      });
      this.connections[name] = connect(handle);
    }
    return this.connections[name].host as Required<Host>;
  }
}
