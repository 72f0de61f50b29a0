import { Template } from "@huggingface/jinja";

export type KernelParameters = Record<string, unknown>;

export interface Kernel {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
  /** The buffer variables, in binding order. */
  names: string[];
}

const INCLUDE = /\{% include "(.+?)" %\}/g;
const BUFFER = /^\s*var<(uniform|storage, read|storage, read_write)> (\w+)/gm;
const BINDING_TYPES: Record<string, GPUBufferBindingType> = {
  uniform: "uniform",
  "storage, read": "read-only-storage",
  "storage, read_write": "storage",
};

/**
 * Kernels are WGSL with Jinja templating, which bakes in shapes and unrolls tiles so that their
 * accumulators stay in registers. Buffers are numbered here, in the order of their declarations.
 */
export class ShaderLibrary {
  private readonly kernels = new Map<string, Kernel>();

  constructor(
    private readonly device: GPUDevice,
    private readonly sources: Record<string, string>,
  ) {}

  compile(name: string, parameters: KernelParameters): Kernel {
    const key = name + JSON.stringify(parameters);
    const kernel = this.kernels.get(key) ?? this.build(name, parameters);
    this.kernels.set(key, kernel);
    return kernel;
  }

  private expand(name: string): string {
    return this.sources[name].replace(INCLUDE, (_, included) => this.expand(included));
  }

  private build(name: string, parameters: KernelParameters): Kernel {
    const names: string[] = [];
    const entries: GPUBindGroupLayoutEntry[] = [];
    const code = new Template(this.expand(name))
      .render(parameters)
      .replace(BUFFER, (declaration, space, variable) => {
        const binding = names.push(variable) - 1;
        const buffer = { type: BINDING_TYPES[space] };
        entries.push({ binding, visibility: GPUShaderStage.COMPUTE, buffer });
        return `@group(0) @binding(${binding}) ${declaration}`;
      });
    const layout = this.device.createBindGroupLayout({ entries });
    const pipeline = this.device.createComputePipeline({
      label: name,
      layout: this.device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: this.device.createShaderModule({ label: name, code }) },
    });
    return { pipeline, layout, names };
  }
}
