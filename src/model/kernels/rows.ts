import type { Binding } from "../../gpu/gpu.ts";
import type { Distribution } from "../engine.ts";
import { type Device, elementwise, type Op, rowwise } from "./op.ts";

type Buffers<Name extends string> = Record<Name | "batch", Binding>;

interface NormShape {
  width: number;
  normEpsilon: number;
}

const normParameters = ({ width, normEpsilon }: NormShape) => ({
  quads: width / 4,
  epsilon: normEpsilon.toExponential(),
});

export const rmsNorm = (
  device: Device,
  shape: NormShape,
  buffers: Buffers<"input" | "gain" | "output">,
): Op => rowwise(device, "rms-norm", device.tuning.lanes.row, normParameters(shape), buffers);

export const rmsNormBackward = (
  device: Device,
  shape: NormShape,
  buffers: Buffers<"input" | "gain" | "outputGradient" | "inputGradient">,
  accumulate: boolean,
): Op =>
  rowwise(
    device,
    "rms-norm-backward",
    device.tuning.lanes.row,
    { ...normParameters(shape), accumulate },
    buffers,
  );

const eachQuad =
  <Name extends string>(kernel: string) =>
  (device: Device, width: number, buffers: Buffers<Name>): Op =>
    elementwise(device, kernel, width / 4, { quads: width / 4 }, buffers);

export const swiglu = eachQuad<"gateUp" | "output">("swiglu");
export const swigluBackward = eachQuad<"gateUp" | "outputGradient" | "gateUpGradient">(
  "swiglu-backward",
);
export const gather = eachQuad<"sources" | "input" | "output">("gather");

export const crossEntropy = (
  device: Device,
  vocabulary: number,
  buffers: Buffers<"settings" | "starts" | "targets" | "logits" | "logProbabilities">,
  training: boolean,
): Op =>
  rowwise(
    device,
    "cross-entropy",
    device.tuning.lanes.vocabulary,
    { vocabulary, training },
    buffers,
  );

/** The first fields of `settings` in the kernels that use shaders/lib/softmax.wgsl. */
export const softmaxSettings = ({ temperature, minP }: Distribution): Float32Array =>
  Float32Array.of(temperature, minP ? Math.log(minP) : -1e30);
