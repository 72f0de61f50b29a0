// Plain f64 versions of the kernels. A matrix is an array of rows.
import { Random } from "../../src/rl/random.ts";

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const dot = (left, right) =>
  left.reduce((sum, value, index) => sum + value * right[index], 0);
export const transpose = (matrix) => matrix[0].map((_, column) => matrix.map((row) => row[column]));
export const add = (left, right) =>
  left.map((row, r) => row.map((value, c) => value + right[r][c]));

export function randomMatrix(seed, rows, columns, size = 1) {
  const random = new Random("matrix", seed, rows, columns);
  return range(rows).map(() =>
    range(columns).map(() => Math.fround(size * (2 * random.float() - 1))),
  );
}

/** input x transpose(weights). */
export const linear = (input, weights) =>
  input.map((row) => weights.map((output) => dot(row, output)));

/** The weights that a PackedMatrix stands for, read by its documented layout. */
export function unpack({ blocks, ranges, bits, outputQuads }, outputs, inputs) {
  const float = (word) => new Float32Array(Uint32Array.of(word).buffer)[0];
  const stride = 4 * outputQuads;
  return range(outputs).map((output) =>
    range(inputs).map((input) => {
      if (bits === 32) {
        return float(
          blocks[
            ((input >> 2) * outputQuads + (output >> 2)) * 16 + (input % 4) * 4 + (output % 4)
          ],
        );
      }
      const perWord = 32 / bits;
      const code =
        (blocks[Math.floor(input / perWord) * stride + output] >>> ((input % perWord) * bits)) %
        2 ** bits;
      const word = ranges[Math.floor(input / 32) * stride + output];
      return code * float(word << 16) + float(word & 0xffff0000);
    }),
  );
}

export const rmsNorm = (row, gain, epsilon) =>
  row.map(
    (value, index) => (value * gain[index]) / Math.sqrt(dot(row, row) / row.length + epsilon),
  );

export const swiglu = (row) =>
  row
    .slice(0, row.length / 2)
    .map((gate, index) => (gate / (1 + Math.exp(-gate))) * row[row.length / 2 + index]);

export function logSoftmax(row) {
  const peak = row.reduce((most, value) => Math.max(most, value));
  const logSum = Math.log(row.reduce((sum, value) => sum + Math.exp(value - peak), 0));
  return row.map((value) => value - peak - logSum);
}

function rotate(head, position, theta) {
  const half = head.length / 2;
  return head.map((value, index) => {
    const angle = position * theta ** (-(index % half) / half);
    const partner = index < half ? -head[index + half] : head[index - half];
    return value * Math.cos(angle) + partner * Math.sin(angle);
  });
}

/** The output for the last of a sequence's rows of fused queries, keys and values. */
export function attend(rows, { heads, kvHeads, headSize }, theta) {
  const headOf = (row, head) => row.slice(head * headSize, (head + 1) * headSize);
  return range(heads).flatMap((head) => {
    const key = heads + Math.floor(head / (heads / kvHeads));
    const query = rotate(headOf(rows.at(-1), head), rows.length - 1, theta);
    const scores = rows.map(
      (row, position) =>
        dot(query, rotate(headOf(row, key), position, theta)) / Math.sqrt(headSize),
    );
    const values = rows.map((row) => headOf(row, key + kvHeads));
    return linear([logSoftmax(scores).map(Math.exp)], transpose(values))[0];
  });
}

/** The gradient of a scalar function of `values`, by central differences. */
export function numericGradient(values, loss) {
  return values.map(
    (value, index) =>
      (loss(values.with(index, value + 1e-5)) - loss(values.with(index, value - 1e-5))) / 2e-5,
  );
}
