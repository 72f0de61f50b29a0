import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lockFolder } from "../src/store/lock.ts";

const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** `onProgress` gets all of standard error so far, and the process. */
async function cli(args, { env, onProgress } = {}) {
  const child = spawn(process.execPath, ["--import", "tsx", "src/cli/main.ts", ...args], {
    env: { ...process.env, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      output[stream] += chunk;
      onProgress?.(output.stderr, child);
    });
  }
  const [code] = await once(child, "close");
  return { code, ...output };
}

async function json(args, options) {
  const { code, stdout, stderr } = await cli([...args, "--json"], options);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const set = (settings) =>
  Object.entries(settings).flatMap(([key, value]) => ["--set", `${key}=${value}`]);
const read = (folder, name) => readFileSync(join(folder, name));
const lines = (folder, name) =>
  String(read(folder, name))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const TEXT = "Maximize\n 5 tea + 3 soup\nSubject To\n tea - 2 soup >= 0\nEnd";

describe("train", () => {
  const unbroken = join(scratch, "unbroken");
  const SMALL = [
    ...["--steps", "4", "--seed", "3"],
    ...set({
      problems: 4,
      attempts: 4,
      evalProblems: 12,
      evalEvery: 3,
      replayEvery: 2,
      replayBatches: 1,
      warmupSteps: 2,
      warmupProblems: 2,
      warmupLearningRate: 1e-4,
    }),
  ];
  let result;
  beforeAll(async () => {
    result = await cli(["train", "--out", unbroken, ...SMALL]);
    expect(result.code, result.stderr).toBe(0);
  });

  test("reports progress apart from its result, and writes the documented folder", () => {
    expect(result.stderr).toMatch(/warm-up 2\/2.*step 2\/4.* left/s);
    expect(result.stdout).toMatch(/^Held-out accuracy went from/);
    expect(readdirSync(unbroken, { recursive: true }).sort()).toEqual([
      "adapter",
      join("adapter", "adapter_config.json"),
      join("adapter", "adapter_model.safetensors"),
      "checkpoint.zip",
      "metrics.jsonl",
      "rollouts.jsonl",
      "run.json",
    ]);
    expect(JSON.parse(read(unbroken, "run.json"))).toMatchObject({
      format: 1,
      settings: { seed: 3, steps: 4 },
      weightsHash: expect.stringMatching(/^[0-9a-f]{64}$/),
    });
    const rows = lines(unbroken, "metrics.jsonl");
    expect(rows.map(({ step }) => step)).toEqual([0, 1, 2, 3, 4]);
    expect(rows.filter((row) => "eval/accuracy" in row).map(({ step }) => step)).toEqual([0, 3, 4]);
    expect(rows[0]).toHaveProperty(["warmup/raw_accuracy"]);
    expect(rows[4]["replay/loss"]).toBeGreaterThan(0);
    const gaps = rows.flatMap((row) => row["sampling/logp_difference"] ?? []);
    expect(gaps.length).toBeGreaterThan(0);
    expect(Math.max(...gaps)).toBeLessThan(1e-4);
  });

  test("killed in the warm-up and in self-play, it resumes to the same bytes", async () => {
    const folder = join(scratch, "killed");
    const killAt = (text) => ({
      onProgress: (stderr, child) => stderr.includes(text) && child.kill("SIGKILL"),
    });
    expect(
      (await cli(["train", "--out", folder, ...SMALL], killAt("warm-up 1/2"))).code,
    ).toBeNull();
    expect((await cli(["train", "--resume", folder], killAt("step 1/4"))).code).toBeNull();
    // As if the kill had come in the middle of a write.
    appendFileSync(join(folder, "metrics.jsonl"), '{"step":2,"tok');
    expect((await cli(["train", "--resume", folder])).code).toBe(0);
    for (const name of [
      "adapter/adapter_model.safetensors",
      "checkpoint.zip",
      "metrics.jsonl",
      "rollouts.jsonl",
    ]) {
      expect(read(folder, name).equals(read(unbroken, name)), name).toBe(true);
    }
  });

  test("the exported adapter gives the run's last accuracy, and other numbers than the base", async () => {
    const adapter = ["--adapter", join(unbroken, "adapter")];
    const evaluation = await json([
      "eval",
      "--domain",
      "optimize",
      ...adapter,
      "--k",
      "2",
      ...set({ evalProblems: 12 }),
    ]);
    expect(evaluation).toMatchObject({
      accuracy: lines(unbroken, "metrics.jsonl")[4]["eval/accuracy"],
      count: 12,
      k: 2,
      passAtK: { count: 12 },
    });
    const { texts } = JSON.parse(readFileSync("test/fixtures/starter.json", "utf8"));
    const base = texts.find(({ text }) => text === TEXT);
    const trained = await json(["score", ...adapter, "--weights", "f32", "--text", TEXT]);
    expect(trained.tokens).toEqual(base.tokens);
    expect(
      Math.max(...trained.logprobs.map((value, index) => Math.abs(value - base.logprobs[index]))),
    ).toBeGreaterThan(0.05);
  });

  test.each([
    ["the folder is reused", () => {}, /already holds a run/, "--out"],
    ["another process has it", (at) => lockFolder(at(".")), /Another process is training/],
    [
      "its checkpoint is damaged",
      (at) => writeFileSync(at("checkpoint.zip"), "PK"),
      /checkpoint.zip is damaged/,
    ],
    ["its checkpoint is gone", (at) => rmSync(at("checkpoint.zip")), /checkpoint.zip is missing/],
    [
      "its format is newer",
      (at) => writeFileSync(at("run.json"), '{"format": 2}'),
      /newer Stretchlab/,
    ],
    [
      "the model has changed",
      (at) =>
        writeFileSync(
          at("run.json"),
          String(read(unbroken, "run.json")).replace('"weightsHash": "', "$&0"),
        ),
      /not those that this run started with/,
    ],
  ])(
    "a run is refused and left whole when %s",
    async (name, damage, message, flag = "--resume") => {
      const folder = join(scratch, name);
      cpSync(unbroken, folder, { recursive: true });
      await damage((file) => join(folder, file));
      expect(await cli(["train", flag, folder])).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringMatching(message),
      });
      expect(read(folder, "metrics.jsonl")).toEqual(read(unbroken, "metrics.jsonl"));
    },
  );
});

