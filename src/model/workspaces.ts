import { Arena } from "../gpu/arena.ts";
import type { Binding, Gpu } from "../gpu/gpu.ts";
import { sum } from "../rl/statistics.ts";
import type { Allocate } from "./activations.ts";
import type { Adapter } from "./adapter.ts";

/** Sizes by name, such as rows and slots. Memory grows with each. */
type Sizes = Record<string, number>;

/** One kind of work: the buffers it needs at given sizes, and its kernels bound to them. */
export interface Layout<Size extends Sizes, Buffers, Programs> {
  allocate(allocate: Allocate, size: Size): Buffers;
  bind(buffers: Buffers, adapter: Adapter | null): Programs;
}

interface Workspace {
  arena: Arena;
  size: Sizes;
  bytes: number;
  buffers: unknown;
  programs: WeakMap<WeakKey, unknown>;
}

/** The bytes of all of a layout's buffers, and of the largest. */
export function bytesOf<Size extends Sizes>(layout: Layout<Size, unknown, unknown>, size: Size) {
  const bytes = { total: 0, largest: 0 };
  layout.allocate((words) => {
    bytes.total += 4 * words;
    bytes.largest = Math.max(bytes.largest, 4 * words);
    return {} as Binding;
  }, size);
  return bytes;
}

/**
 * Keeps the buffers and bind groups of sampling, scoring and training between calls. When they do
 * not fit the budget together, the one in use evicts the others.
 */
export class Workspaces {
  private readonly live = new Map<object, Workspace>();

  constructor(
    private readonly gpu: Gpu,
    private readonly budgetBytes: number,
  ) {}

  fits<Size extends Sizes>(layout: Layout<Size, unknown, unknown>, size: Size): boolean {
    const { total, largest } = bytesOf(layout, size);
    return total <= this.budgetBytes && largest <= this.gpu.maxBindingBytes;
  }

  /** The most that is ever held for workspaces of these sizes, or of smaller ones. */
  peakBytes(sizes: number[]): number {
    return Math.max(...sizes, Math.min(sum(sizes), this.budgetBytes));
  }

  /** Buffers of at least this size, and the adapter's programs on them. */
  acquire<Size extends Sizes, Buffers, Programs>(
    layout: Layout<Size, Buffers, Programs>,
    needed: Size,
    adapter: Adapter | null,
  ): Buffers & Programs {
    let workspace = this.live.get(layout);
    const current = workspace?.size ?? needed;
    if (!workspace || Object.keys(needed).some((name) => needed[name] > current[name])) {
      const grown = Object.fromEntries(
        Object.entries(needed).map(([name, value]) => [name, Math.max(value, current[name])]),
      ) as Size;
      workspace = this.replace(layout, this.fits(layout, grown) ? grown : needed);
    }
    const buffers = workspace.buffers as Buffers;
    const key = adapter ?? this;
    if (!workspace.programs.has(key)) workspace.programs.set(key, layout.bind(buffers, adapter));
    return { ...buffers, ...(workspace.programs.get(key) as Programs) };
  }

  free(layouts: object[] = [...this.live.keys()]): void {
    for (const layout of layouts) {
      this.live.get(layout)?.arena.free();
      this.live.delete(layout);
    }
  }

  private replace<Size extends Sizes>(
    layout: Layout<Size, unknown, unknown>,
    size: Size,
  ): Workspace {
    this.free([layout]);
    const bytes = bytesOf(layout, size).total;
    const others = [...this.live.values()].reduce((sum, other) => sum + other.bytes, 0);
    if (bytes + others > this.budgetBytes) this.free();
    const arena = new Arena(this.gpu);
    try {
      const buffers = layout.allocate((words) => arena.words(words), size);
      const workspace = { arena, size, bytes, buffers, programs: new WeakMap() };
      this.live.set(layout, workspace);
      return workspace;
    } catch (error) {
      arena.free();
      throw error;
    }
  }
}
