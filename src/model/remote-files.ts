import type { ModelFiles } from "./checkpoint.ts";
import type { ReportProgress } from "./engine-host.ts";

/** Downloads by URL. `put` keeps a file only if its stream ends well. */
export interface FileCache {
  get(url: string): Promise<Blob | undefined>;
  put(url: string, body: ReadableStream<Uint8Array>): Promise<void>;
}

/** The file's bytes; none if it is not there. */
async function download(url: string, report: ReportProgress): Promise<ReadableStream<Uint8Array>> {
  const response = await fetch(url).catch(() => {
    throw new Error(`Could not reach ${url}. Check the network.`);
  });
  if (response.status === 404) return new Blob().stream();
  if (response.status === 401 || response.status === 403) {
    throw new Error(
      `${url} is not available. Check the model's id; gated and private models are not supported.`,
    );
  }
  if (!response.ok || !response.body)
    throw new Error(`${url} answered with status ${response.status}.`);
  if (response.headers.get("content-type")?.startsWith("text/html")) {
    throw new Error(`${url} answered with a web page in place of the file.`);
  }
  const size = Number(response.headers.get("content-length"));
  const activity = `Downloading ${url.split("/").pop()}`;
  let received = 0;
  let reported = 0;
  return response.body.pipeThrough(
    new TransformStream({
      transform(chunk, controller) {
        controller.enqueue(chunk);
        received += chunk.length;
        if (!size || received - reported < 2 ** 21) return;
        reported = received;
        report({ activity, share: Math.min(1, received / size) });
      },
    }),
  );
}

/**
 * The files under a URL. An optional file that is not there is remembered as empty, so that a
 * second load needs no network. A required one is asked for again.
 */
export const cachedFiles =
  (folderUrl: string, cache: FileCache, report: ReportProgress): ModelFiles =>
  async (name, required) => {
    const url = `${folderUrl}/${name}`;
    let file = await cache.get(url);
    if (!file || (required && !file.size)) {
      await cache.put(url, await download(url, report)).catch((error: Error) => {
        throw new Error(`The download of ${url} did not finish: ${error.message}`);
      });
      file = await cache.get(url);
    }
    return file?.size ? file : undefined;
  };
