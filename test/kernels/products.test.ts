import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { embed, loraGradient, matmul } from "../../src/model/kernels/products.ts";
import { PackedMatrix } from "../../src/model/quantize.ts";
import { batchOf, blank, get, put, putMatrix, run, words } from "../support/buffers.ts";
import { DEVICES, gpu, relativeError, TILES } from "../support/gpu.ts";
import { add, linear, randomMatrix, range, transpose, unpack } from "../support/reference.ts";

const RANK = 8;
const CUTS = [0, 9, 14, 19];

/** A fused B as the dense block-diagonal matrix that it stands for. */
const blockDiagonal = (b) =>
  b.map((row, output) =>
    range(3).flatMap((part) =>
      row.map((value) => (output >= 4 * CUTS[part] && output < 4 * CUTS[part + 1] ? value : 0)),
    ),
  );

describe.each(TILES)("matmul with the tile %s", (name, device) => {
  // Reading weights is apart from tiling, so the tiles take turns at the two widths.
  const [forward, backward] = TILES.findIndex(([other]) => other === name) % 2 ? [8, 4] : [4, 8];
  const [rows, inputs, outputs] = [67, 108, 76];
  const weights = randomMatrix("weights", outputs, inputs);
  const b = randomMatrix("b", outputs, RANK);

  test(`${forward}-bit weights, with a fused LoRA and a residual`, async () => {
    const [input, lowRank, residual] = [inputs, 3 * RANK, outputs].map((width) =>
      randomMatrix("x", rows, width),
    );
    const { matrix, held } = putMatrix(weights, forward);
    const output = blank(rows, outputs);
    const lora = { input: put(lowRank), matrix: putMatrix(b).matrix, cuts: CUTS };
    run(
      rows,
      matmul(device, {
        batch: batchOf(rows),
        input: put(input),
        matrix,
        lora,
        residual: put(residual),
        output,
      }),
    );
    const wanted = add(add(linear(input, held), linear(lowRank, blockDiagonal(b))), residual);
    const actual = await get(output, (rows + 1) * outputs);
    expect(relativeError(actual.subarray(0, -outputs), wanted.flat())).toBeLessThan(1e-5);
    expect(actual.subarray(-outputs).every(Number.isNaN), "nothing is written past the batch").toBe(
      true,
    );
  });

  test(`backward through ${backward}-bit weights, adding to the output`, async () => {
    const [gradient, earlier] = [outputs, inputs].map((width) => randomMatrix("g", 3, width));
    const { matrix, held } = putMatrix(weights, backward);
    const output = put(earlier);
    run(
      3,
      matmul(device, {
        batch: batchOf(3),
        input: put(gradient),
        matrix,
        output,
        transposed: true,
        accumulate: true,
      }),
    );
    expect(
      relativeError(
        await get(output, 3 * inputs),
        add(linear(gradient, transpose(held)), earlier).flat(),
      ),
    ).toBeLessThan(1e-5);
  });

  test("backward through a fused B, with sums past the range of f16", async () => {
    const gradient = randomMatrix("g", rows, outputs, 1e5);
    const output = blank(rows, 3 * RANK);
    const { matrix } = putMatrix(b);
    run(
      rows,
      matmul(device, {
        batch: batchOf(rows),
        input: put(gradient),
        matrix,
        cuts: CUTS,
        output,
        transposed: true,
        scale: 2,
      }),
    );
    const wanted = linear(gradient, transpose(blockDiagonal(b)))
      .flat()
      .map((value) => 2 * value);
    expect(relativeError(await get(output, wanted.length), wanted)).toBeLessThan(1e-5);
  });
});

describe.each(DEVICES)("%s", (_, device) => {
  test.each(["A", "B"])("the gradient of a LoRA's %s adds to what is there", async (which) => {
    const [rows, width] = [37, 76];
    const [wide, narrow] = [
      randomMatrix("wide", rows, width),
      randomMatrix("narrow", rows, 3 * RANK),
    ];
    const dense = linear(transpose(wide), transpose(narrow));
    const partOf = (output) => CUTS.findLastIndex((cut) => 4 * cut <= output);
    const added =
      which === "A"
        ? transpose(dense)
        : dense.map((row, output) => row.slice(partOf(output) * RANK).slice(0, RANK));
    const earlier = randomMatrix("earlier", added.length, added[0].length);
    const { matrix, packed } = putMatrix(earlier);
    run(
      rows,
      loraGradient(
        device,
        { batch: batchOf(rows), wide: put(wide), narrow: put(narrow) },
        matrix,
        which === "B" ? CUTS : undefined,
      ),
    );
    packed.blocks.set(new Uint32Array(await gpu.read(matrix.blocks)));
    expect(
      relativeError(
        unpack(packed, added.length, added[0].length).flat(),
        add(earlier, added).flat(),
      ),
    ).toBeLessThan(1e-5);
  });
});

const [[, device]] = DEVICES;

test.each([32, 8, 4])("embedding from two shards of %i-bit weights", async (bits) => {
  const shards = [
    putMatrix(randomMatrix("low", 8, 44), bits),
    putMatrix(randomMatrix("high", 7, 44), bits),
  ];
  const tokens = [14, 0, 7, 8, 3];
  const buffers = {
    batch: batchOf(5, 1),
    nodes: words(...[9, ...tokens].flatMap((token) => [token, 0, 0, 0])),
    output: blank(5, 44),
  };
  run(5, ...shards.map(({ matrix }, index) => embed(device, buffers, matrix, 8 * index)));
  const table = shards.flatMap(({ held }) => held);
  expect(
    relativeError(
      await get(buffers.output, 5 * 44),
      tokens.flatMap((token) => table[token]),
    ),
  ).toBeLessThan(1e-6);
});

test("the last logit is right with a vocabulary of 152,000", async () => {
  const [input, weights] = [randomMatrix("x", 1, 4), randomMatrix("head", 152_000, 4)];
  const output = blank(1, 152_000);
  run(
    1,
    matmul(device, {
      batch: batchOf(1),
      input: put(input),
      matrix: putMatrix(weights).matrix,
      output,
    }),
  );
  expect((await get(output, 152_000)).at(-1)).toBeCloseTo(linear(input, weights)[0].at(-1), 5);
});

test("quantizing moves no weight by much more than half a step", () => {
  const weight = fc.float({ min: -100, max: 100, noNaN: true });
  fc.assert(
    fc.property(
      fc.constantFrom(8, 4),
      fc.array(weight, { minLength: 32, maxLength: 32 }),
      (bits, row) => {
        const packed = new PackedMatrix(1, 32, bits);
        packed.set(0, Float32Array.from(row));
        const low = Math.min(...row);
        const step = (Math.max(...row) - low + Math.abs(low) / 128) / (2 ** bits - 1);
        for (const [index, held] of unpack(packed, 1, 32)[0].entries()) {
          expect(Math.abs(held - row[index])).toBeLessThanOrEqual(0.51 * step + 1e-30);
        }
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
