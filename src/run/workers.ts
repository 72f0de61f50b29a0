import { type Endpoint, wrap } from "comlink";
import { type Chat, GREETING, NO_CHAT, whenAsked } from "../chat/chat.ts";
import { type ChatEndpoint, EndpointChat } from "../chat/endpoint.ts";
import type { WebLlmHost } from "../chat/web-llm-host.ts";
import type { ProblemSet } from "../domains/sets/problem-set.ts";
import type { Running } from "../domains/user-domain.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { VerifierHost } from "../domains/verifier-host.ts";
import type { Tuning } from "../gpu/tuning.ts";
import { NO_SIMILARITY, type Similarity } from "../methods/method.ts";
import type { Engine } from "../model/engine.ts";
import type { EngineHost, LoadProgress, LoadRequest } from "../model/engine-host.ts";
import { type Access, LEXICAL } from "../model/location.ts";
import type { EmbedderHost } from "../similarity/embedder-host.ts";
import { usesExternal } from "./conflicts.ts";
import { withExternal } from "./external.ts";
import type { RunRecord } from "./records.ts";
import type { Settings } from "./settings.ts";

export class NoEmbedder extends Error {}

/** What a worker says of its own accord. */
export interface Notice {
  progress?: LoadProgress;
  note?: string;
  running?: Running | null;
}

/** A web worker or a child process. */
export interface WorkerHandle {
  endpoint: Endpoint;
  onNotice(listener: (notice: Notice) => void): void;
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
    isAlive: () => !failure,
    close(why = "The worker was closed.") {
      fail(new Error(why));
      handle.terminate();
    },
  };
}

type WorkerName = "engine" | "verifier" | "embedder" | "chat";

/** What differs between the page and the command line. */
export interface Shell {
  spawn(name: WorkerName): WorkerHandle;
  onProgress?(progress: LoadProgress): void;
  /** Something that the user should know, and that is no error. */
  onNote?(note: string): void;
  access?(): Access;
  chatEndpoint?(): ChatEndpoint;
}

/** The workers of the engine, the verifier, the embedder and the chat model, each started when needed. */
export class Workers {
  private readonly connections: Partial<Record<WorkerName, ReturnType<typeof connect>>> = {};
  private readonly endpoints = new Set<EndpointChat>();

  constructor(private readonly shell: Shell) {}

  get engineHost(): Required<EngineHost> {
    return this.host("engine") as Required<EngineHost>;
  }

  get verifierHost(): Required<VerifierHost> {
    return this.host("verifier") as Required<VerifierHost>;
  }

  requestFor({ model, domain, weights, workspaceMiB }: Settings): LoadRequest {
    return { model, domain, weights, workspaceMiB, access: this.shell.access?.() };
  }

  /** Given a run that began on this device, it uses that run's tuning. */
  async openEngine(
    settings: Settings,
    run?: RunRecord,
  ): Promise<{ engine: Engine; tuning: Tuning }> {
    const host = this.engineHost;
    const earlier = run && { device: run.device.name, tuning: run.tuning };
    const tuning = await host.load({ ...this.requestFor(settings), earlier });
    return { engine: host.engine, tuning };
  }

  /** A fresh one, with nothing held out yet. */
  async openVerifier(settings: Settings, problems?: ProblemSet): Promise<{ verifier: Verifier }> {
    const host = this.verifierHost;
    await host.open(settings, problems);
    const chat = whenAsked(() => this.openChat(settings));
    return { verifier: withExternal(host.verifier, chat, settings) };
  }

  /** Unless the settings give it a role, nothing is loaded or sent. */
  async openChat(settings: Settings): Promise<Chat> {
    if (!usesExternal(settings)) return NO_CHAT;
    const { provider, externalModel } = settings;
    if (provider === "web-llm") {
      const host = this.host("chat") as WebLlmHost;
      await host.open(externalModel);
      return { complete: (request) => host.complete(request) };
    }
    const chat = new EndpointChat(this.shell.chatEndpoint?.() ?? {}, externalModel);
    this.endpoints.add(chat);
    await chat.complete(GREETING);
    return chat;
  }

  /** The GPU memory of an external model in this tab. */
  async externalBytes(settings: Settings): Promise<number> {
    if (!usesExternal(settings) || settings.provider !== "web-llm") return 0;
    return (this.host("chat") as WebLlmHost).gpuBytes(settings.externalModel);
  }

  /** Only GASP and R-Zero compare problems, so no other method starts this worker. */
  async openEmbedder({ method, embedder }: Settings): Promise<{ similarity: Similarity }> {
    if (method !== "gasp" && method !== "r-zero") return { similarity: NO_SIMILARITY };
    const host = this.host("embedder") as Required<EmbedderHost>;
    const { hub, token, embedderFolder: folder } = this.shell.access?.() ?? {};
    // R-Zero compares words, so it needs no model.
    await host
      .open(method === "gasp" ? embedder : LEXICAL, { hub, token, folder })
      .catch((error: Error) => {
        throw new NoEmbedder(
          `GASP's diversity filter needs the embedding model ${embedder}, which is not at hand. ${error.message} Set embedder to a folder that holds it, or to ${LEXICAL} for a filter that compares words.`,
        );
      });
    return { similarity: host.similarity };
  }

  note(text: string): void {
    this.shell.onNote?.(text);
  }

  /** The engine and the verifier, started side by side. */
  async open(settings: Settings, problems?: ProblemSet, run?: RunRecord) {
    const [engine, verifier] = await Promise.all([
      this.openEngine(settings, run),
      this.openVerifier(settings, problems).catch((error) => {
        // Or a download would go on, with nobody waiting for it.
        this.connections.engine?.close();
        throw error;
      }),
    ]);
    return { ...engine, ...verifier };
  }

  /** Calls that are under way fail with `why`. A later one starts a new worker. */
  close(why?: string): void {
    for (const connection of Object.values(this.connections)) connection.close(why);
    for (const endpoint of this.endpoints) endpoint.close(why);
    this.endpoints.clear();
  }

  private host(name: WorkerName): unknown {
    if (!this.connections[name]?.isAlive()) this.connections[name] = this.start(name);
    return this.connections[name].host;
  }

  private start(name: WorkerName) {
    const handle = this.shell.spawn(name);
    const connection = connect(handle);
    let timer: ReturnType<typeof setTimeout> | undefined;
    handle.onFailure(() => clearTimeout(timer));
    handle.onNotice(({ progress, note, running }) => {
      if (!connection.isAlive()) return;
      if (progress) this.shell.onProgress?.(progress);
      if (note) this.shell.onNote?.(note);
      if (running !== undefined) clearTimeout(timer);
      if (!running) return;
      // Code that does not return can only be stopped from outside.
      const why = `${running.what} took more than ${running.seconds} s, and was stopped. Mend it, or raise domainSeconds.`;
      timer = setTimeout(() => connection.close(why), 1000 * running.seconds);
    });
    return connection;
  }
}
