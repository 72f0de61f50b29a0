import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { choose } from "../tools/page-driver.ts";
import { cli, killAt, lines } from "./support/cli.ts";
import { serveHub } from "./support/hub.ts";
import {
  alerted,
  bring,
  expectAccessible,
  exportAs,
  fileOf,
  give,
  open,
  press,
  scratch,
  status,
  stored,
  TINY,
  url,
} from "./support/page.ts";

test("a bad setting gets a message, a run that goes wrong says so, and a run can be deleted", async () => {
  const page = await open();
  await choose(page, { ...TINY, rank: 7 });
  await press(page, "Train");
  await alerted(page, "The setting rank cannot be 7.");
  // Every answer is cut off, so all rewards are equal.
  await choose(page, { rank: 16, steps: 10, maxAnswerTokens: 2, problems: 2, steering: 0 });
  await press(page, "Train");
  await page.getByText("This step had no signal").waitFor();
  await status(page, "Finished 10 steps.");
  expect(await page.getByLabel("What has gone wrong").textContent()).toMatch(
    /answers are cut off.*100%.*Raise maxAnswerTokens/,
  );
  await page.getByRole("slider").fill("3");
  await page.getByLabel("What has gone wrong").waitFor({ state: "detached" });
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete");
  await page.locator("#recording").waitFor();
  expect(await stored(page)).toEqual({
    settings: [],
    steps: [],
    rollouts: [],
    replay: [],
    adapters: [],
  });
});

test("a run on a picked folder and a PEFT adapter goes to the command line and back", async () => {
  const page = await open();
  await bring(page);
  await give(page, "Choose a folder", "public/models/optimize");
  await page.getByText("The model in optimize is at hand").waitFor();
  await give(page, "Choose a folder", "test/fixtures/foreign-adapter");
  await page.getByText("a LoRA of rank 4").waitFor();
  const short = {
    maxProposalTokens: 48,
    maxAnswerTokens: 64,
    warmupSteps: 0,
    warmupLearner: false,
  };
  await choose(page, { ...TINY, ...short, steps: 3 });
  await press(page, /^Step$/);
  await status(page, "Paused after step 1 of 3.");
  const folder = join(scratch, "moved");
  expect(
    (await cli(["import", await exportAs(page, "run", "out.zip"), "--out", folder])).code,
  ).toBe(0);
  expect(lines(folder, "metrics.jsonl")).toEqual((await stored(page)).steps);
  expect((await cli(["train", "--resume", folder])).stderr).toMatch(/Say where it is with --model/);
  const resumed = await cli(
    ["train", "--resume", folder, "--model", "public/models/optimize"],
    killAt("step 2/3"),
  );
  expect(resumed.stderr).toContain("step 2/3");
  await cli(["export", folder, "--out", join(scratch, "back.zip")]);

  // After a reload the folder is gone, and its cached weights serve.
  await page.reload();
  await bring(page);
  await give(page, "Choose files", join(scratch, "back.zip"));
  await status(page, "Paused after step 2 of 3.");
  await press(page, "Train");
  await status(page, "Finished 3 steps.");
  expect((await stored(page)).steps.slice(2, 5)).toEqual(
    lines(folder, "metrics.jsonl").slice(0, 3),
  );
  expect(String(readFileSync(await exportAs(page, "metrics", "m.csv")))).toMatch(
    /^step,tokens,.*\r\n3,/s,
  );

  await press(page, "Ask both models");
  await page.locator(".try .card").nth(1).waitFor();
  expect((await page.locator(".try .card header").allTextContents()).join()).toMatch(
    /^(✓ Right|✗ Wrong)the starting model,(✓ Right|✗ Wrong)the trained model$/,
  );
});

test("a dropped problem file is shown as text, graded and evaluated on; a broken one is named", async () => {
  const page = await open();
  // What is being typed outlasts a redraw.
  await page.locator("input[name=steps]").fill("7");
  await page.locator("#forecast").getByText("a step").waitFor();
  expect(await page.locator("input[name=steps]").inputValue()).toBe("7");
  const drop = async (name, text) => {
    const dataTransfer = await page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { name, text },
    );
    await page.dispatchEvent("h1", "drop", { dataTransfer });
  };
  await drop("mine.csv", "My quiz\r\nQUESTION;ANSWER\r\n<b>2+2</b>?;4\r\n3+3?;6\r\n");
  await page.getByText("<b>2+2</b>?").waitFor();
  await drop("broken.csv", "question,answer\na,1\nb,\n");
  await page.getByText("broken.csv, line 3: It has no answer.").waitFor();
  const answers = '{"index": 0, "completion": "It is 4."}\n{"index": 1, "completion": "7"}';
  await give(page, "Grade a file of answers", fileOf("answers.jsonl", answers));
  await page.getByText("Right in answers.jsonl: 50.0% of 2").waitFor();
  await choose(page, { maxAnswerTokens: 4 });
  await press(page, "Evaluate the model");
  expect(await page.locator("#assessment").textContent()).toMatch(
    /mine.csv \(table.*SA\): [\d.]+% of 2/s,
  );
});

