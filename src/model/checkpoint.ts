import { type ModelConfig, readConfig } from "./config.ts";
import { type Json, readJson } from "./json.ts";
import { SafetensorsFile } from "./safetensors.ts";

/** A model's folder or hub repository. It gives `undefined` for a file that is not there. */
export type ModelFiles = (name: string, required?: boolean) => Promise<Blob | undefined>;

export async function requireFile(files: ModelFiles, name: string): Promise<Blob> {
  const file = await files(name, true);
  if (!file) throw new Error(`The model has no ${name}.`);
  return file;
}

export const requireJson = async (files: ModelFiles, name: string): Promise<Json> =>
  readJson(name, await requireFile(files, name));

/** What the base model's weights are loaded from. */
export interface TensorSource {
  config: ModelConfig;
  /** `count` rows from `first` on, or all of them. */
  read(name: string, shape: number[], first?: number, count?: number): Promise<Float32Array>;
  /** Identifies all that has been read. */
  hash(): Promise<string>;
}

const sha256 = (bytes: ArrayBuffer) => crypto.subtle.digest("SHA-256", bytes);

/**
 * Opens a Hugging Face checkpoint. An unsupported model is refused before its weights are touched.
 */
export async function openCheckpoint(files: ModelFiles): Promise<TensorSource> {
  const config = readConfig(await requireJson(files, "config.json"));
  const name = "model.safetensors";
  const file = await SafetensorsFile.open(name, await requireFile(files, name));
  const digests: Promise<ArrayBuffer>[] = [];
  return {
    config,
    async read(...range) {
      const { data, bytes } = await file.read(...range);
      digests.push(sha256(bytes));
      return data;
    },
    async hash() {
      const digest = await sha256(await new Blob(await Promise.all(digests)).arrayBuffer());
      return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    },
  };
}
