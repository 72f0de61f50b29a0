import { describe, expect, test } from "vitest";
import { slice } from "../../src/gpu/arena.ts";
import { AdamW } from "../../src/model/adamw.ts";
import {
  crossEntropy,
  gather,
  rmsNorm,
  rmsNormBackward,
  softmaxSettings,
  swiglu,
  swigluBackward,
} from "../../src/model/kernels/rows.ts";
import { arena, batchOf, blank, get, put, run, words } from "../support/buffers.ts";
import { DEVICES, gpu, relativeError } from "../support/gpu.ts";
import * as plain from "../support/reference.ts";

const { dot, numericGradient, randomMatrix } = plain;
const [rows, width] = [19, 276];
const shape = { width, normEpsilon: 1e-5 };

describe.each(DEVICES)("%s", (_, device) => {
  const [gain] = randomMatrix("gain", 1, width);
  const input = randomMatrix("input", rows, width);
  const outputGradient = randomMatrix("gradient", rows, width);

  test("RMSNorm, with an outlier of 1e4 and a row of zeros", async () => {
    const extreme = input.with(0, input[0].with(5, 1e4)).with(
      1,
      input[1].map(() => 0),
    );
    const output = blank(rows, width);
    run(
      rows,
      rmsNorm(device, shape, {
        batch: batchOf(rows),
        input: put(extreme),
        gain: put([gain]),
        output,
      }),
    );
    const wanted = extreme.flatMap((row) => plain.rmsNorm(row, gain, 1e-5));
    expect(relativeError(await get(output, wanted.length), wanted)).toBeLessThan(1e-5);
  });

  test.each([false, true])("RMSNorm backward, accumulating: %s", async (accumulate) => {
    const earlier = randomMatrix("earlier", rows, width);
    const buffers = {
      batch: batchOf(3),
      input: put(input),
      gain: put([gain]),
      outputGradient: put(outputGradient),
      inputGradient: put(earlier),
    };
    run(3, rmsNormBackward(device, shape, buffers, accumulate));
    const through = input
      .slice(0, 3)
      .map((row, r) =>
        numericGradient(row, (x) => dot(plain.rmsNorm(x, gain, 1e-5), outputGradient[r])),
      );
    const wanted = (accumulate ? plain.add(through, earlier) : through).flat();
    expect(relativeError(await get(buffers.inputGradient, wanted.length), wanted)).toBeLessThan(
      1e-5,
    );
  });

  test("cross-entropy, with several targets in a row and a ragged vocabulary", async () => {
    const [vocabulary, temperature] = [1031, 0.7];
    const logits = randomMatrix("logits", 3, vocabulary + 1, 20);
    const targets = [
      [[1030, 0.5]],
      [
        [0, -0.25],
        [1, 1],
        [517, 2],
      ],
      [[4, 0]],
    ];
    const flat = targets.flat();
    const packed = Float32Array.from(flat.flat());
    for (const [index, [token]] of flat.entries())
      new Uint32Array(packed.buffer)[2 * index] = token;
    const buffers = {
      batch: batchOf(3, 1),
      settings: arena.upload(softmaxSettings({ temperature })),
      starts: words(0, 0, 1, 4, 5),
      targets: arena.upload(packed),
      logits: put(logits),
      logProbabilities: blank(5, 1),
    };
    run(3, crossEntropy(device, vocabulary, buffers, true));
    const logprobs = logits.map((row) =>
      plain.logSoftmax(row.slice(0, vocabulary).map((logit) => logit / temperature)),
    );
    const picked = targets.flatMap((own, row) => own.map(([token]) => logprobs[row][token]));
    const gradient = targets.flatMap((own, row) => [
      ...logprobs[row].map((logprob, token) =>
        own.reduce(
          (sum, [target, weight]) =>
            sum + (weight * (Math.exp(logprob) - (target === token))) / temperature,
          0,
        ),
      ),
      0,
    ]);
    expect(relativeError(await get(buffers.logProbabilities, 5), picked)).toBeLessThan(1e-5);
    expect(relativeError(await get(buffers.logits, gradient.length), gradient)).toBeLessThan(1e-5);
  });

  test("clipping and AdamW, over three steps", async () => {
    const size = 70_004;
    let [weights] = randomMatrix("weights", 1, size);
    let [means, squares] = [weights.map(() => 0), weights.map(() => 0)];
    const buffer = arena.upload(Float32Array.from(weights));
    const optimizer = new AdamW(device, arena, buffer, size);
    for (const [index, scale] of [1, 1e-3, 10].entries()) {
      const [gradients] = randomMatrix(index, 1, size, scale);
      gpu.write(optimizer.gradients, Float32Array.from(gradients));
      const result = await optimizer.step({ learningRate: 0.1, maxGradNorm: 1, weightDecay: 0.2 });
      const norm = Math.sqrt(dot(gradients, gradients));
      expect(result.gradNorm / norm).toBeCloseTo(1, 4);
      const clipped = gradients.map((gradient) => gradient * Math.min(1, 1 / norm));
      means = means.map((mean, at) => 0.9 * mean + 0.1 * clipped[at]);
      squares = squares.map((square, at) => 0.999 * square + 0.001 * clipped[at] ** 2);
      const [first, second] = [1 - 0.9 ** (index + 1), 1 - 0.999 ** (index + 1)];
      weights = weights.map(
        (weight, at) =>
          weight * 0.98 - (0.1 * means[at]) / first / (Math.sqrt(squares[at] / second) + 1e-8),
      );
    }
    expect(relativeError(await get(buffer, size), weights)).toBeLessThan(1e-4);
    expect((await get(optimizer.gradients, size)).every((value) => value === 0)).toBe(true);
  });
});

const [[, device]] = DEVICES;

test("SwiGLU and its backward pass, with gates far from zero", async () => {
  const gateUp = randomMatrix("gateUp", 5, 2 * 44, 4).map((row) => row.with(0, -200).with(1, 200));
  const outputGradient = randomMatrix("gradient", 5, 44);
  const buffers = {
    batch: batchOf(5),
    gateUp: put(gateUp),
    output: blank(5, 44),
    outputGradient: put(outputGradient),
    gateUpGradient: blank(5, 88),
  };
  run(5, swiglu(device, 44, buffers), swigluBackward(device, 44, buffers));
  const through = gateUp.flatMap((row, r) =>
    numericGradient(row, (x) => dot(plain.swiglu(x), outputGradient[r])),
  );
  expect(
    relativeError(await get(buffers.output, 5 * 44), gateUp.flatMap(plain.swiglu)),
  ).toBeLessThan(1e-5);
  expect(relativeError(await get(buffers.gateUpGradient, 5 * 88), through)).toBeLessThan(1e-5);
});

test("gather, over more than 65,535 workgroups", async () => {
  const [count, wide] = [4200, 4000];
  const input = randomMatrix("input", 2, wide);
  const sources = plain.range(count).map((row) => (row % 3) - 1);
  const output = arena.words(count * wide);
  run(
    count,
    gather(device, wide, {
      batch: batchOf(count),
      sources: words(...sources),
      input: put(input),
      output,
    }),
  );
  const lastRows = await get(slice(output, (count - 3) * wide), 3 * wide);
  expect([...lastRows]).toEqual([...Array(wide).fill(0), ...input.flat()]);
});
