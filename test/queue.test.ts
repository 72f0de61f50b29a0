import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { CACHE } from "../src/cli/model-files.ts";
import { cli, killAt, lines, read, set } from "./support/cli.ts";
import { listen } from "./support/hub.ts";

const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
const PASSWORD = "open-sesame";
const SMALL = set({ steps: 2, problems: 2, attempts: 2, evalProblems: 2, replayBatches: 1 });
let server;
let address;
let redis;

async function freePort() {
  const { url, close } = await listen();
  await close();
  return new URL(url).port;
}

beforeAll(async () => {
  const port = await freePort();
  const options = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--requirepass", PASSWORD];
  expect(process.env.QUEUE_SERVER, "Install valkey-server or redis-server.").toBeTruthy();
  server = spawn(process.env.QUEUE_SERVER, options, { cwd: scratch });
  for await (const chunk of server.stdout.iterator({ destroyOnReturn: false }))
    if (String(chunk).includes("Ready to accept")) break;
  address = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  redis = new Redis(address);
});

afterAll(async () => {
  redis?.disconnect();
  if (server?.kill()) await once(server, "close");
  rmSync(scratch, { recursive: true });
});

const workers = new Set();
afterEach(() => {
  for (const worker of workers) worker.kill("SIGKILL");
});

/** Each has a cache of its own, as on another machine. They share the tuning, which decides rounding. */
function startWorker(name, onProgress) {
  const XDG_CACHE_HOME = join(scratch, name);
  mkdirSync(join(XDG_CACHE_HOME, "stretchlab"), { recursive: true });
  symlinkSync(join(CACHE, "tuning"), join(XDG_CACHE_HOME, "stretchlab/tuning"));
  return cli(["worker", "--queue", address, "--lease", "5"], {
    env: { XDG_CACHE_HOME },
    onProgress(stderr, child) {
      workers.add(child);
      onProgress?.(stderr, child);
    },
  });
}

test("with a worker killed in mid-run and the sweep started again, every run appears once, as it would locally", async () => {
  const [out, local, data] = ["queued", "local", "sums.csv"].map((name) => join(scratch, name));
  writeFileSync(data, "question,answer\n1+1?,2\n2+2?,4\n");
  const plan = [
    "--presets",
    "stretch,fixed/easy",
    "--data",
    data,
    "--domain",
    "optimize",
    ...SMALL,
  ];
  await cli(["train", "--out", local, ...plan.slice(2), "--seed", "1"]);
  const sweep = ["sweep", "--out", out, ...plan, "--seeds", "1,2", "--queue", address];
  const interrupted = cli(sweep, killAt("Held-out accuracy went"));
  const [doomed, survivor] = [startWorker("a", killAt("step 1/").onProgress), startWorker("b")];
  expect([(await doomed).code, (await interrupted).code]).toEqual([null, null]);

  const { code, stdout, stderr } = await cli(sweep);
  expect([code, stdout], stderr).toEqual([0, `The report is in ${join(out, "report.md")}.\n`]);
  const names = ["stretch 1", "stretch 2", "fixed/easy 1", "fixed/easy 2"];
  const { runs } = JSON.parse(read(out, "report.json"));
  expect(runs.map(({ preset, seed }) => `${preset} ${seed}`)).toEqual(names);
  for (const worker of workers) worker.kill("SIGKILL");
  const finished = [
    ...(await survivor).stderr.matchAll(/^(.*), seed (\d): Held-out accuracy went/gm),
  ];
  expect(finished.map(([, preset, seed]) => `${preset} ${seed}`).sort()).toEqual(names.toSorted());
  expect(readdirSync(join(scratch, "b/stretchlab/jobs"))).toEqual([]);
  expect(await redis.keys("stretchlab:runs:*")).toEqual([]);
  expect(String(read(out, "sweep.json")) + stderr).not.toContain(PASSWORD);

  const made = join(out, "runs/stretch/seed-1");
  expect(lines(made, "metrics.jsonl")).toEqual(lines(local, "metrics.jsonl"));
  expect(read(made, "problems.json")).toEqual(read(local, "problems.json"));
});

test("a job carries no code: a module that the worker was not given fails its run, and a path is refused", async () => {
  void startWorker("c");
  const out = join(scratch, "own");
  const own = ["--domain", "examples/word-order.js", "--model", "public/models/optimize"];
  const { code, stderr } = await cli(
    ["sweep", "--out", out, "--presets", "stretch", "--seeds", "0", ...own, "--queue", address],
    { env: { XDG_CACHE_HOME: join(scratch, "sweeper") } },
  );
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/1 of 1 runs failed.*a run never brings code/),
  ]);
  expect(existsSync(join(out, "runs"))).toBe(false);

  const queue = new Queue("stretchlab", { connection: redis });
  const { version } = JSON.parse(read(".", "package.json"));
  for (const [digit, order, message] of [
    [
      "1",
      { version, settings: { domain: "examples/word-order.js" }, inputs: "" },
      /domain cannot be/,
    ],
    ["2", { version: "99.0.0", settings: {}, inputs: "" }, /The sweep is on Stretchlab 99/],
  ]) {
    const { id } = await queue.add("run", order, { jobId: `a${digit.repeat(63)}` });
    await expect
      .poll(async () => (await queue.getJob(id)).failedReason, { timeout: 60_000 })
      .toMatch(message);
  }
  await queue.close();
});

test.each([
  [
    "no server",
    async () => `redis://:${PASSWORD}@127.0.0.1:${await freePort()}`,
    /did not let us in.*ECONNREFUSED/,
  ],
  [
    "a wrong password",
    () => address.replace(PASSWORD, `not-${PASSWORD}`),
    /did not let us in.*WRONGPASS/,
  ],
  ["no scheme", () => "localhost:6379", /must be an address such as/],
])("%s is one clear error, without the password", async (_, addressOf, message) => {
  const out = join(scratch, "never");
  const { code, stderr } = await cli(["sweep", "--out", out, "--queue", await addressOf()]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect([stderr.includes(PASSWORD), stderr.trim().split("\n").length]).toEqual([false, 1]);
});
