import { existsSync, openAsBlob, statSync } from "node:fs";
import { mkdir, open, readdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ModelFiles, WeightFiles } from "../model/checkpoint.ts";
import type { OpenCache } from "../model/file-cache.ts";
import { type Access, isHubId, type ModelLocation, STARTER } from "../model/location.ts";
import { hubStore, type ModelStore } from "../model/model-store.ts";
import { starterPath } from "../model/peft.ts";
import { writeWhole } from "../store/files.ts";
import { inPackage } from "./package-files.ts";

export const folderFiles =
  (folder: string): ModelFiles =>
  async (name) => {
    const path = join(folder, name);
    return existsSync(path) ? openAsBlob(path) : undefined;
  };

/** Node's Blob cannot reach past 4 GiB, which a file of weights may. */
const rangesIn =
  (folder: string): WeightFiles =>
  async (name) => {
    const path = join(folder, name);
    if (!existsSync(path)) return undefined;
    return async (position, end) => {
      const file = await open(path);
      const reading = file.read(new Uint8Array(end - position), { position });
      const { buffer, bytesRead } = await reading.finally(() => file.close());
      return bytesRead < buffer.length ? buffer.buffer.slice(0, bytesRead) : buffer.buffer;
    };
  };

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "stretchlab");

export const openCache: OpenCache = (name) => {
  const folder = join(CACHE, encodeURIComponent(name));
  return {
    get: folderFiles(folder),
    put: (file, blob) => writeWhole(join(folder, file), blob.stream()),
    names: () => mkdir(folder, { recursive: true }).then(() => readdir(folder)),
    clear: () => rm(folder, { recursive: true, force: true }),
  };
};

export const access: Access = { hub: process.env.HF_ENDPOINT, token: process.env.HF_TOKEN };

export const isDirectory = (path: string) =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory();

/** A folder becomes an absolute path, so that a run resumes from anywhere. */
export function resolveModel(model: string): string {
  if (model === STARTER) return model;
  if (isDirectory(model)) return resolve(model);
  if (isHubId(model)) return model;
  throw new Error(`The model "${model}" is neither a folder nor a hub id such as owner/name.`);
}

export async function openStore(
  { model, domain }: ModelLocation,
  given: Access,
): Promise<ModelStore> {
  if (model === STARTER) return { files: folderFiles(inPackage(starterPath(domain))) };
  if (isHubId(model)) return hubStore(model, given, openCache);
  if (!isDirectory(model))
    throw new Error(`The model's folder ${model} is not here. Say where it is with --model.`);
  return { files: folderFiles(model), weightFiles: rangesIn(model) };
}
