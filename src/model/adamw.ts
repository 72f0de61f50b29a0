import type { Arena } from "../gpu/arena.ts";
import type { Binding } from "../gpu/gpu.ts";
import type { OptimizerResult, OptimizerSettings } from "./engine.ts";
import { type Device, elementwise, type Op, rowwise } from "./kernels/op.ts";

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;
const NORM_PARTS = 64;

/** Gradient clipping and AdamW over one flat buffer of `size` weights. */
export class AdamW {
  steps = 0;
  readonly gradients: Binding;
  readonly means: Binding;
  readonly squares: Binding;
  private readonly sums: Binding;
  private readonly settings: Binding;
  private readonly measure: Op;
  private readonly update: Op;

  constructor(
    private readonly device: Device,
    arena: Arena,
    weights: Binding,
    private readonly size: number,
  ) {
    const [gradients, means, squares] = [0, 1, 2].map(() => arena.words(size));
    this.gradients = gradients;
    this.means = means;
    this.squares = squares;
    this.sums = arena.words(2 * NORM_PARTS);
    this.settings = arena.words(12);
    const parameters = { parts: NORM_PARTS, quads: size / 4 };
    this.measure = rowwise(device, "sum-squares", device.tuning.lanes.vocabulary, parameters, {
      values: gradients,
      sums: this.sums,
    });
    this.update = elementwise(
      device,
      "adamw",
      1,
      {},
      { batch: this.settings, weights, gradients, means, squares },
    );
  }

  async step({
    learningRate,
    maxGradNorm,
    weightDecay,
  }: OptimizerSettings): Promise<OptimizerResult> {
    const { gpu } = this.device;
    const gradNorm = await this.gradientNorm();
    if (!(gradNorm > 0)) {
      gpu.write(this.gradients, new Float32Array(this.size));
      return { gradNorm, applied: false };
    }
    const steps = ++this.steps;
    const clip = Math.min(1, maxGradNorm / (gradNorm + 1e-6));
    const settings = Float32Array.of(
      0,
      learningRate,
      BETA1,
      BETA2,
      EPSILON,
      weightDecay,
      clip,
      1 - BETA1 ** steps,
      1 - BETA2 ** steps,
    );
    new Uint32Array(settings.buffer)[0] = this.size / 4;
    gpu.write(this.settings, settings);
    gpu.run([this.update(this.size / 4)]);
    return { gradNorm, applied: true };
  }

  /** NaN when a gradient, or the norm itself, is not finite. */
  private async gradientNorm(): Promise<number> {
    this.device.gpu.run([this.measure(NORM_PARTS)]);
    const sums = new Float32Array(await this.device.gpu.read(this.sums));
    let squares = 0;
    for (let part = 0; part < NORM_PARTS; part++) {
      squares += sums[2 * part + 1] > 0 ? Number.NaN : sums[2 * part];
    }
    return Number.isFinite(squares) ? Math.sqrt(squares) : Number.NaN;
  }
}
