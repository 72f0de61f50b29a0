import { type AdapterSummary, requestAdapter, summarize } from "./adapter-summary.ts";
import { type KernelParameters, ShaderLibrary } from "./shaders.ts";

export interface Binding {
  buffer: GPUBuffer;
  offset?: number;
  size?: number;
}

export type Bindings = Record<string, Binding | undefined>;

export interface Dispatch {
  label: string;
  pipeline: GPUComputePipeline;
  bindGroup: GPUBindGroup;
  grid: readonly [number, number?];
  /** Roughly, for keeping each submit short. */
  flops?: number;
}

/** Windows resets a GPU that is busy for 2 s. This is about 100 ms of a weak one. */
const FLOPS_PER_SUBMIT = 2e10;
/** Speed-ups that are used where they exist and measure faster. Nothing needs them. */
export const OPTIONAL_FEATURES: GPUFeatureName[] = ["shader-f16", "subgroups"];
const ERROR_FILTERS: GPUErrorFilter[] = ["validation", "out-of-memory", "internal"];

/** A device with WebGPU's default limits. */
export class Gpu {
  /** Bytes in buffers that have not been freed. */
  liveBytes = 0;
  peakBytes = 0;
  private readonly scrap: Binding;
  private readonly shaders: ShaderLibrary;

  private constructor(
    readonly device: GPUDevice,
    readonly adapter: AdapterSummary,
    sources: Record<string, string>,
    /** Dawn frees the device when this object is collected. */
    readonly entryPoint: GPU,
  ) {
    this.shaders = new ShaderLibrary(device, sources);
    this.watchErrors();
    this.scrap = { buffer: this.allocate(4) };
  }

  /** `sources` are the files of `shaders/`, by their path there without the extension. */
  static async open(
    entryPoint: GPU,
    sources: Record<string, string>,
    features = OPTIONAL_FEATURES,
  ): Promise<Gpu> {
    const adapter = await requestAdapter(entryPoint);
    if (!adapter) throw new Error("WebGPU found no adapter.");
    const requiredFeatures = features.filter((feature) => adapter.features.has(feature));
    return new Gpu(
      await adapter.requestDevice({ requiredFeatures }),
      summarize(adapter),
      sources,
      entryPoint,
    );
  }

  get maxBindingBytes(): number {
    return this.device.limits.maxStorageBufferBindingSize;
  }

  /** A zeroed buffer that can be bound as storage or as a uniform. */
  allocate(bytes: number): GPUBuffer {
    if (bytes > this.maxBindingBytes) {
      const mebibytes = Math.ceil(bytes / 2 ** 20);
      throw new Error(`This needs one GPU buffer of ${mebibytes} MiB, which is over the limit.`);
    }
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const size = Math.max(16, Math.ceil(bytes / 16) * 16);
    this.liveBytes += size;
    this.peakBytes = Math.max(this.peakBytes, this.liveBytes);
    return this.device.createBuffer({ size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
  }

  free(buffer: GPUBuffer): void {
    this.liveBytes -= buffer.size;
    buffer.destroy();
  }

  /** Takes effect after all that has been run so far. */
  write({ buffer, offset = 0 }: Binding, data: ArrayBufferView): void {
    this.device.queue.writeBuffer(buffer, offset, data.buffer, data.byteOffset, data.byteLength);
  }

  /** The kernel `shaders/<name>.wgsl`, specialized and bound to buffers by their names in it. */
  bind(name: string, parameters: KernelParameters, bindings: Bindings): Omit<Dispatch, "grid"> {
    const { pipeline, layout, names } = this.shaders.compile(name, parameters);
    const entries = names.map((variable, binding) => {
      const resource = bindings[variable];
      if (!resource) throw new Error(`The kernel ${name} needs a buffer for ${variable}.`);
      return { binding, resource };
    });
    return { label: name, pipeline, bindGroup: this.device.createBindGroup({ layout, entries }) };
  }

  run(dispatches: readonly Dispatch[]): void {
    let next = 0;
    while (next < dispatches.length) {
      const encoder = this.device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (let work = 0; next < dispatches.length && work < FLOPS_PER_SUBMIT; next++) {
        const { pipeline, bindGroup, grid, flops = 0 } = dispatches[next];
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup);
        pass.dispatchWorkgroups(grid[0], grid[1] ?? 1);
        work += flops;
      }
      pass.end();
      this.device.queue.submit([encoder.finish()]);
    }
  }

  /** Waits for all work so far, and throws if any of it failed. */
  async read({ buffer, offset = 0, size = buffer.size - offset }: Binding): Promise<ArrayBuffer> {
    const { MAP_READ, COPY_DST } = GPUBufferUsage;
    const staging = this.device.createBuffer({ size, usage: MAP_READ | COPY_DST });
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, offset, staging, 0, size);
    this.device.queue.submit([encoder.finish()]);
    const errors = Promise.all(ERROR_FILTERS.map(() => this.device.popErrorScope()));
    this.watchErrors();
    try {
      const [found, [mapped]] = await Promise.all([
        errors,
        Promise.allSettled([staging.mapAsync(GPUMapMode.READ)]),
      ]);
      const error = found.find(Boolean);
      if (error) throw new Error(`The GPU failed: ${error.message}`);
      if (mapped.status === "rejected") throw new Error("The GPU device was lost.");
      return staging.getMappedRange().slice(0);
    } finally {
      staging.destroy();
    }
  }

  /** Waits for all work so far. */
  async finish(): Promise<void> {
    await this.read(this.scrap);
  }

  private watchErrors(): void {
    for (const filter of ERROR_FILTERS) this.device.pushErrorScope(filter);
  }
}
