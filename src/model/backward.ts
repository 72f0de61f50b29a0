import type { Binding } from "../gpu/gpu.ts";
import type { Allocate, Extent } from "./activations.ts";
import { type Adapter, lowRankWidths } from "./adapter.ts";
import { type ModelConfig, type Projection, projectionShapes } from "./config.ts";
import { forwardLayer, normalize, type Pass } from "./forward.ts";
import { attentionBackward, headNormBackward } from "./kernels/attention.ts";
import type { Op } from "./kernels/op.ts";
import { loraGradient, matmul } from "./kernels/products.ts";
import { rmsNormBackward, swiglu, swigluBackward } from "./kernels/rows.ts";

/** Gradients of the activations of the same names. All layers share them. */
export type Gradients = Record<
  "stream" | "normed" | "fused" | "attended" | "deltas" | "gateUp" | "activated" | "lowRank",
  Binding
>;

export function allocateGradients(
  allocate: Allocate,
  config: ModelConfig,
  { rows, rank }: Extent,
): Gradients {
  const shapes = projectionShapes(config);
  return {
    stream: allocate(rows * config.width),
    normed: allocate(rows * config.width),
    fused: allocate(rows * shapes.qkv.outputs),
    attended: allocate(rows * shapes.out.inputs),
    deltas: allocate(rows * config.heads),
    gateUp: allocate(rows * shapes.gateUp.outputs),
    activated: allocate(rows * config.hiddenWidth),
    lowRank: allocate(rows * lowRankWidths(config, rank).qkv),
  };
}

/** From `gradients.normed`, the gradient of the head's input, to the adapter's gradients. */
export function backward(pass: Pass, adapter: Adapter, gradients: Gradients): Op[] {
  const { device, model, activations } = pass;
  const { config, rotations } = model;
  const { batch, nodes, normed, activated } = activations;
  const { stream } = gradients;

  const throughNorm = (input: Binding, gain: Binding, accumulate = true) =>
    rmsNormBackward(
      device,
      config,
      { batch, input, gain, outputGradient: gradients.normed, inputGradient: stream },
      accumulate,
    );
  const ops = [throughNorm(activations.output, model.finalGain, false)];

  for (const [index, layer] of [...model.layers.entries()].reverse()) {
    const own = activations.layers[index];
    const throughLinear = (
      projection: Projection,
      input: Binding,
      outputGradient: Binding,
      inputGradient?: Binding,
    ): Op[] => {
      const { a, b, cuts } = adapter.view(index, projection);
      const sums = adapter.view(index, projection, adapter.optimizer.gradients);
      const { lowRank } = gradients;
      const back = { batch, input: outputGradient, transposed: true };
      const toAdapter = [
        matmul(device, {
          ...back,
          matrix: b,
          cuts,
          output: lowRank,
          scale: adapter.scale,
          narrow: true,
        }),
        loraGradient(
          device,
          { batch, wide: outputGradient, narrow: own.lowRank[projection] },
          sums.b,
          cuts,
        ),
        loraGradient(device, { batch, wide: input, narrow: lowRank }, sums.a),
      ];
      if (!inputGradient) return toAdapter;
      const lora = { input: lowRank, matrix: a };
      return [
        ...toAdapter,
        matmul(device, {
          ...back,
          matrix: layer.matrices[projection],
          lora,
          output: inputGradient,
        }),
      ];
    };
    const { gateUp, fused, queries, cache, logSums } = own;
    const norms = { batch, fused, fusedGradient: gradients.fused };

    ops.push(
      ...(activations.keep === "inputs"
        ? forwardLayer(pass, index).slice(0, -1)
        : [swiglu(device, config.hiddenWidth, { batch, gateUp, output: activated })]),
      ...throughLinear("down", activated, stream, gradients.activated),
      swigluBackward(device, config.hiddenWidth, {
        batch,
        gateUp,
        outputGradient: gradients.activated,
        gateUpGradient: gradients.gateUp,
      }),
      normalize(pass, own.middle, layer.mlpGain),
      ...throughLinear("gateUp", normed, gradients.gateUp, gradients.normed),
      throughNorm(own.middle, layer.mlpGain),
      ...throughLinear("out", own.attended, stream, gradients.attended),
      ...attentionBackward(device, config, {
        batch,
        nodes,
        rotations,
        queries,
        cache,
        logSums,
        output: own.attended,
        deltas: gradients.deltas,
        outputGradient: gradients.attended,
        fusedGradient: gradients.fused,
      }),
      ...(layer.headNorms ? [headNormBackward(device, config, norms, layer.headNorms)] : []),
      normalize(pass, own.input, layer.attentionGain),
      // Nothing below the first layer is trained.
      ...throughLinear("qkv", normed, gradients.fused, index > 0 ? gradients.normed : undefined),
    );
    if (index > 0) ops.push(throughNorm(own.input, layer.attentionGain));
  }
  return ops;
}
