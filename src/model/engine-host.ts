import type { Gpu } from "../gpu/gpu.ts";
import { HARDWARE, SOFTWARE, type Tuning } from "../gpu/tuning.ts";
import { type ModelFiles, openCheckpoint } from "./checkpoint.ts";
import type { Precision } from "./engine.ts";
import { GpuEngine } from "./gpu-engine.ts";
import type { ModelLocation } from "./location.ts";
import { ChatTokenizer } from "./tokenizer.ts";

export interface LoadRequest extends ModelLocation {
  weights: Precision;
  workspaceMiB: number;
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
  report: ReportProgress;
}

/** What the engine worker exposes. */
export class EngineHost {
  engine?: GpuEngine;
  private gpu?: Gpu;
  private loaded?: string;

  constructor(private readonly platform: Platform) {}

  /** Sets `engine`, unless it is already this model. Returns the tuning in use. */
  async load({ earlier, ...request }: LoadRequest): Promise<Tuning> {
    const { openGpu, openFiles, report } = this.platform;
    this.gpu ??= await openGpu();
    const { gpu } = this;
    const tuning =
      earlier?.device === gpu.adapter.name
        ? earlier.tuning
        : gpu.adapter.software
          ? SOFTWARE
          : HARDWARE;
    const key = JSON.stringify([request, tuning]);
    if (key === this.loaded) return tuning;

    const files = openFiles(request, report);
    const source = await openCheckpoint(files);
    const tokenizer = await ChatTokenizer.load(files);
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
