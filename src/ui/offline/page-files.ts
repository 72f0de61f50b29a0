import { PACKS, PAGE_CACHE, type Pack } from "./packs.ts";

const PACK_NAMES = Object.keys(PACKS) as Pack[];

/** One version of the page's own files, in Cache Storage. The service worker runs it. */
export class PageFiles {
  /** Each file's key in the cache, which changes with its content, by its URL. */
  private readonly keys: Map<string, string>;

  constructor(
    private readonly scope: string,
    manifest: { url: string; revision: string | null }[],
  ) {
    this.keys = new Map(
      manifest.map(({ url, revision }) => [scope + url, `${scope}${url}?${revision ?? ""}`]),
    );
  }

  /** A pack that the last version had any of is kept too, so that an update takes nothing away. */
  async install(): Promise<void> {
    const had = new Set((await this.cachedKeys()).map((key) => this.packOf(key)));
    await this.keepAll((pack) => !pack || had.has(pack));
  }

  async dropOthers(): Promise<void> {
    const own = new Set(this.keys.values());
    await this.drop((key) => !own.has(key));
  }

  /** Nothing, for what is not the page's. */
  serve(address: string): Promise<Response> | undefined {
    const { origin, pathname } = new URL(address);
    const url = (origin + pathname).replace(/\/$/, "/index.html");
    if (this.keys.has(url)) return this.read(url);
    // A model's optional files are asked for too, and must be missing offline as they are online.
    const folder = url.slice(0, url.lastIndexOf("/") + 1);
    if (this.keys.has(`${folder}config.json`))
      return Promise.resolve(new Response(null, { status: 404 }));
    return undefined;
  }

  async kept(): Promise<Pack[]> {
    const cached = new Set(await this.cachedKeys());
    const lacking = [...this.keys.values()]
      .filter((key) => !cached.has(key))
      .map((key) => this.packOf(key));
    return PACK_NAMES.filter((pack) => !lacking.includes(pack));
  }

  keep(wanted: Pack): Promise<void> {
    return this.keepAll((pack) => pack === wanted);
  }

  free(pack: Pack): Promise<void> {
    return this.drop((key) => this.packOf(key) === pack);
  }

  private packOf(url: string): Pack | undefined {
    return PACK_NAMES.find((pack) => PACKS[pack].files.test(url.slice(this.scope.length - 1)));
  }

  /** Two copies of the page may share an origin. */
  private cache(): Promise<Cache> {
    return caches.open(`${PAGE_CACHE} ${this.scope}`);
  }

  private async cachedKeys(): Promise<string[]> {
    return (await (await this.cache()).keys()).map(({ url }) => url);
  }

  private async drop(isUnwanted: (key: string) => boolean): Promise<void> {
    const cache = await this.cache();
    for (const key of (await this.cachedKeys()).filter(isUnwanted)) await cache.delete(key);
  }

  private async keepAll(isWanted: (pack?: Pack) => boolean): Promise<void> {
    const cache = await this.cache();
    const wanted = [...this.keys].filter(([url]) => isWanted(this.packOf(url)));
    await Promise.all(
      wanted.map(
        async ([url, key]) => (await cache.match(key)) ?? cache.put(key, await download(url)),
      ),
    );
  }

  private async read(url: string): Promise<Response> {
    const [cache, key] = [await this.cache(), this.keys.get(url) as string];
    const cached = await cache.match(key);
    if (cached) return cached;
    const response = await download(url);
    // With no room for it, it still serves now.
    await cache.put(key, response.clone()).catch(() => {});
    return response;
  }
}

/** A login page in a file's place must not be kept, nor a redirect, which a navigation refuses. */
async function download(url: string): Promise<Response> {
  const response = await fetch(url, { cache: "no-cache" });
  const type = response.headers.get("Content-Type") ?? "";
  if (!response.ok || (type.includes("html") && !url.endsWith(".html")))
    throw new Error(`The server did not send ${url}.`);
  return new Response(await response.blob(), { headers: { "Content-Type": type } });
}
