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
import { cli, json, killAt, lines, read, set } from "./support/cli.ts";

const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
afterAll(() => rmSync(scratch, { recursive: true }));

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
      warmupLearner: true,
      scaffolder: "separate",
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
          String(read(unbroken, "run.json"))
            .replace('"weightsHash": "', "$&0")
            .replace('"steps": 4', '"steps": 5'),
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

test("a sweep gives each preset the first one's tokens, survives a kill, and reports every run", async () => {
  const out = join(scratch, "sweep");
  const start = [
    "sweep",
    "--out",
    out,
    "--presets",
    "stretch,fixed/easy",
    "--seeds",
    "1,2",
    "--steps",
    "2",
  ];
  const small = set({ problems: 3, attempts: 2, evalProblems: 2, replayBatches: 1 });
  expect((await cli([...start, ...small], killAt("seed 2: step 1/"))).code).toBeNull();
  expect(String(read(out, "report.md"))).toContain("1 of 4 runs have finished");
  expect((await cli([...start, "--set", "problems=4"])).stderr).toMatch(/began with problems 3/);

  const { code, stdout, stderr } = await cli(["sweep", "--out", out, "--jobs", "2"]);
  expect([code, stdout], stderr).toEqual([0, `The report is in ${join(out, "report.md")}.\n`]);
  expect(stderr).not.toContain("stretch, seed 1: step");
  const { runs } = JSON.parse(read(out, "report.json"));
  expect(runs.map(({ preset, seed }) => `${preset} ${seed}`)).toEqual([
    "stretch 1",
    "stretch 2",
    "fixed/easy 1",
    "fixed/easy 2",
  ]);
  for (const { seed, tokens } of runs.slice(0, 2)) {
    const rows = lines(join(out, "runs", "fixed_easy", `seed-${seed}`), "metrics.jsonl");
    expect(rows.at(-2).tokens).toBeLessThan(tokens);
    expect(rows.at(-1).tokens).toBeGreaterThanOrEqual(tokens);
    expect(rows.at(-1)).toHaveProperty(["eval/accuracy"]);
  }
  for (const name of ["report.md", "steps.svg", "tokens.svg"]) {
    expect(String(read(out, name))).toContain("fixed/easy");
    expect(String(read(out, name))).not.toMatch(/NaN|undefined/);
  }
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
  [["sweep", "--out", never, "--presets", "stretch,other"], /preset cannot be "other"/],
  [["sweep", "--out", never, "--seeds", "all"], /not a seed/],
  [["sweep", "--out", never, "--set", "seed=1"], /takes --seeds/],
  [["sweep", "--out", never, "--jobs", "0"], /--jobs must be/],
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
