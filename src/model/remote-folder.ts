import { readJson } from "./json.ts";
import type { ReadRange } from "./safetensors.ts";

/** Connections in a row that may bring no new byte. */
const MAX_FAILURES = 3;
const RETRY_MS = 500;
/** A connection that is silent for this long counts as cut. */
const SILENCE_MS = 30_000;
/** Reading through a gap this small is quicker than a new request. */
const MAX_SKIP_BYTES = 2 ** 22;

/** A fault that another try may not meet. */
class Interruption extends Error {}

interface Connection {
  reader: ReadableStreamDefaultReader<Uint8Array>;
  /** Received but not used yet, and where in the file that begins. */
  rest: Uint8Array;
  position: number;
  /** The server sends files only from their start. */
  fromStart: boolean;
}

async function unlessSilent<Value>(waiting: Promise<Value>): Promise<Value> {
  const { promise: silence, reject } = Promise.withResolvers<never>();
  const timer = setTimeout(() => reject(new Error("The server is silent.")), SILENCE_MS);
  return Promise.race([waiting, silence]).finally(() => clearTimeout(timer));
}

/** The files under a URL. It keeps one connection open, so reading in order takes one request. */
export class RemoteFolder {
  private connection?: Connection & { name: string };
  private gated = false;

  /** `onVersion` hears which version of a file of weights each answer is from. */
  constructor(
    private readonly url: string,
    private readonly token?: string,
    private readonly onVersion?: (name: string, version: string) => Promise<void>,
  ) {}

  /** A whole file. */
  readonly files = async (name: string): Promise<Blob | undefined> => {
    const response = await this.request(name);
    const file = await response?.blob().catch(() => {
      throw new Error(`The download of ${this.url}/${name} did not finish.`);
    });
    // What is wrong here would stay in the cache.
    if (file && name.endsWith(".json")) await readJson(`${this.url}/${name}`, file);
    return file;
  };

  /** A file by ranges. After a cut, it goes on from the byte that it had reached. */
  readonly weightFiles = async (name: string): Promise<ReadRange | undefined> =>
    (await this.connect(name, 0)) && ((start, end) => this.read(name, start, end));

  close(): void {
    this.connection?.reader.cancel().catch(() => {});
    this.connection = undefined;
  }

  private async read(name: string, start: number, end: number): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(end - start);
    let [next, failures] = [start, 0];
    while (next < end) {
      try {
        const chunk = await this.take(name, next, end);
        bytes.set(chunk, next - start);
        [next, failures] = [next + chunk.length, 0];
      } catch (error) {
        this.close();
        if (!(error instanceof Interruption)) throw error;
        if (++failures > MAX_FAILURES) {
          throw new Error(
            `The download of ${this.url}/${name} did not finish. ${error.message} Start again, and it goes on from here.`,
          );
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS * failures));
      }
    }
    return bytes.buffer;
  }

  /** At least one byte from `start` on, and none from `end` on. */
  private async take(name: string, start: number, end: number): Promise<Uint8Array> {
    const open = this.connection;
    const gap = open?.name === name ? start - open.position : -1;
    const serves = gap >= 0 && (gap <= MAX_SKIP_BYTES || open?.fromStart);
    const connection = serves ? open : await this.connect(name, start);
    if (!connection) throw new Interruption("The file is gone.");
    while (connection.position + connection.rest.length <= start) {
      const { value } = await unlessSilent(connection.reader.read()).catch(() => {
        throw new Interruption("The connection was cut.");
      });
      if (!value) throw new Interruption("The file is cut short.");
      connection.position += connection.rest.length;
      connection.rest = value;
    }
    const { rest, position } = connection;
    const taken = rest.subarray(start - position, end - position);
    connection.rest = rest.subarray(start - position + taken.length);
    connection.position = start + taken.length;
    return taken;
  }

  private async connect(name: string, start: number): Promise<Connection | undefined> {
    this.close();
    const response = await this.request(name, start ? { range: `bytes=${start}-` } : {});
    if (!response?.body) return undefined;
    const position = response.status === 206 ? start : 0;
    const reader = response.body.getReader();
    this.connection = {
      name,
      reader,
      rest: new Uint8Array(),
      position,
      fromStart: position < start,
    };
    const version = response.headers.get("etag") ?? response.headers.get("last-modified");
    if (version) await this.onVersion?.(name, version.replace(/^W\//, ""));
    return this.connection;
  }

  /** The token is sent only once the server has asked for one. `fetch` keeps it from redirects. */
  private async request(name: string, headers: object = {}): Promise<Response | undefined> {
    const url = `${this.url}/${name}`;
    const authorization = this.gated && { authorization: `Bearer ${this.token}` };
    const response = await unlessSilent(
      fetch(url, { headers: { ...headers, ...authorization }, cache: "no-store" }),
    ).catch(() => {
      throw new Interruption(`Could not reach ${url}. Check the network.`);
    });
    const { status } = response;
    const isPage = response.headers.get("content-type")?.startsWith("text/html");
    if (response.ok && !isPage) return response;
    await response.body?.cancel();
    if (status === 404) return undefined;
    if (status === 401 || status === 403) {
      if (this.token && !this.gated) {
        this.gated = true;
        return this.request(name, headers);
      }
      const advice = this.token
        ? "and that your token's account has been granted access"
        : "and give a hub token if the model is gated or private";
      throw new Error(`${url} is not available. Check the model's id, ${advice}.`);
    }
    if (response.ok) throw new Error(`${url} answered with a web page in place of the file.`);
    throw new Interruption(`${url} answered with status ${status}.`);
  }
}
