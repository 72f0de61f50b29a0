import type { Binding } from "../gpu/gpu.ts";
import type { Activations } from "./activations.ts";
import type { Adapter } from "./adapter.ts";
import type { BaseModel } from "./base-model.ts";
import type { Projection } from "./config.ts";
import { MAX_SEQUENCES } from "./engine.ts";
import { pathAttention, rope, treeAttention } from "./kernels/attention.ts";
import type { Device, Op } from "./kernels/op.ts";
import { embed, matmul } from "./kernels/products.ts";
import { rmsNorm, swiglu } from "./kernels/rows.ts";

/** A model with the buffers that one pass through it uses. */
export interface Pass {
  device: Device;
  model: BaseModel;
  adapter: Adapter | null;
  activations: Activations;
}

export interface ForwardMode {
  /** Only as far as the last layer's keys and values, not to the final norm. */
  prefill?: boolean;
  /** Rows attend along these paths of slots. Without them, they are a prefix tree. */
  paths?: Binding;
}

export const normalize = (
  { device, model, activations }: Pass,
  input: Binding,
  gain: Binding,
): Op =>
  rmsNorm(device, model.config, {
    batch: activations.batch,
    input,
    gain,
    output: activations.normed,
  });

/** One layer. Its last op writes the next layer's input, and nothing else. */
export function forwardLayer(pass: Pass, index: number, mode: ForwardMode = {}): Op[] {
  const { device, model, adapter, activations } = pass;
  const { config, rotations } = model;
  const { batch, nodes, normed, activated } = activations;
  const [layer, own, next] = [
    model.layers[index],
    activations.layers[index],
    activations.layers[index + 1],
  ];
  const linear = (
    projection: Projection,
    input: Binding,
    output: Binding,
    residual?: Binding,
  ): Op[] => {
    const bias = projection === "qkv" ? layer.qkvBias : undefined;
    const product = { batch, input, matrix: layer.matrices[projection], output, bias, residual };
    if (!adapter) return [matmul(device, product)];
    const { a, b, cuts } = adapter.view(index, projection);
    const lowRank = own.lowRank[projection];
    return [
      matmul(device, {
        batch,
        input,
        matrix: a,
        output: lowRank,
        scale: adapter.scale,
        narrow: true,
      }),
      matmul(device, { ...product, lora: { input: lowRank, matrix: b, cuts } }),
    ];
  };
  const heads = { batch, nodes, queries: own.queries, cache: own.cache, output: own.attended };

  const toCache = [
    normalize(pass, own.input, layer.attentionGain),
    ...linear("qkv", normed, own.fused),
    rope(device, config, { ...heads, rotations, fused: own.fused }, layer.headNorms),
  ];
  if (mode.prefill && !next) return toCache;
  return [
    ...toCache,
    mode.paths
      ? pathAttention(device, config, { ...heads, paths: mode.paths }, MAX_SEQUENCES)
      : treeAttention(device, config, { ...heads, logSums: own.logSums }),
    ...linear("out", own.attended, own.middle, own.input),
    normalize(pass, own.middle, layer.mlpGain),
    ...linear("gateUp", normed, own.gateUp),
    swiglu(device, config.hiddenWidth, { batch, gateUp: own.gateUp, output: activated }),
    ...linear("down", activated, next?.input ?? activations.output, own.middle),
  ];
}

/** From the batch's tokens to `activations.normed`, the input of the head. */
export function forward(pass: Pass, mode: ForwardMode = {}): Op[] {
  const { device, model } = pass;
  const { batch, nodes, layers, output } = pass.activations;
  return [
    ...model.embedding.map(({ matrix, firstToken }) =>
      embed(device, { batch, nodes, output: layers[0].input }, matrix, firstToken),
    ),
    ...model.layers.flatMap((_, index) => forwardLayer(pass, index, mode)),
    ...(mode.prefill ? [] : [normalize(pass, output, model.finalGain)]),
  ];
}

/** A row of logits is padded to whole quads. */
export const logitQuads = (vocabulary: number): number => Math.ceil(vocabulary / 4);

/**
 * logits = hidden x transpose(head) or, backward, the gradient of hidden from that of the logits.
 */
export function head(
  { device, model }: Pass,
  direction: "forward" | "backward",
  { batch, hidden, logits }: Record<"batch" | "hidden" | "logits", Binding>,
): Op[] {
  return model.head.map(({ matrix, firstToken }) => {
    const within = { quads: logitQuads(model.config.vocabulary), start: firstToken / 4 };
    const sides =
      direction === "forward"
        ? { input: hidden, output: logits }
        : { input: logits, output: hidden, transposed: true, accumulate: firstToken > 0 };
    return matmul(device, { batch, matrix, within, ...sides });
  });
}
