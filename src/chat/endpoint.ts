/** Any server with OpenAI's chat completions. */
import ky, { HTTPError, TimeoutError } from "ky";
import pLimit from "p-limit";
import { z } from "zod";
import type { Chat, ChatRequest } from "./chat.ts";

/** It is no part of a run, so no run file can say where a key is sent. */
export interface ChatEndpoint {
  url?: string;
  key?: string;
  /** Requests at a time, and the time limit of each. */
  jobs?: number;
  seconds?: number;
}

export const ENDPOINT_DEFAULTS = { jobs: 4, seconds: 120 };
const RETRIES = 4;
/** A longer wait stops the run, which can go on later. */
const MAX_RETRY_AFTER_MS = 600_000;
const BUSY = [408, 429, 500, 502, 503, 504, 529];

const completion = z.object({
  choices: z.tuple([z.object({ message: z.object({ content: z.string().nullish() }) })], z.any()),
});

/** People give the server, its `/v1`, or the whole path. */
function addressOf(text: string): URL {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw new Error("The endpoint must be an address such as http://localhost:8080/v1.");
  if (url.username || url.password)
    throw new Error("The endpoint's address must hold no password. Give it as the key.");
  const base = url.pathname.replace(/(\/chat\/completions)?\/*$/, "") || "/v1";
  url.pathname = `${base}/chat/completions`;
  return url;
}

function asksTooLong(error: Error): boolean {
  const after = (error instanceof HTTPError && error.response.headers.get("Retry-After")) || "0";
  const wait = /^[\d.]+$/.test(after) ? 1000 * Number(after) : Date.parse(after) - Date.now();
  return wait > MAX_RETRY_AFTER_MS;
}

/** So that the time limit covers the body too. */
async function fetchWhole(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  const body = await response.blob();
  return new Response(body.size ? body : null, response);
}

export class EndpointChat implements Chat {
  private readonly url: URL;
  private readonly key: string;
  private readonly seconds: number;
  private readonly queue;
  private readonly stop = new AbortController();

  constructor(
    endpoint: ChatEndpoint,
    private readonly model: string,
  ) {
    const { url, key = "", jobs, seconds } = endpoint;
    if (!url?.trim()) {
      throw new Error(
        "This needs an external model, and no endpoint is named. Give its address with --endpoint, or in the page under External model.",
      );
    }
    this.url = addressOf(url.trim());
    this.key = key.trim();
    this.seconds = seconds ?? ENDPOINT_DEFAULTS.seconds;
    const atOnce = jobs ?? ENDPOINT_DEFAULTS.jobs;
    if (!/^[!-~]*$/.test(this.key)) throw new Error("The key holds a space or an odd character.");
    if (!(Number.isInteger(atOnce) && atOnce >= 1 && atOnce <= 256))
      throw new Error("The endpoint's requests at a time must be a whole number from 1 to 256.");
    if (!(this.seconds > 0 && this.seconds <= 3600))
      throw new Error("The endpoint's time limit must be above 0, and 3600 seconds at most.");
    this.queue = pLimit(atOnce);
  }

  /** The first failure ends all other requests too, since their step is lost. */
  complete(request: ChatRequest): Promise<string> {
    return this.queue(async () => {
      const { signal } = this.stop;
      try {
        signal.throwIfAborted();
        return await this.send(request);
      } catch (error) {
        this.close(`The endpoint at ${this.url.origin} ${this.explain(error as Error)}`);
        throw signal.reason;
      }
    });
  }

  close(why = "Stopped."): void {
    this.stop.abort(new Error(why));
  }

  private async send({ maxTokens, schema, ...request }: ChatRequest): Promise<string> {
    const format = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
    const response = await ky.post(this.url, {
      json: {
        model: this.model,
        ...request,
        max_tokens: maxTokens,
        ...(schema && { response_format: format }),
      },
      headers: this.key ? { Authorization: `Bearer ${this.key}` } : {},
      // Following one would send the request somewhere that the user has not named.
      redirect: "error",
      credentials: "omit",
      referrerPolicy: "no-referrer",
      fetch: fetchWhole,
      signal: this.stop.signal,
      timeout: 1000 * this.seconds,
      retry: {
        limit: RETRIES,
        methods: ["post"],
        statusCodes: BUSY,
        afterStatusCodes: BUSY,
        retryOnTimeout: true,
        shouldRetry: ({ error }) => (asksTooLong(error) ? false : undefined),
      },
    });
    return this.redacted(completion.parse(await response.json()).choices[0].message.content ?? "");
  }

  private explain(error: Error): string {
    if (error instanceof TimeoutError) return `did not answer within ${this.seconds} s.`;
    if (error instanceof SyntaxError || error instanceof z.ZodError)
      return "answered, but not with a chat completion. Check its address.";
    if (!(error instanceof HTTPError))
      return "cannot be reached, redirects, or does not allow requests from this page.";
    const { response, data = "" } = error;
    const said = this.redacted(typeof data === "string" ? data : JSON.stringify(data)).slice(
      0,
      300,
    );
    const advice = asksTooLong(error)
      ? " It asks for a wait of over ten minutes."
      : [401, 403].includes(response.status)
        ? " Check the key."
        : "";
    return `answered ${response.status}: ${JSON.stringify(said)}.${advice}`;
  }

  /** A server may echo the key. Stand-ins such as "x", for servers that need none, are no secret. */
  private redacted(text: string): string {
    return this.key.length < 8 ? text : text.replaceAll(this.key, "[key]");
  }
}
