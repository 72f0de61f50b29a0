import { existsSync, openAsBlob, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ModelFiles } from "../model/checkpoint.ts";
import type { ReportProgress } from "../model/engine-host.ts";
import { hubFolder, isHubId, type ModelLocation, STARTER } from "../model/location.ts";
import { cachedFiles, type FileCache } from "../model/remote-files.ts";
import { writeWhole } from "../store/files.ts";

export const folderFiles =
  (folder: string): ModelFiles =>
  async (name) => {
    const path = join(folder, name);
    return existsSync(path) ? openAsBlob(path) : undefined;
  };

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "stretchlab");

/** Hub models and the measured tuning. */
export const cache: FileCache = {
  get: (url) => folderFiles(CACHE)(encodeURIComponent(url)),
  put: (url, body) => writeWhole(join(CACHE, encodeURIComponent(url)), body),
};

const starterFolder = (domain: string): string =>
  fileURLToPath(new URL(`../../public/models/${domain}`, import.meta.url));

/** A folder becomes an absolute path, so that a run resumes from anywhere. */
export function resolveModel(model: string): string {
  if (model === STARTER) return model;
  if (statSync(model, { throwIfNoEntry: false })?.isDirectory()) return resolve(model);
  if (isHubId(model)) return model;
  throw new Error(`The model "${model}" is neither a folder nor a hub id such as owner/name.`);
}

export function openFiles({ model, domain }: ModelLocation, report: ReportProgress): ModelFiles {
  if (model === STARTER) return folderFiles(starterFolder(domain));
  if (isAbsolute(model)) return folderFiles(model);
  return cachedFiles(hubFolder(model, process.env.HF_ENDPOINT || undefined), cache, report);
}
