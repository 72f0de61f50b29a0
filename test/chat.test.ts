import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { prebuiltAppConfig } from "@mlc-ai/web-llm";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { askJson, GREETING } from "../src/chat/chat.ts";
import { EndpointChat } from "../src/chat/endpoint.ts";
import { WebLlmHost } from "../src/chat/web-llm-host.ts";
import { FreeTextVerifier } from "../src/domains/optimize/free-text.ts";
import { loadSolver } from "../src/domains/optimize/solver.ts";
import { DOMAINS } from "../src/domains/verifier-host.ts";
import { withExternal } from "../src/run/external.ts";
import { serveChat } from "./support/chat.ts";
import { cli, lines, set } from "./support/cli.ts";
import { range } from "./support/reference.ts";
import { openDomain } from "./support/run.ts";

const KEY = "sk-a-long-secret";

async function connect(reply, options) {
  const server = await serveChat(reply);
  onTestFinished(server.close);
  return { ...server, chat: new EndpointChat({ url: server.url, key: KEY, ...options }, "big") };
}

describe("an endpoint", () => {
  test.each(["", "/", "/v1", "/v1/", "/v1/chat/completions"])("may be named as %j", async (end) => {
    const { url, requests } = await connect(() => "Hi.");
    expect(await new EndpointChat({ url: url + end, key: KEY }, "big").complete(GREETING)).toBe(
      "Hi.",
    );
    expect(requests).toMatchObject([
      { url: "/v1/chat/completions", key: `Bearer ${KEY}`, body: { model: "big", max_tokens: 1 } },
    ]);
  });

  test("gets no more requests at a time than it is allowed", async () => {
    let [open, most] = [0, 0];
    const slow = async () => {
      most = Math.max(most, ++open);
      await setTimeout(100);
      return String(open--);
    };
    const { chat, requests } = await connect(slow, { jobs: 3 });
    await Promise.all(range(9).map(() => chat.complete(GREETING)));
    expect([most, requests.length]).toEqual([3, 9]);
  });

  test("is asked again when Retry-After says, and after a body that stalls", async () => {
    const replies = [
      (response) => response.writeHead(429, { "retry-after": "1" }).end(),
      (response) => response.write("{"),
      () => "At last.",
    ];
    const { chat, requests } = await connect((_, response, count) => replies[count - 1](response), {
      seconds: 1,
    });
    expect(await chat.complete(GREETING)).toBe("At last.");
    expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  });

  test.each([
    [401, {}, `Bad key ${KEY}`, /answered 401: "Bad key \[key\]". Check the key/],
    [429, { "retry-after": "86400" }, "", /wait of over ten minutes/],
    [200, {}, "<html>", /not with a chat completion/],
  ])("that answers %i %j %j is given up, with the cause", async (status, headers, body, cause) => {
    const { chat, requests } = await connect((_, response) =>
      response.writeHead(status, headers).end(body),
    );
    await expect(chat.complete(GREETING)).rejects.toThrow(cause);
    expect(requests.length).toBe(1);
  });

  test("cannot redirect a request elsewhere", async () => {
    const other = await connect(() => "Leaked.");
    const { chat } = await connect((_, response) =>
      response.writeHead(307, { location: other.url }).end(),
    );
    await expect(chat.complete(GREETING)).rejects.toThrow(/redirects/);
    expect(other.requests).toEqual([]);
  });
});

test("a verdict is read through thoughts and fences, and never guessed", async () => {
  const ask = (...replies) =>
    askJson(
      { complete: async () => replies.shift() },
      "judge",
      { instruction: "", material: {} },
      z.object({ ok: z.boolean() }),
    );
  expect(await ask("yes", '<think>{"ok": false}</think>```json\n{"ok": true}\n```')).toEqual({
    ok: true,
  });
  await expect(ask("yes", '{"ok": "yes"}', "{")).rejects.toThrow(/3 replies that cannot be read/);
});

test("web-llm gives its models' memory, and takes our requests in its own form", async () => {
  const model = "Qwen3-1.7B-q4f16_1-MLC";
  const create = async (request) => ({
    choices: [{ message: { content: JSON.stringify(request) } }],
  });
  const CreateMLCEngine = async () => ({ chat: { completions: { create } } });
  const host = new WebLlmHost({ prebuiltAppConfig, CreateMLCEngine }, () => {});
  expect(host.gpuBytes(model)).toBeGreaterThan(1e9);
  await expect(host.open("Qwen3-tiny")).rejects.toThrow(/no model Qwen3-tiny. Among .* Qwen3-/);
  await host.open(model);
  expect(
    JSON.parse(await host.complete({ ...GREETING, schema: { type: "object" } })),
  ).toMatchObject({
    max_tokens: 1,
    response_format: { type: "json_object", schema: '{"type":"object"}' },
    extra_body: { enable_thinking: false },
  });
});

