/** What a sweep and its workers keep on the queue's server. docs/formats.md describes it. */
import { Redis } from "ioredis";
import { z } from "zod";
import { formatBytes, messageOf } from "../../run/format.ts";
import { beside, filesInZip } from "../../store/archive.ts";
import type { ReadFile } from "../../store/layout.ts";
import { printNote } from "../session.ts";

export const QUEUE = "stretchlab";

/** It holds no code: a user's domain goes by its hash, which a worker must already know. */
export const orderSchema = z.object({
  version: z.string(),
  settings: z.record(z.string(), z.unknown()),
  /** The hash of the zipped files that the run begins with. */
  inputs: z.string(),
});

export type Order = z.infer<typeof orderSchema>;

/** The most that Redis takes in one value, unless it is set up otherwise. */
const MAX_BYTES = 512 * 2 ** 20;
const KEEP_SECONDS = 30 * 24 * 3600;

/** A server that is not there at the start is an error. One that goes away later is waited for. */
export async function connect(address: string): Promise<Redis> {
  const url = URL.parse(address);
  if (!url || !/^rediss?:$/.test(url.protocol) || !url.hostname)
    throw new Error("--queue must be an address such as redis://localhost:6379.");
  // BullMQ needs its commands to wait for as long as the server is away.
  const redis = new Redis(address, { lazyConnect: true, maxRetriesPerRequest: null });
  let cause: unknown;
  const remember = (error: unknown) => (cause ??= error);
  redis.on("error", remember);
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    // The rest of the address may hold a password.
    throw new Error(`The queue at ${url.host} did not let us in. ${messageOf(cause ?? error)}`);
  }
  return redis.off("error", remember).on("error", noteTrouble);
}

export const noteTrouble = (error: unknown): void =>
  printNote(`The queue has trouble, and is tried again. ${messageOf(error)}`);

/** Zip files, beside the queue rather than in its jobs, which are JSON. */
export class Shelf {
  constructor(
    private readonly redis: Redis,
    private readonly kind: "inputs" | "runs",
  ) {}

  /** One that is there already is only kept for longer. */
  async put(name: string, zip: Uint8Array): Promise<void> {
    if (zip.length > MAX_BYTES)
      throw new Error(
        `Its files take ${formatBytes(zip.length)}, and the queue carries ${formatBytes(MAX_BYTES)} at most.`,
      );
    const key = this.keyOf(name);
    if (await this.redis.expire(key, KEEP_SECONDS)) return;
    await this.redis.set(key, Buffer.from(zip), "EX", KEEP_SECONDS);
  }

  async open(name: string): Promise<ReadFile | undefined> {
    const zip = await this.redis.getBuffer(this.keyOf(name));
    return zip ? beside(filesInZip("What the queue sent", new Uint8Array(zip)), []) : undefined;
  }

  async remove(name: string): Promise<void> {
    await this.redis.del(this.keyOf(name));
  }

  private keyOf(name: string): string {
    return `${QUEUE}:${this.kind}:${name}`;
  }
}
