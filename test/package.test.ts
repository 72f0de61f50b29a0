import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { findChromium } from "../src/cli/chromium.ts";
import { lines, set } from "./support/cli.ts";

const scratch = mkdtempSync(join(tmpdir(), "stretchlab-"));
afterAll(() => rmSync(scratch, { recursive: true }));

/** As in a user's shell, which has none of what npm and the test runner add. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(NODE_ENV$|VITEST|npm_(package|lifecycle|config_local))/.test(name),
  ),
);
const run = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;

async function tarball() {
  // The tests' setup has just built it.
  const name = await run(
    ".",
    "npm",
    "pack",
    "--silent",
    "--ignore-scripts",
    "--pack-destination",
    scratch,
  );
  return join(scratch, name.trim().split("\n").at(-1));
}

/** The working tree, committed. It holds nothing built, so npm has to build it. */
async function gitUrl() {
  const repository = join(scratch, "repository");
  const files = await run(
    ".",
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(repository, file));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  for (const command of [["init"], ["add", "."], [...identity, "commit", "-m", "test"]])
    await run(repository, "git", ...command);
  return `git+${pathToFileURL(repository)}`;
}

test.for([
  ["tarball", tarball],
  ["git", gitUrl],
])(
  "installed from its %s, it serves the page and trains",
  async ([name, source], { onTestFinished }) => {
    const project = join(scratch, name);
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{"type": "module"}');
    await run(project, "npm", "install", "--prefer-offline", "--no-audit", await source());
    const stretchlab = join(project, "node_modules/.bin/stretchlab");
    const small = set({ steps: 1, problems: 2, attempts: 2, evalProblems: 2 });
    expect(await run(project, stretchlab, "train", "--out", "first", ...small)).toMatch(
      /^Held-out accuracy went from/,
    );

    const server = spawn(stretchlab, ["serve", "--port", "0", "--no-open"], { cwd: project, env });
    const browser = await chromium.launch({ executablePath: findChromium() });
    onTestFinished(() => server.kill() && browser.close());
    const [url, port] = /http:.*:(\d+)\//.exec(await once(server.stdout, "data"));
    const page = await browser.newPage();
    await page.goto(url);
    await page.locator("#recording").waitFor();
    expect((await fetch(`${url}models/optimize/model.safetensors`, { method: "HEAD" })).ok).toBe(
      true,
    );
    await expect(run(project, stretchlab, "serve", "--port", port, "--no-open")).rejects.toThrow(
      `Port ${port} is in use.`,
    );
  },
);

test("against the installed library, the example method type-checks, trains and goes on", async () => {
  const project = join(scratch, "tarball");
  cpSync(join(project, "node_modules/stretchlab/examples/ladder.ts"), join(project, "ladder.ts"));
  writeFileSync(
    join(project, "engine.ts"),
    `import { Policy, train, withEngine } from "stretchlab";
    const verdict = await withEngine({ domain: "logic" }, async ({ engine, verifier }) => {
      const [{ problem }] = await verifier.examples([0], [1]);
      const [prompt] = await new Policy(engine, null).encode([problem.prompt]);
      const [[{ correct }]] = await verifier.grade([problem], [[problem.solution]]);
      return prompt.length > 0 && correct;
    });
    // @ts-expect-error
    const refusal = await train({ out: "other", settings: { steps: "many" } }).catch(String);
    console.log(verdict, refusal);`,
  );
  const types = ["--typeRoots", resolve("node_modules/@types"), "--types", "node"];
  const strictly = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2026", ...types];
  await run(project, resolve("node_modules/.bin/tsc"), ...strictly, "ladder.ts", "engine.ts").catch(
    ({ stdout }) => expect.fail(stdout),
  );

  const node = (...args) => run(project, process.execPath, ...args);
  expect(await node("engine.ts")).toMatch(/^true Error: The setting steps cannot be/);
  const printed = await node("ladder.ts", "ladder", "1");
  expect(lines(join(project, "ladder"), "metrics.jsonl")[1]).toMatchObject({
    step: 1,
    "ladder/rung": 1,
    updated: 1,
  });
  expect(readdirSync(join(project, "ladder/adapter"))).toContain("adapter_model.safetensors");
  expect(await node("ladder.ts", "ladder", "1")).toBe(printed);
  await expect(node("ladder.ts", "ladder", "2")).rejects.toThrow("holds a run with other settings");
});
