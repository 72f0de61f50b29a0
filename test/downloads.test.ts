import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, expect, test } from "vitest";
import { openCheckpoint } from "../src/model/checkpoint.ts";
import { hubStore } from "../src/model/model-store.ts";
import { Weights } from "../src/model/weights.ts";
import { serveHub } from "./support/hub.ts";

const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
afterAll(() => rmSync(scratch, { recursive: true }));
process.env.XDG_CACHE_HOME = scratch;
const { folderFiles, openCache } = await import("../src/cli/model-files.ts");

const STARTER = "public/models/optimize";
let hub;
afterEach(async () => {
  await hub.close();
  await openCache(`${hub.url}/owner/name`).clear();
});

async function contentsOf(weights) {
  await weights.fetch(() => {});
  const words = [];
  for (const piece of weights.tensors.pieces) words.push(await weights.read(piece));
  return { hash: await weights.hash(), bytes: Buffer.from(await new Blob(words).arrayBuffer()) };
}

/** It must give what the folder itself gives. */
async function download(folder, token) {
  const { files, weightFiles, cache, close } = hubStore(
    "owner/name",
    { hub: hub.url, token },
    openCache,
  );
  try {
    const fetched = await contentsOf(
      new Weights(await openCheckpoint(files, weightFiles), "q8", { cache }),
    );
    const local = await contentsOf(new Weights(await openCheckpoint(folderFiles(folder)), "q8"));
    expect([fetched.hash, fetched.bytes.equals(local.bytes)]).toEqual([local.hash, true]);
    return fetched;
  } finally {
    close();
  }
}

const weightRequests = () => hub.requests.filter(({ server }) => server === "storage");

test("a file takes one request, is cached quantized, and then needs no network", async () => {
  hub = await serveHub(STARTER);
  const { hash, bytes } = await download(STARTER);
  // Runs store this hash, so the way it is computed must never change.
  expect(hash).toBe("c6cfdd350d681a4a91bd159ce3b0db7d616e74070d49d9a085034d6a25904f24");
  expect(bytes.length).toBeLessThan(1.2e6);
  expect(weightRequests()).toHaveLength(1);
  hub.requests.length = 0;
  await download(STARTER);
  expect(hub.requests).toEqual([]);
});

test.each([true, false])("shards download, from a server with ranges: %s", async (ranges) => {
  hub = await serveHub("test/fixtures/qwen3", { ranges });
  await download("test/fixtures/qwen3");
  expect(new Set(weightRequests().map(({ name }) => name)).size).toBe(3);
});

test("a connection that is cut goes on from its byte", async () => {
  hub = await serveHub(STARTER, { perRequest: 700_001 });
  await download(STARTER);
  // A cut drops what has arrived but is not read yet, so a request may start before the cut.
  const starts = weightRequests().map(({ range }) => Number(/\d+/.exec(range ?? "0")));
  expect(starts[0]).toBe(0);
  expect(starts.length).toBeGreaterThanOrEqual(3);
  for (const [earlier, start] of starts.slice(1).entries()) {
    expect(start).toBeGreaterThan(starts[earlier]);
    expect(start).toBeLessThanOrEqual(starts[earlier] + 700_001);
  }
});

test.each([true, false])(
  "a download that fails keeps what it has, with ranges: %s",
  async (ranges) => {
    hub = await serveHub(STARTER, { budget: 1e6, ranges });
    await expect(download(STARTER)).rejects.toThrow(/did not finish/);
    const kept = await openCache(`${hub.url}/owner/name`).names();
    expect(kept.filter((name) => name.includes(".q8.")).length).toBeGreaterThan(10);
    hub.options.budget = Infinity;
    await download(STARTER);
  },
);

test("a file that changes between two tries is not mixed with its old self", async () => {
  hub = await serveHub(STARTER, { budget: 1e6 });
  await expect(download(STARTER)).rejects.toThrow(/did not finish/);
  Object.assign(hub.options, { budget: Infinity, etag: '"2"' });
  await expect(download(STARTER)).rejects.toThrow(/has changed on the hub/);
  expect(await openCache(`${hub.url}/owner/name`).names()).toEqual(["model.safetensors.version"]);
  await download(STARTER);
});

test.each([
  [{ page: true }, /a web page in place of the file/],
  [{ files: { "config.json": "<h1>Sign in</h1>" } }, /not a JSON object/],
])("the answer %j is refused and not kept", async (fault, message) => {
  hub = await serveHub(STARTER, { ...fault });
  await expect(download(STARTER)).rejects.toThrow(message);
  hub.options.page = hub.options.files = undefined;
  await download(STARTER);
});

test("a token goes to a hub that asks for it, and nowhere else", async () => {
  hub = await serveHub(STARTER, { token: "hf_secret" });
  await expect(download(STARTER)).rejects.toThrow(/give a hub token/);
  await expect(download(STARTER, "hf_wrong")).rejects.toThrow(/has been granted access/);
  await download(STARTER, "hf_secret");
  expect(weightRequests().map(({ authorization }) => authorization)).toEqual([undefined]);

  await openCache(`${hub.url}/owner/name`).clear();
  hub.options.token = undefined;
  hub.requests.length = 0;
  await download(STARTER, "hf_secret");
  expect(hub.requests.filter(({ authorization }) => authorization)).toEqual([]);
});
