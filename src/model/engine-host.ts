import type { Gpu } from "../gpu/gpu.ts";
import type { Tuning } from "../gpu/tuning.ts";
import { type ModelFiles, openCheckpoint, type TensorSource } from "./checkpoint.ts";
import type { Precision } from "./engine.ts";
import { GpuEngine, type Tokenizer } from "./gpu-engine.ts";
import type { ModelLocation } from "./location.ts";
import { NO_TOKENIZER, randomWeights } from "./random-model.ts";
import type { FileCache } from "./remote-files.ts";
import { SHAPES, type ShapeName } from "./shapes.ts";
import { ChatTokenizer } from "./tokenizer.ts";
import { chooseTuning, isSupported } from "./tuner.ts";

interface Sizing {
  weights: Precision;
  workspaceMiB: number;
}

export interface LoadRequest extends ModelLocation, Sizing {
  /** The tuning that a run began with, and the name of the device it was for. */
  earlier?: { device: string; tuning: Tuning };
}

export interface LoadProgress {
  activity: string;
  share: number;
}

export type ReportProgress = (progress: LoadProgress) => void;

/** What differs between a web worker and a Node process. */
export interface Platform {
  openGpu(): Promise<Gpu>;
  openFiles(location: ModelLocation, report: ReportProgress): ModelFiles;
  cache: FileCache;
  report: ReportProgress;
}

/** What the engine worker exposes. */
export class EngineHost {
  engine?: GpuEngine;
  private gpu?: Gpu;
  private loaded?: string;

  constructor(private readonly platform: Platform) {}

  /** Sets `engine`, unless it is already this model. Returns the tuning in use. */
  load({ earlier, ...request }: LoadRequest): Promise<Tuning> {
    return this.replace(request, earlier, async () => {
      const files = this.platform.openFiles(request, this.platform.report);
      return [await openCheckpoint(files), await ChatTokenizer.load(files)];
    });
  }

  /** The same, with random weights in a real model's shape, for timing. */
  loadRandom(request: Sizing & { shape: ShapeName }): Promise<Tuning> {
    return this.replace(request, undefined, async () => [
      randomWeights(SHAPES[request.shape]),
      NO_TOKENIZER,
    ]);
  }

  private async replace(
    request: Sizing,
    earlier: LoadRequest["earlier"],
    open: () => Promise<[TensorSource, Tokenizer]>,
  ): Promise<Tuning> {
    const { openGpu, cache, report } = this.platform;
    this.gpu ??= await openGpu();
    const { gpu } = this;
    const keeps = earlier?.device === gpu.adapter.name && isSupported(gpu, earlier.tuning);
    const tuning = keeps ? earlier.tuning : await chooseTuning(gpu, cache);
    const key = JSON.stringify([request, tuning]);
    if (key === this.loaded) return tuning;

    const [source, tokenizer] = await open();
    this.engine?.dispose();
    this.engine = this.loaded = undefined;
    this.engine = await GpuEngine.load({ gpu, tuning }, source, tokenizer, {
      precision: request.weights,
      workspaceBytes: request.workspaceMiB * 2 ** 20,
      onProgress: (share) => report({ activity: "Loading the weights", share }),
    });
    this.loaded = key;
    return tuning;
  }
}
