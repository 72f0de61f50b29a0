import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** The built command line. `onProgress` gets all of standard error so far, and the process. */
export async function cli(args, { env, onProgress } = {}) {
  const child = spawn(process.execPath, ["lib/node/main.js", ...args], {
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

export async function json(args, options) {
  const { code, stdout, stderr } = await cli([...args, "--json"], options);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

export const set = (settings) =>
  Object.entries(settings).flatMap(([key, value]) => ["--set", `${key}=${value}`]);
export const read = (folder, name) => readFileSync(join(folder, name));
export const lines = (folder, name) =>
  String(read(folder, name))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const killAt = (text) => ({
  onProgress: (stderr, child) => stderr.includes(text) && child.kill("SIGKILL"),
});
