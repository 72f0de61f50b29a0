import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";

export async function listen(handle) {
  const server = createServer((request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "authorization, range, content-type");
    response.setHeader("access-control-expose-headers", "etag");
    if (request.method === "OPTIONS") response.end();
    else handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.closeAllConnections();
    return server[Symbol.asyncDispose]();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/**
 * A folder as the hub's `owner/name`. Like the hub, it redirects weights to another origin.
 * `options` may change while it serves: `budget` is how many bytes of weights it sends before it
 * cuts every connection, and `perRequest` how many before it cuts that one.
 */
export async function serveHub(folder, options = {}) {
  const requests = [];
  const note = (server, { url, headers: { authorization, range } }) =>
    requests.push({ server, name: basename(url), authorization, range });
  const storage = await listen((request, response) => {
    note("storage", request);
    const { budget = Infinity, perRequest = Infinity, ranges = true, etag = '"1"' } = options;
    if (options.page) return response.writeHead(200, { "content-type": "text/html" }).end("<h1>");
    const start = ranges ? Number(/\d+/.exec(request.headers.range ?? "0")) : 0;
    const bytes = readFileSync(join(folder, basename(request.url))).subarray(start);
    const sent = bytes.subarray(0, Math.min(budget, perRequest));
    options.budget = budget - sent.length;
    response.writeHead(start ? 206 : 200, { "content-length": bytes.length, etag });
    if (sent.length === bytes.length) response.end(bytes);
    else response.write(sent, () => setTimeout(() => response.destroy(), 100));
  });
  const hub = await listen((request, response) => {
    note("hub", request);
    const name = basename(request.url);
    if (options.token && request.headers.authorization !== `Bearer ${options.token}`)
      response.writeHead(401).end();
    else if (request.url !== `/owner/name/resolve/main/${name}` || !existsSync(join(folder, name)))
      response.writeHead(404).end();
    else if (name.endsWith(".safetensors"))
      response.writeHead(302, { location: `${storage.url}/${name}` }).end();
    else response.end(options.files?.[name] ?? readFileSync(join(folder, name)));
  });
  return {
    url: hub.url,
    requests,
    options,
    close: () => Promise.all([hub.close(), storage.close()]),
  };
}
