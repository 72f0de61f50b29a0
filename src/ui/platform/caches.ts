import type { OpenCache } from "../../model/file-cache.ts";

export const CACHE_PREFIX = "stretchlab ";

/** In Cache Storage, which the page and its workers share. */
export const openCache: OpenCache = (name) => {
  const key = CACHE_PREFIX + name;
  const pathOf = (file: string) => `/${encodeURIComponent(file)}`;
  return {
    get: async (file) => (await caches.match(pathOf(file), { cacheName: key }))?.blob(),
    put: async (file, blob) =>
      (await caches.open(key)).put(pathOf(file), new Response(blob)).catch((error) => {
        if (error.name !== "QuotaExceededError") throw error;
        throw new Error("The browser has no room for this model. Free some disk space.");
      }),
    names: async () =>
      (await (await caches.open(key)).keys()).map(({ url }) =>
        decodeURIComponent(new URL(url).pathname.slice(1)),
      ),
    clear: async () => void (await caches.delete(key)),
  };
};
