/**
 * Makes a WebAssembly module pay for its work from an exported counter, and trap when that runs
 * out. So a limit holds inside C code too, needs no second thread, and is the same on any machine.
 */

export const FUEL = "fuel";

const SECTION = { imports: 2, globals: 6, exports: 7, code: 10 };
const [GLOBAL_KIND, TAG_KIND] = [3, 4];
const [I32, I64] = [0x7f, 0x7e];

/** For each opcode, how many LEB128 numbers follow it. Opcodes that are not listed are refused. */
const OPERANDS = new Int8Array(256).fill(-1);
for (const [count, ...ranges] of [
  [0, 0x00, 0x01, 0x05, 0x05, 0x0a, 0x0b, 0x0f, 0x0f, 0x19, 0x1b, 0x45, 0xc4, 0xd1, 0xd1],
  [1, 0x02, 0x04, 0x06, 0x09, 0x0c, 0x0d, 0x10, 0x10, 0x18, 0x18, 0x20, 0x26, 0x3f, 0x3f],
  [1, 0x41, 0x42, 0xd0, 0xd0, 0xd2, 0xd2],
  [2, 0x11, 0x11, 0x28, 0x3e],
]) {
  for (let at = 0; at < ranges.length; at += 2)
    OPERANDS.fill(count, ranges[at], ranges[at + 1] + 1);
}
const OPCODE = { loop: 0x03, branchTable: 0x0e, select: 0x1c, f32: 0x43, f64: 0x44, bulk: 0xfc };
/** The same for the instructions after the prefix `bulk`. */
const BULK_OPERANDS = [0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1];
const [MEMORY_COPY, MEMORY_FILL] = [10, 11];

const leb = (value: number): number[] =>
  value < 128 ? [value] : [(value & 127) | 128, ...leb(value >>> 7)];

/** A call or a loop's turn costs 1. A copy or a fill costs 1 for each 16 bytes. */
function tolls(fuel: number, length: number) {
  const get = (global: number) => [0x23, ...leb(global)];
  const set = (global: number) => [0x24, ...leb(global)];
  // fuel -= amount; if (fuel < 0) unreachable
  const pay = (...amount: number[]) =>
    [get(fuel), amount, 0x7d, set(fuel), get(fuel), 0x42, 0, 0x53, 0x04, 0x40, 0x00, 0x0b].flat();
  return {
    turn: pay(0x42, 1),
    // The length is on the stack, and goes back there.
    bulk: [...set(length), ...pay(...get(length), 0x41, 4, 0x76, 0xad), ...get(length)],
  };
}

class Rewriter {
  /** Where it reads, and how far it has copied to the output. */
  private at = 8;
  private copied = 0;
  private written = 0;
  private readonly output: Uint8Array<ArrayBuffer>;
  private globals = 0;

  constructor(private readonly input: Uint8Array) {
    this.output = new Uint8Array(2 * input.length);
  }

  rewrite(): Uint8Array<ArrayBuffer> {
    while (this.at < this.input.length) {
      const section = this.input[this.at++];
      this.resized((end) => {
        if (section === SECTION.imports) this.countImportedGlobals();
        if (section === SECTION.code) {
          const toll = tolls(this.globals, this.globals + 1);
          for (let left = this.number(); left--;) this.meterFunction(toll);
        }
        if (section === SECTION.globals) {
          const fuel = [I64, 1, 0x42, 0, 0x0b];
          const length = [I32, 1, 0x41, 0, 0x0b];
          this.globals += this.append(end, fuel, length);
        }
        if (section === SECTION.exports) {
          const name = new TextEncoder().encode(FUEL);
          this.append(end, [name.length, ...name, GLOBAL_KIND, ...leb(this.globals)]);
        }
      });
    }
    return this.output.subarray(0, this.written);
  }

  private countImportedGlobals(): void {
    for (let left = this.number(); left--;) {
      for (const _name of ["module", "field"]) this.at = this.number() + this.at;
      const kind = this.number();
      if (kind === GLOBAL_KIND) this.globals++;
      this.skip(kind === GLOBAL_KIND || kind === TAG_KIND ? 2 : 1);
    }
  }

  private meterFunction(toll: ReturnType<typeof tolls>): void {
    this.resized((end) => {
      this.skip(2 * this.number());
      this.insert(this.at, toll.turn);
      while (this.at < end) {
        const start = this.at;
        const opcode = this.input[this.at++];
        if (OPERANDS[opcode] >= 0) this.skip(OPERANDS[opcode]);
        else if (opcode === OPCODE.branchTable) this.skip(this.number() + 1);
        else if (opcode === OPCODE.select) this.skip(this.number());
        else if (opcode === OPCODE.f32) this.at += 4;
        else if (opcode === OPCODE.f64) this.at += 8;
        else if (opcode === OPCODE.bulk) {
          const instruction = this.number();
          this.skip(BULK_OPERANDS[instruction]);
          if (instruction === MEMORY_COPY || instruction === MEMORY_FILL)
            this.insert(start, toll.bulk);
        } else throw new Error(`The WebAssembly opcode ${opcode} cannot be metered.`);
        if (opcode === OPCODE.loop) this.insert(this.at, toll.turn);
      }
    });
  }

  /** Adds items to the list that runs from here to `end`, and returns how many it had. */
  private append(end: number, ...items: number[][]): number {
    const count = this.replaceNumber((old) => leb(old + items.length));
    this.insert(end, items.flat());
    return count;
  }

  /** Edits a part that begins with its size. The size is rewritten in five bytes. */
  private resized(edit: (end: number) => void): void {
    const end = this.replaceNumber(() => [0, 0, 0, 0, 0]) + this.at;
    const start = this.written;
    edit(end);
    this.insert(end, []);
    this.at = end;
    for (let byte = 0, size = this.written - start; byte < 5; byte++, size >>>= 7)
      this.output[start - 5 + byte] = (size & 127) | (byte < 4 ? 128 : 0);
  }

  private replaceNumber(replacement: (old: number) => number[]): number {
    const start = this.at;
    const old = this.number();
    this.insert(start, replacement(old));
    this.copied = this.at;
    return old;
  }

  private insert(position: number, bytes: number[]): void {
    this.output.set(this.input.subarray(this.copied, position), this.written);
    this.written += position - this.copied;
    this.output.set(bytes, this.written);
    this.written += bytes.length;
    this.copied = position;
  }

  private number(): number {
    let value = 0;
    for (let shift = 0, byte = 128; byte & 128; shift += 7) {
      byte = this.input[this.at++];
      value |= (byte & 127) << shift;
    }
    return value;
  }

  private skip(numbers: number): void {
    while (numbers > 0) if (this.input[this.at++] < 128) numbers--;
  }
}

export const metered = (module: Uint8Array): Uint8Array<ArrayBuffer> =>
  new Rewriter(module).rewrite();