test("a gated hub model is sized up first, and a module runs on it in a worker with a time limit", async () => {
  const hub = await serveHub("public/models/optimize", { token: "hf_secret" });
  const page = await open();
  await bring(page);
  const type = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press("Tab");
  };
  await type("The hub, or a mirror", hub.url);
  await type("Another model on the hub", "owner/name");
  await page.getByText("give a hub token").waitFor();
  await type("Token for a gated model", "hf_secret");
  await page
    .getByText(/1.0M parameters in q8 · 2 MB to download · up to .* GPU memory · about .* a step/)
    .waitFor();

  const example = readFileSync("examples/word-order.js", "utf8");
  const short = { maxProposalTokens: 4, maxAnswerTokens: 4, warmupSteps: 0, domainSeconds: 3 };
  await choose(page, { ...TINY, ...short, steps: 1 });
  await give(
    page,
    "Choose files",
    fileOf("slow.js", example.replace("const correct =", "for (;;);$&")),
  );
  await press(page, "Dry run");
  await page.getByText("grade in slow.js took more than 3 s").waitFor();
  await choose(page, { domainSeconds: 60 });
  await give(page, "Choose files", fileOf("words.js", example.replace("[2, 9]", "[3, 4]")));
  await page.getByRole("heading", { name: "words.js" }).waitFor();
  await press(page, "Dry run");
  await page.locator("#pass-rates").getByText("Level 3: 0% · Level 4: 0%").waitFor();
  expect(await page.getByText("✓ Holds").count()).toBe(9);
  await press(page, "Train");
  await status(page, "Finished 1 step.");
  await hub.close();
  const redirected = hub.requests.filter(({ server }) => server === "storage");
  expect(new Set(redirected.map(({ authorization }) => authorization))).toEqual(
    new Set([undefined]),
  );

  const file = await exportAs(page, "run", "own.zip");
  const texts = Object.values(unzipSync(readFileSync(file))).map((bytes) =>
    Buffer.from(bytes).toString("latin1"),
  );
  const kept = await page.evaluate(() =>
    JSON.stringify([localStorage, sessionStorage, location.href]),
  );
  expect(texts.join() + kept).not.toMatch(/hf_secret|toReversed/);
});

test("the speed page times all four works on this device", async () => {
  const page = await open();
  await page.getByRole("link", { name: "Time the engine" }).click();
  await press(page, "Measure");
  await page.getByText("Done: starter in q8.").waitFor();
  expect(await page.locator("tbody th").allTextContents()).toEqual([
    "rollout",
    "decode",
    "prefill",
    "train",
  ]);
  for (const ms of await page.locator("td:nth-of-type(2)").allTextContents())
    expect(Number(ms)).toBeGreaterThan(0);
});

test("GASP offers the lexical filter, takes an encoder's folder, and shows its chains and goalposts", async () => {
  const hub = await serveHub("test/fixtures/tied");
  const page = await open();
  const origins = new Set();
  page.context().on("request", (request) => origins.add(new URL(request.url()).origin));
  await bring(page);
  await page.getByLabel("The hub, or a mirror").fill(hub.url);
  await page.getByLabel("Method").selectOption("gasp");
  expect(await page.getByLabel(/^Domain/).inputValue()).toBe("code");
  const small = {
    steps: 1,
    problems: 16,
    solverProblems: 4,
    evalProblems: 4,
    evalSamples: 2,
    goalpostSamples: 1,
  };
  await choose(page, small);
  await press(page, "Train");
  await page.getByText(/embedding model .* is not at hand/).waitFor();
  await press(page, "Use the lexical filter");
  await status(page, "Finished 1 step.");
  await hub.close();
  expect([...origins].sort()).toEqual([new URL(url).origin, hub.url].sort());

  const { steps, rollouts } = await stored(page);
  const chains = rollouts[1].filter(({ kind }) => kind === "chain");
  await page.getByText(/^Step 1 · /).waitFor();
  const texts = await page.locator(".chain blockquote").allTextContents();
  expect(
    chains.map(({ prompt, lemma, lifts }) => [
      prompt,
      lemma.text,
      ...lifts.map(({ text }) => text),
    ]),
  ).toContainEqual(texts);
  expect(await page.locator("#pass-at-k").textContent()).toContain(
    `pass@2 ${Math.round(100 * steps[1]["eval/pass@2"])}%`,
  );
  expect(await page.locator(".wall button").count()).toBe(steps[1]["goalposts/count"]);
  await page.locator(".wall button").nth(1).click();
  await page.getByText(/^Step 1 · 2 of /).waitFor();
  expect(await page.locator(".problem p").first().textContent()).toBe(
    rollouts[1].filter(({ kind }) => kind === "goalpost")[1].prompt,
  );

  await expectAccessible(page);

  await press(page, "New run");
  await page.locator("input[webkitdirectory]").setInputFiles("test/fixtures/encoder");
  await page.getByText("will use the model in encoder").waitFor();
  await choose(page, { maxSimilarity: 0.9 });
  await press(page, "Train");
  await status(page, "Finished 1 step.");
  // That encoder sees only which characters a text has, so all programs look alike to it.
  const [, , , second] = (await stored(page)).steps;
  expect([second["lemma/too_similar"] > 0, second["lemma/kept"] < steps[1]["lemma/kept"]]).toEqual([
    true,
    true,
  ]);
});

