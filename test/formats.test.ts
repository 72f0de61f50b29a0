import { readFileSync } from "node:fs";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { filesOf, readRun } from "../src/store/run-file.ts";

// Users hold files like this one, so it is never made anew. A later format adds one of its own.
test("a run file of format 1 opens whole", async () => {
  const files = unzipSync(readFileSync("test/fixtures/format-1.zip"));
  const run = await readRun("format-1.zip", async (name) => files[name]);
  expect(run.record).toMatchObject(JSON.parse(strFromU8(files["run.json"])));
  expect(run.checkpoint.skills.length).toBeGreaterThan(0);
  expect(run.checkpoint.replay.length).toBeGreaterThan(0);
  const written = filesOf(run);
  for (const name of ["metrics.jsonl", "rollouts.jsonl", "adapter/adapter_model.safetensors"])
    expect(Buffer.from(written[name]).equals(files[name]), name).toBe(true);
  expect(JSON.parse(strFromU8(unzipSync(written["checkpoint.zip"])["state.json"]))).toMatchObject(
    JSON.parse(strFromU8(unzipSync(files["checkpoint.zip"])["state.json"])),
  );
});
