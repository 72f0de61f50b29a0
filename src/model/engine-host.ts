import type { Gpu } from "../gpu/gpu.ts";
import type { Tuning } from "../gpu/tuning.ts";
import { sum } from "../rl/statistics.ts";
import { openCheckpoint } from "./checkpoint.ts";
import type { ModelConfig } from "./config.ts";
import type { Precision, Workload } from "./engine.ts";
import type { OpenCache } from "./file-cache.ts";
import { GpuEngine } from "./gpu-engine.ts";
import type { Device } from "./kernels/op.ts";
import { type Access, isHubId, type ModelLocation } from "./location.ts";
import { estimateBytes } from "./memory.ts";
import type { ModelStore } from "./model-store.ts";
import { NO_TOKENIZER, randomWeights } from "./random-model.ts";
import { checkKernels } from "./self-check.ts";
import { ChatTokenizer } from "./tokenizer.ts";
import { chooseTuning, isSupported } from "./tuner.ts";
import { Weights } from "./weights.ts";
import { Workspaces } from "./workspaces.ts";

export interface Sizing {
  weights: Precision;
  workspaceMiB: number;
}

export interface LoadRequest extends ModelLocation, Sizing {
  access?: Access;
  /** The tuning that a run began with, and the name of the device it was for. */
  earlier?: { device: string; tuning: Tuning };
}

/** What is known of a model before any of its weights are read. */
export interface Survey {
  config: ModelConfig;
  /** Of the weights that are not cached yet. */
  downloadBytes: number;
  gpuBytes: number;
  device: Gpu["adapter"];
}

export interface LoadProgress {
  activity: string;
  share: number;
}

/** What differs between a web worker and a Node process. */
export interface Platform {
  openGpu(): Promise<Gpu>;
  openStore(location: ModelLocation, access: Access): Promise<ModelStore>;
  openCache: OpenCache;
  report(progress: LoadProgress): void;
}

const MEBIBYTE = 2 ** 20;

/** What the engine worker exposes. */
export class EngineHost {
  engine?: GpuEngine;
  /** Random weights in a given shape, for timing. */
  trial?: GpuEngine;
  private gpu?: Gpu;
  private loaded?: string;
  /** The tuning whose kernels have passed the self-check. */
  private checked?: string;

  constructor(private readonly platform: Platform) {}

  /** Sets `engine`, unless it is already this model. Returns the tuning in use. */
  async load(request: LoadRequest): Promise<Tuning> {
    const { model, domain, weights: precision, workspaceMiB, access } = request;
    const device = await this.openDevice(request.earlier);
    const stamps = access?.folder?.files.map(({ lastModified }) => lastModified);
    const key = JSON.stringify([model, domain, precision, workspaceMiB, stamps, device.tuning]);
    if (key === this.loaded) return device.tuning;

    await this.withWeights(request, async (weights, { files }) => {
      const tokenizer = await ChatTokenizer.load(files);
      const reporting = (activity: string) => (share: number) =>
        this.platform.report({ activity, share });
      await weights.fetch(reporting(`${isHubId(model) ? "Downloading" : "Reading"} the weights`));
      this.engine?.dispose();
      this.engine = this.loaded = undefined;
      this.engine = await GpuEngine.load(device, weights, tokenizer, {
        workspaceBytes: workspaceMiB * MEBIBYTE,
        onProgress: reporting("Loading the weights"),
      });
    });
    this.loaded = key;
    return device.tuning;
  }

  survey(request: LoadRequest, workload: Workload): Promise<Survey> {
    return this.withWeights(request, async (weights) => {
      const { config, precision } = weights;
      const missing = isHubId(request.model) ? await weights.missing() : [];
      const device = await this.openDevice();
      const workspaces = new Workspaces(device.gpu, request.workspaceMiB * MEBIBYTE);
      return {
        config,
        downloadBytes: sum(missing.map(({ size }) => size)),
        gpuBytes: estimateBytes(device, config, precision, workspaces, workload),
        device: device.gpu.adapter,
      };
    });
  }

  async loadTrial(config: ModelConfig, { weights, workspaceMiB }: Sizing): Promise<void> {
    this.closeTrial();
    const random = new Weights(randomWeights(config), weights);
    this.trial = await GpuEngine.load(await this.openDevice(), random, NO_TOKENIZER, {
      workspaceBytes: workspaceMiB * MEBIBYTE,
    });
  }

  closeTrial(): void {
    this.trial?.dispose();
    this.trial = undefined;
  }

  private async openDevice(earlier?: LoadRequest["earlier"]): Promise<Device> {
    this.gpu ??= await this.platform.openGpu();
    const { gpu } = this;
    const tuning =
      earlier?.device === gpu.adapter.name && isSupported(gpu, earlier.tuning)
        ? earlier.tuning
        : await chooseTuning(gpu, this.platform.openCache("tuning"));
    if (this.checked !== JSON.stringify(tuning)) await checkKernels({ gpu, tuning });
    this.checked = JSON.stringify(tuning);
    return { gpu, tuning };
  }

  private async withWeights<Result>(
    request: LoadRequest,
    use: (weights: Weights, store: ModelStore) => Promise<Result>,
  ): Promise<Result> {
    const store = await this.platform.openStore(request, request.access ?? {});
    try {
      const source = await openCheckpoint(store.files, store.weightFiles);
      return await use(new Weights(source, request.weights, { cache: store.cache }), store);
    } finally {
      store.close?.();
    }
  }
}