test("in the page too, a program reaches nothing and costs only its attempt", async () => {
  const page = await open({ webgpu: false });
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  const file = (name, rows) => fileOf(name, rows.map((row) => JSON.stringify(row)).join("\n"));
  const problem = {
    prompt: "def one():\n",
    test: "def check(f): assert f() == 1",
    entry_point: "one",
  };
  await bring(page);
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles(file("set.jsonl", [problem]));
  const bodies = [
    `import js; js.fetch("${url}leak")`,
    `import sys; sys.modules["pyodide_js"].runPython("1")`,
    `from pyodide.http import open_url; open_url("${url}leak")`,
    "any(False for _ in iter(int, 1))",
    "kept = [bytes(10**7) for _ in range(99)]",
    "one()",
    "pass",
  ];
  const answers = bodies.map((body) => ({ index: 0, completion: `    ${body}\n    return 1` }));
  await page
    .getByLabel("Problem file")
    .locator("input[type=file]")
    .setInputFiles(file("answers.jsonl", answers));
  await page.locator("#graded").waitFor();
  expect(await page.locator("#graded b").allTextContents()).toEqual([
    ...Array(6).fill("✗ Wrong"),
    "✓ Right",
  ]);
  expect(requests.filter((one) => one.includes("leak") || !one.startsWith(url))).toEqual([]);
});

test("skills are edited as text, live in the library, and go on to a new run", async () => {
  const page = await open();
  await page.getByLabel("Method").selectOption("skill-sp");
  await press(page, "Open the skills");
  await page.getByLabel("Skill", { exact: true }).selectOption("Add a skill…");
  const editor = page.getByLabel("SKILL.md");
  const blank = await editor.inputValue();
  await editor.fill(blank.replace("Level", "Size"));
  await press(page, /^Save$/);
  await page.getByText("is not a rule").waitFor();
  await editor.fill(blank.replace("What its", "<img src=x> What its"));
  await press(page, /^Save$/);
  await page.getByText("16 skills from tools").waitFor();
  await choose(page, { steps: 1, problems: 16, evalProblems: 4 });
  await press(page, "Train");
  await status(page, "Finished 1 step.");

  await page.getByText(/^By step 1/).waitFor();
  const { steps, rollouts } = await stored(page);
  const { skills } = rollouts[1].find(({ kind }) => kind === "library");
  expect(skills.length).toBe(16 + steps[1]["skills/induced"]);
  const rows = await page.locator(".skills summary").allTextContents();
  for (const { name, weight } of skills)
    expect(rows).toContainEqual(
      expect.stringMatching(`^${name}(given|induced at 1)${weight.toFixed(2)}`),
    );
  await page.locator(".skills").getByText("my-skill").click();
  await page.locator(".skills").getByText("<img src=x>").waitFor();

  const file = await exportAs(page, "skills", "skills.zip");
  await press(page, "Edit these for a new run");
  await page.getByText(`${skills.length} skills from run 1`).waitFor();
  await bring(page);
  await give(page, "Choose files", file);
  await page.getByText(`${skills.length} skills from skills.zip`).waitFor();

  const ring = { name: "ring", parameters: { properties: {} } };
  const question = [[{ role: "user", content: "Ring." }]];
  await give(
    page,
    "Choose files",
    fileOf("a.json", JSON.stringify({ id: "a_0", question, function: [ring] })),
  );
  await page.getByText("drop that file too").waitFor();
  await give(
    page,
    "Choose files",
    fileOf("a.json", '{"id": "a_0", "ground_truth": [{"ring": {}}]}'),
  );
  await page.getByText('[{"name":"ring","arguments":{}}]').waitFor();
});
