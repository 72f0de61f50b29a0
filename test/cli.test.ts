import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import Papa from "papaparse";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bleuShares } from "../src/rl/overlap.ts";
import { openArchive } from "../src/store/archive.ts";
import { EXPORTERS } from "../src/store/exports.ts";
import { filesIn } from "../src/store/folder.ts";
import { lockFolder } from "../src/store/lock.ts";
import { readRun } from "../src/store/run-file.ts";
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

  test("its run file holds all of it, and a cut or tampered one is refused", async () => {
    const [file, copy] = [join(scratch, "run.zip"), join(scratch, "imported")];
    expect((await cli(["export", unbroken, "--out", file])).code).toBe(0);
    expect((await cli(["export", unbroken, "--out", file])).stderr).toMatch(/would be overwritten/);
    expect((await cli(["import", file, "--out", copy])).code).toBe(0);
    const files = unzipSync(readFileSync(file));
    expect(Object.keys(files)).toHaveLength(6);
    for (const name of Object.keys(files).filter((one) => one !== "run.json"))
      expect(read(copy, name).equals(read(unbroken, name)), name).toBe(true);
    expect(JSON.parse(read(copy, "run.json"))).toEqual(JSON.parse(read(unbroken, "run.json")));

    const open = async (bytes) =>
      readRun("it", await openArchive(new File([bytes], "it"), ["run.json"]));
    const changed = (name, from, to) =>
      zipSync(
        { ...files, [name]: Buffer.from(String(Buffer.from(files[name])).replace(from, to)) },
        { level: 0 },
      );
    expect((await open(zipSync({ "my run": files }, { level: 0 }))).steps).toHaveLength(5);
    for (const [bytes, message] of [
      [readFileSync(file).subarray(0, 1e6), /cut short/],
      [changed("run.json", '"format": 1', '"format": 2'), /newer Stretchlab/],
      [changed("run.json", /"threads": \d+/, '"threads": "1) fn evil("'), /at tuning.threads/],
      [changed("run.json", '"optimize"', '"./evil.js"'), /at settings.domain/],
      [changed("metrics.jsonl", '"step":1', '"step":7'), /not those of its checkpoint/],
      [changed("rollouts.jsonl", '"prompt"', '"pr0mpt"'), /damaged at line 1/],
    ])
      await expect(open(bytes)).rejects.toThrow(message);
  });

  test("its rollouts export in TRL's formats without held-out problems, and its metrics as CSV", async () => {
    const run = await readRun(unbroken, filesIn(unbroken));
    const rowsOf = async (name) =>
      (await EXPORTERS[name](run).text())
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    const groups = lines(unbroken, "rollouts.jsonl");
    const attempts = groups.filter(({ kind }) => kind === "attempts");
    const learner = (rows) => rows.filter(({ role }) => role === "learner");
    expect(learner(await rowsOf("rollouts"))).toEqual(
      attempts.flatMap(({ prompt, step, attempts: all }) =>
        all.map(({ text, correct }) => ({
          prompt: [{ role: "user", content: prompt }],
          completion: [{ role: "assistant", content: text }],
          label: correct,
          reward: Number(correct),
          role: "learner",
          step,
        })),
      ),
    );
    const verdictOn = ({ prompt }, [{ content }]) =>
      attempts
        .find((group) => group.prompt === prompt[0].content)
        .attempts.find(({ text }) => text === content).correct;
    const [good, pairs] = [learner(await rowsOf("sft")), learner(await rowsOf("dpo"))];
    expect(new Set(good.map((row) => verdictOn(row, row.completion)))).toEqual(new Set([true]));
    expect(
      new Set(pairs.map((row) => `${verdictOn(row, row.chosen)} ${verdictOn(row, row.rejected)}`)),
    ).toEqual(new Set(["true false"]));

    run.steps[0].row["=HYPERLINK()"] = -1;
    const options = { header: true, dynamicTyping: true, skipEmptyLines: true };
    const table = Papa.parse(await EXPORTERS.metrics(run).text(), options).data;
    expect(table).toMatchObject(lines(unbroken, "metrics.jsonl"));
    expect(table[0]["'=HYPERLINK()"]).toBe(-1);
  });

  test("try shows the starting and the trained model's answers, with verdicts", async () => {
    const problem =
      "A cafe makes tea, coffee, cocoa, juice, lemonade and soup, at most 190 liters in all. They earn 2, 3, 4, 5, 6 and 7 dollars per liter. Maximize the income. The tea must be at least 12 liters.";
    const { answers, solution } = await json(["try", unbroken, "--problem", problem]);
    expect(solution).toContain("tea >= 12");
    expect(answers.starting).toMatchObject({ text: solution, correct: true });
    expect(answers.trained.correct).toBeTypeOf("boolean");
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

describe("an adapter that PEFT saved", () => {
  const FOREIGN = "test/fixtures/foreign-adapter";

  test("gives PEFT's log-probabilities, and so does a run that starts from it", async () => {
    const { text, logprobs } = JSON.parse(read(FOREIGN, "expected.json"));
    const out = join(scratch, "from-peft");
    const start = ["--adapter", FOREIGN, "--steps", "0", ...set({ evalProblems: 1 })];
    expect((await cli(["train", "--out", out, "--model", "starter", ...start])).code).toBe(0);
    expect(existsSync(join(out, "start", "adapter_config.json"))).toBe(true);
    for (const adapter of [FOREIGN, out]) {
      const scored = await json([
        "score",
        "--adapter",
        adapter,
        "--weights",
        "f32",
        "--text",
        text,
      ]);
      expect(
        Math.max(...scored.logprobs.map((value, at) => Math.abs(value - logprobs[at]))),
      ).toBeLessThan(1e-3);
    }
  });

  test("is refused on another model, by name before any download, or else by shape", async () => {
    const named = await cli([
      "score",
      "--adapter",
      FOREIGN,
      "--model",
      "owner/other",
      "--text",
      "a",
    ]);
    expect(named.stderr).toMatch(/another base model: public.models.optimize, not owner.other/);
    const unnamed = join(scratch, "unnamed");
    cpSync("test/fixtures/tied/adapter.safetensors", join(unnamed, "adapter_model.safetensors"));
    writeFileSync(
      join(unnamed, "adapter_config.json"),
      '{"peft_type":"LORA","r":4,"lora_alpha":8}',
    );
    expect((await cli(["score", "--adapter", unnamed, "--text", "a"])).stderr).toMatch(
      /another base model: its .* does not fit/,
    );
  });
});

test("a problem file is inspected, graded, evaluated on, and kept by a run that holds it out", async () => {
  const [data, answers, out] = ["set.csv", "answers.jsonl", "on-file"].map((name) =>
    join(scratch, name),
  );
  writeFileSync(
    data,
    `Question;Answer;Type\nMake 3 x most, for x up to 4.;12;easy_lp\n${"Far too long. ".repeat(99)};5;easy_lp\n`,
  );
  writeFileSync(
    answers,
    [1, 0].map((index) => JSON.stringify({ index, completion: "max: 3x; x <= 4;" })).join("\n"),
  );
  expect(await json(["inspect", data])).toMatchObject({ format: "mamo", count: 2 });
  expect((await json(["grade", "--data", data, "--answers", answers])).results).toEqual([
    { index: 1, correct: false, reason: "Its optimum is 12, but the label is 5." },
    { index: 0, correct: true, reason: "Its optimum is 12." },
  ]);
  const small = set({ maxAnswerTokens: 8, problems: 2, attempts: 2 });
  expect(await json(["eval", "--data", data, "--k", "2", ...small])).toMatchObject({
    ...{ accuracy: 0, count: 2, tooLong: 1, data: { name: "set.csv", format: "mamo" } },
    execution: { count: 2 },
    passAtK: { count: 2 },
  });
  const first = await cli(
    ["train", "--out", out, "--data", data, "--steps", "2", ...small],
    killAt("warning"),
  );
  expect(first.stderr).toMatch(/1 of 2 leave no room/);
  rmSync(data);
  expect((await cli(["train", "--resume", out])).code).toBe(0);
  expect(lines(out, "metrics.jsonl")[2]["eval/count"]).toBe(2);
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
  [
    ["train", "--out", never, "--domain", "chess"],
    /neither optimize, bargain, code, tools, logic nor the file/,
  ],
  [["train", "--out", never, "--data", "none.csv"], /none.csv is not a file/],
  [["train", "--out", never, "--data-use", "contexts"], /need --data/],
  [["train", "--resume", "package.json"], /Unpack a run file first/],
  [["import", "package.json", "--out", never], /not a zip file/],
  [["inspect", "package.json"], /needs the columns question and answer, but has name/],
])("%j fails with one clear message", async (args, message) => {
  const { code, stdout, stderr } = await cli(args);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(existsSync(never)).toBe(false);
});

describe("GASP", () => {
  const [whole, cut, saved] = ["gasp", "gasp-cut", "goalposts.json"].map((name) =>
    join(scratch, name),
  );
  const SMALL = [
    ...["--preset", "gasp", "--steps", "2"],
    ...set({
      problems: 12,
      solverProblems: 6,
      evalProblems: 3,
      evalSamples: 2,
      goalpostSamples: 4,
      embedder: "test/fixtures/encoder",
      maxSimilarity: 0.9999,
    }),
  ];
  const SEARCH = [
    "--goalposts",
    "search",
    ...set({ realProblems: 6, goalpostSeeds: 1, goalpostSteps: 2 }),
  ];

  test("killed in its search and in its steps, it ends as an unbroken run does", async () => {
    expect((await cli(["train", "--out", whole, ...SMALL, ...SEARCH])).code).toBe(0);
    await cli(["train", "--out", cut, ...SMALL, ...SEARCH], killAt("goalposts 3/6"));
    expect((await cli(["export", cut, "--as", "goalposts", "--out", saved])).stderr).toMatch(
      /still searching/,
    );
    await cli(["train", "--resume", cut], killAt("step 1/2"));
    expect((await cli(["train", "--resume", cut])).code).toBe(0);
    for (const name of ["metrics.jsonl", "rollouts.jsonl", "checkpoint.zip"])
      expect(read(cut, name).equals(read(whole, name)), name).toBe(true);
    expect((await readRun("it", filesIn(whole))).checkpoint.buffer.length).toBeGreaterThan(0);
  });

  test("its goalposts are saved and serve another run, but not on another domain", async () => {
    await cli(["export", whole, "--as", "goalposts", "--out", saved]);
    const again = join(scratch, "gasp-again");
    const given = [...SMALL, "--goalposts", saved];
    const { stderr } = await cli(["train", "--out", again, ...given]);
    expect(stderr).not.toContain("search");
    expect(lines(again, "metrics.jsonl")).toEqual(lines(whole, "metrics.jsonl"));
    const other = await cli(["train", "--out", `${again}-2`, ...given, "--domain", "optimize"]);
    expect(other.stderr).toMatch(/goalposts are for the domain code/);
  });

  test("its adapter names its starter model", async () => {
    const { accuracy } = await json(["eval", "--adapter", whole, ...set({ evalProblems: 3 })]);
    expect(accuracy).toBe(lines(whole, "metrics.jsonl").at(-1)["eval/accuracy"]);
  });

  test("without an embedding model it says so, offers the lexical filter and writes nothing", async () => {
    const out = join(scratch, "no-embedder");
    const { code, stderr } = await cli([
      "train",
      "--out",
      out,
      ...SMALL,
      ...set({ embedder: scratch }),
    ]);
    expect([code, existsSync(out)]).toEqual([1, false]);
    expect(stderr).toMatch(/not at hand.*lexical/);
  });
});

describe("Skill Self-Play", () => {
  const [mine, whole, cut, zip] = ["skills", "skill-sp", "skill-sp-cut", "skills.zip"].map((name) =>
    join(scratch, name),
  );
  const SMALL = ["--preset", "skill-sp", "--steps", "3", ...set({ problems: 16, evalProblems: 3 })];

  test("edited skills start a run that resumes exactly, and whose skills start another", async () => {
    await cli(["skills", "--domain", "tools", "--out", mine]);
    expect((await cli(["skills", "--out", mine])).stderr).toMatch(/would be overwritten/);
    for (const name of readdirSync(mine).filter((one) => one !== "single-call"))
      rmSync(join(mine, name), { recursive: true });
    const text = read(mine, "single-call/SKILL.md").toString();
    writeFileSync(
      join(mine, "single-call/SKILL.md"),
      text.replace("1 to 1", '1 to 1\n- Include: "a duo"'),
    );

    expect((await cli(["train", "--out", whole, ...SMALL, "--skills", mine])).code).toBe(0);
    await cli(["train", "--out", cut, ...SMALL, "--skills", mine], killAt("step 1/3"));
    rmSync(mine, { recursive: true });
    expect((await cli(["train", "--resume", cut])).code).toBe(0);
    for (const name of ["metrics.jsonl", "rollouts.jsonl", "checkpoint.zip"])
      expect(read(cut, name).equals(read(whole, name)), name).toBe(true);
    const guided = lines(whole, "rollouts.jsonl").find(({ skill }) => skill);
    expect(guided.prompt).toContain('Include: "a duo"');

    await cli(["export", whole, "--as", "skills", "--out", zip]);
    const again = `${whole}-again`;
    await cli(["train", "--out", again, ...SMALL, "--skills", zip, "--steps", "0"]);
    const [before, after] = await Promise.all(
      [whole, again].map(
        async (folder) => (await readRun("it", filesIn(folder))).checkpoint.skills,
      ),
    );
    const defined = (skills) =>
      Object.fromEntries(skills.map(({ name, counts, recent, history, ...rest }) => [name, rest]));
    expect(before.length).toBeGreaterThan(1);
    expect(defined(after)).toEqual(defined(before));
  });

  test("BFCL's answers are found beside its questions", async () => {
    const write = (name, record) => {
      mkdirSync(dirname(join(scratch, name)), { recursive: true });
      writeFileSync(join(scratch, name), JSON.stringify(record));
      return join(scratch, name);
    };
    const question = [[{ role: "user", content: "Ring at 7." }]];
    const ring = { name: "ring", parameters: { properties: { hour: { type: "integer" } } } };
    const data = write("bfcl/simple.json", { id: "simple_0", question, function: [ring] });
    write("bfcl/possible_answer/simple.json", {
      id: "simple_0",
      ground_truth: [{ ring: { hour: [7] } }],
    });
    const answers = write(
      "calls.json",
      ["ring(hour=7)", "ring(hour=8)"].map((completion) => ({ index: 0, completion })),
    );
    const { results } = await json(["grade", "--data", data, "--answers", answers]);
    expect(results.map(({ correct }) => correct)).toEqual([true, false]);
  });
});

test("R-Zero's rewards are lowered by its clusters, for which it needs no embedding model", async () => {
  const out = join(scratch, "r-zero");
  const small = set({ problems: 8, attempts: 2, evalProblems: 2, embedder: scratch });
  const { code, stderr } = await cli([
    "train",
    "--out",
    out,
    "--preset",
    "r-zero",
    "--steps",
    "1",
    ...small,
  ]);
  expect(code, stderr).toBe(0);
  const proposals = lines(out, "rollouts.jsonl").flatMap(({ proposals = [] }) => proposals);
  const shares = bleuShares(
    proposals.map(({ text }) => text),
    0.5,
  );
  expect(proposals.length).toBe(8);
  // Two attempts agree or do not, and a malformed proposal gets -1.
  for (const [index, { reward }] of proposals.entries())
    expect([-1, 0, 0.5]).toContain(reward + shares[index]);
});