const never = join(scratch, "never");

test.each([
  [["train"], /needs --out/],
  [["train", "--out", never, "--steps", "many"], /steps cannot be "many"/],
  [["train", "--out", never, "--preset", "other"], /preset cannot be "other"/],
  [["train", "--out", never, "--set", "speed=11"], /no setting "speed"/],
  [["train", "--out", never, "--set", "maxAnswerTokens=4000"], /limit of 512/],
  [["train", "--out", never, "--model", "no such model"], /neither a folder nor a hub id/],
  [["train", "--out", never, "--model", "test"], /has no config.json/],
  [["train", "--resume", never], /holds no run/],
  [["train", "--resume", never, "--steps", "9"], /fixed at its start/],
  [["eval", "--adapter", "test"], /holds no adapter/],
  [["score", "--text", ""], /nothing to score/],
])("%j fails with one clear message", async (args, message) => {
  const { code, stdout, stderr } = await cli(args);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(existsSync(never)).toBe(false);
});

test("a hub model is cached only when it arrives whole, and then needs no network", async () => {
  let fault;
  const hub = createServer((request, response) => {
    const path = join("public/models/optimize", basename(request.url));
    if (!request.url.startsWith("/owner/name/resolve/main/") || !existsSync(path))
      return response.writeHead(404).end();
    const bytes = readFileSync(path);
    if (!path.endsWith(".safetensors") || !fault) return response.end(bytes);
    if (fault === "missing") return response.writeHead(404).end();
    if (fault === "page")
      return response.writeHead(200, { "content-type": "text/html" }).end("<h1>Sign in</h1>");
    response
      .writeHead(200, { "content-length": bytes.length })
      .write(bytes.subarray(0, 1e6), () => response.destroy());
  }).listen(0, "127.0.0.1");
  await once(hub, "listening");
  const env = {
    HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`,
    XDG_CACHE_HOME: join(scratch, "cache"),
  };
  const args = ["score", "--model", "owner/name", "--text", TEXT];
  fault = "missing";
  expect((await cli(args, { env })).stderr).toMatch(/has no model.safetensors/);
  fault = "page";
  expect((await cli(args, { env })).stderr).toMatch(/a web page in place of the file/);
  fault = "cut";
  expect((await cli(args, { env })).stderr).toMatch(/did not finish/);
  fault = undefined;
  const online = await json(args, { env });
  expect(online.logprobs).toHaveLength(online.tokens.length - 1);
  await hub[Symbol.asyncDispose]();
  expect(await json(args, { env })).toEqual(online);
});
