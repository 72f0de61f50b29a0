import { z } from "zod";

export interface Tensor {
  shape: number[];
  data: Float32Array;
}

const MAX_HEADER_BYTES = 100_000_000;
const BYTES: Record<string, number> = { F32: 4, F16: 2, BF16: 2 };

const count = z.int().nonnegative();
const entry = z.object({
  dtype: z.string(),
  shape: z.array(count),
  data_offsets: z.tuple([count, count]),
});
const header = z
  .object({ __metadata__: z.record(z.string(), z.string()).optional() })
  .catchall(entry);

function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return Number.NaN;
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

let halves: Float32Array | undefined;

function widen(dtype: string, bytes: ArrayBuffer): Float32Array<ArrayBuffer> {
  if (dtype === "F32") return new Float32Array(bytes);
  const narrow = new Uint16Array(bytes);
  const floats = new Float32Array(narrow.length);
  if (dtype === "BF16") {
    const words = new Uint32Array(floats.buffer);
    for (let index = 0; index < narrow.length; index++) words[index] = narrow[index] << 16;
  } else {
    halves ??= Float32Array.from({ length: 65_536 }, (_, bits) => halfToFloat(bits));
    for (let index = 0; index < narrow.length; index++) floats[index] = halves[narrow[index]];
  }
  return floats;
}

/** Bytes `start` to `end` of a file, or fewer where it ends before that. */
export type ReadRange = (start: number, end: number) => Promise<ArrayBuffer>;

const rangesOf =
  (file: Blob): ReadRange =>
  (start, end) =>
    file.slice(start, end).arrayBuffer();

/** A safetensors file, read a tensor at a time. */
export class SafetensorsFile {
  private constructor(
    private readonly label: string,
    private readonly readRange: ReadRange,
    private readonly bodyStart: number,
    private readonly entries: Map<string, z.infer<typeof entry>>,
    readonly metadata: Record<string, string>,
  ) {}

  static async open(label: string, file: Blob | ReadRange): Promise<SafetensorsFile> {
    const readRange = file instanceof Blob ? rangesOf(file) : file;
    const start = await readRange(0, 8);
    const length =
      start.byteLength < 8 ? Infinity : Number(new DataView(start).getBigUint64(0, true));
    const broken = new Error(`${label} is not a safetensors file.`);
    if (length > MAX_HEADER_BYTES) throw broken;
    const text = new Response(await readRange(8, 8 + length));
    const parsed = header.safeParse(await text.json().catch(() => undefined));
    if (!parsed.success) throw broken;
    const { __metadata__: metadata = {}, ...entries } = parsed.data;
    const byName = new Map(Object.entries(entries));
    return new SafetensorsFile(label, readRange, 8 + length, byName, metadata);
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  shapeOf(name: string): number[] | undefined {
    return this.entries.get(name)?.shape;
  }

  /** Where `count` of the tensor's rows lie in the file, from row `first` on. */
  locate(name: string, shape: number[], first = 0, count = shape[0]) {
    const found = this.entries.get(name);
    if (!found) throw new Error(`${this.label} has no tensor ${name}.`);
    if (String(found.shape) !== String(shape)) {
      throw new Error(`${name} in ${this.label} has shape [${found.shape}], not [${shape}].`);
    }
    if (!Object.hasOwn(BYTES, found.dtype)) {
      throw new Error(`${name} in ${this.label} is ${found.dtype}; use bf16, f16 or f32.`);
    }
    const rowBytes = shape.slice(1).reduce((product, size) => product * size, BYTES[found.dtype]);
    const [begin, end] = found.data_offsets;
    if (end - begin !== rowBytes * shape[0])
      throw new Error(`${name} in ${this.label} is damaged.`);
    const start = this.bodyStart + begin + first * rowBytes;
    return { dtype: found.dtype, start, size: count * rowBytes };
  }

  /** Those rows, as f32. */
  async read(...rows: Parameters<SafetensorsFile["locate"]>): Promise<Float32Array<ArrayBuffer>> {
    const { dtype, start, size } = this.locate(...rows);
    const bytes = await this.readRange(start, start + size);
    if (bytes.byteLength < size) throw new Error(`${this.label} is cut short.`);
    return widen(dtype, bytes);
  }
}

export function writeSafetensors(
  tensors: Map<string, Tensor>,
  metadata: Record<string, string>,
): Uint8Array {
  const entries: Record<string, unknown> = { __metadata__: metadata };
  let size = 0;
  for (const [name, { shape, data }] of tensors) {
    entries[name] = { dtype: "F32", shape, data_offsets: [size, size + data.byteLength] };
    size += data.byteLength;
  }
  const json = JSON.stringify(entries);
  const text = new TextEncoder().encode(json.padEnd(Math.ceil(json.length / 8) * 8));
  const file = new Uint8Array(8 + text.length + size);
  new DataView(file.buffer).setBigUint64(0, BigInt(text.length), true);
  file.set(text, 8);
  const body = new Float32Array(file.buffer, 8 + text.length);
  let offset = 0;
  for (const { data } of tensors.values()) {
    body.set(data, offset);
    offset += data.length;
  }
  return file;
}
