// The engine worker's side of the browser.
import { Gpu } from "../gpu/gpu.ts";
import type { ModelFiles } from "../model/checkpoint.ts";
import type { ReportProgress } from "../model/engine-host.ts";
import { hubFolder, isHubId, type ModelLocation, STARTER } from "../model/location.ts";
import { cachedFiles, type FileCache } from "../model/remote-files.ts";

const SHADERS = import.meta.glob<string>("../../shaders/**/*.wgsl", {
  query: "?raw",
  import: "default",
  eager: true,
});

function openGpu(): Promise<Gpu> {
  const sources = Object.entries(SHADERS).map(([path, code]) => [
    path.replace(/^.*shaders\/|\.wgsl$/g, ""),
    code,
  ]);
  return Gpu.open(navigator.gpu, Object.fromEntries(sources));
}

/** Hub models and the measured tuning. */
const cache: FileCache = {
  get: async (url) => (await (await caches.open("stretchlab")).match(url))?.blob(),
  put: async (url, body) => (await caches.open("stretchlab")).put(url, new Response(body)),
};

/**
 * A starter model belongs to this version of the page, so it is kept only while the page is open.
 */
const starterFiles = new Map<string, Blob>();
const starterCache: FileCache = {
  get: async (url) => starterFiles.get(url),
  put: async (url, body) => void starterFiles.set(url, await new Response(body).blob()),
};

function openFiles({ model, domain }: ModelLocation, report: ReportProgress): ModelFiles {
  // A worker's script is one folder below the page.
  if (model === STARTER)
    return cachedFiles(new URL(`../models/${domain}`, location.href).href, starterCache, report);
  if (!isHubId(model)) throw new Error(`"${model}" is not a hub id such as owner/name.`);
  return cachedFiles(hubFolder(model), cache, report);
}

export const browserPlatform = { openGpu, openFiles, cache };