test("an unreadable verdict stops a run, which goes on; nothing is sent unasked, and the key is kept nowhere", async () => {
  const out = mkdtempSync(join(tmpdir(), "stretchlab-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  let readable = 2;
  const { url, requests } = await connect(({ response_format }) => {
    if (!response_format) return "Deal at $10.";
    return readable-- > 0 ? '{"reason": "", "deal": {"price": 10}, "keptRules": true}' : "Hm.";
  });
  const roles = { seller: "external", judge: "external", externalModel: "big" };
  const start = [
    "train",
    "--out",
    out,
    "--domain",
    "bargain",
    ...set({ ...roles, steps: 1, problems: 2, attempts: 2, evalProblems: 2 }),
  ];
  const options = { env: { STRETCHLAB_API_KEY: KEY } };
  expect((await cli(start, options)).stderr).toMatch(/no endpoint is named/);
  const stopped = await cli([...start, "--endpoint", url], options);
  expect(stopped.stderr).toMatch(/external judge gave 3 replies that cannot be read/);
  expect(lines(out, "metrics.jsonl")).toMatchObject([{ step: 0, "eval/accuracy": 1 }]);

  readable = Infinity;
  const resumed = await cli(["train", "--resume", out, "--endpoint", url], options);
  expect(lines(out, "metrics.jsonl")[1], resumed.stderr).toMatchObject({ step: 1, reward: 1 });
  const seller = requests.find(({ body }) => /You are a seller/.test(body.messages[0].content));
  expect(JSON.stringify(seller.body)).not.toMatch(/ceiling|Pay at most|go above|Your limit/);
  const files = readdirSync(out, { recursive: true }).filter((name) => name.includes("."));
  const written = [
    stopped.stderr,
    resumed.stderr,
    ...files.map((name) => readFileSync(join(out, name), "latin1")),
  ].join();
  expect([written.includes(KEY), written.includes(url)]).toEqual([false, false]);
});

test("an external Scaffolder's proposals are checked, and only the Learner trains", async () => {
  const replies = ["Pay at most $1.", "Be nice."];
  const complete = async () => replies.shift();
  const { run } = await openDomain("bargain", { complete });
  const [, { groups }] = await run({
    preset: "stretch/external-scaffolder",
    maxProposalTokens: 64,
    externalModel: "big",
    steps: 1,
    problems: 2,
    evalProblems: 1,
  });
  expect(
    groups[0].proposals.map(({ text, reason, advantage }) => [text, reason, advantage]),
  ).toEqual([
    ["Pay at most $1.", "This seller will not make such a deal.", undefined],
    ["Be nice.", '"Be nice" is not one of the domain\'s rules.', undefined],
  ]);
});

test("an external controller words the skills that are induced", async () => {
  const complete = async ({ schema }) =>
    JSON.stringify({
      trait: schema.properties.trait?.enum[0],
      name: "Odd Phrase!",
      description: "Zebra.",
      hints: ["Do."],
    });
  const { run } = await openDomain("tools", { complete });
  const steps = await run({
    preset: "skill-sp",
    controller: "external",
    externalModel: "big",
    steps: 1,
    evalProblems: 1,
  });
  expect(steps[1].skills.at(-1)).toMatchObject({
    name: "odd-phrase",
    description: "Zebra.",
    hints: ["Do."],
  });
});

test("in free text, code rejects what it can and the judge rules on the rest", async () => {
  const asked = [];
  const complete = async ({ messages }) => {
    asked.push(messages[1].content);
    const fine = !/unicorn|<= 9/.test(messages[1].content);
    return JSON.stringify({ reason: "So.", valid: fine, correct: fine });
  };
  const problems = range(30).map((index) => ({ question: `Make ${index} chairs.`, answer: "1" }));
  const own = new FreeTextVerifier(await DOMAINS.optimize(), await loadSolver(), {
    name: "mine",
    format: "table",
    problems,
  });
  const verifier = withExternal(own, { complete }, { freeText: true });
  const heldOut = (await verifier.holdOut("test", 99)).map(({ proposal }) => proposal);
  const contexts = await verifier.contexts([0], 200);
  expect(new Set([...heldOut, ...contexts.map(({ text }) => text)]).size).toBe(30);
  expect(contexts.filter(({ text }) => heldOut.includes(text))).toEqual([]);

  const checked = await verifier.validate(contexts[0], [
    "Use 5 at most.",
    "A unicorn.",
    " ",
    contexts[0].text,
  ]);
  expect([checked.map(({ valid }) => valid), asked.length]).toEqual([
    [true, false, false, false],
    2,
  ]);
  const model = (most) => `Maximize\n x\nSubject To\n x <= ${most}\nEnd`;
  const [verdicts] = await verifier.grade(
    [checked[0].problem],
    [[model(5), model(5), model(9), model(-1), "?"]],
  );
  expect([verdicts.map(({ correct }) => correct), asked.length]).toEqual([
    [true, true, false, false, false],
    4,
  ]);
});
