/** A whole run to and from its files. */
import type { z } from "zod";
import type { Group } from "../methods/method.ts";
import { asJson, parseWith, readJson } from "../model/json.ts";
import { readAdapter } from "../model/peft.ts";
import { sum } from "../rl/statistics.ts";
import {
  checkFormat,
  isEvaluated,
  POLICY,
  type RunInputs,
  type RunRecord,
  type StepRecord,
  type WholeRun,
} from "../run/records.ts";
import { asBlobs } from "./archive.ts";
import { decodeCheckpoint, encodeCheckpoint } from "./checkpoint-file.ts";
import { decodeGoalposts, encodeGoalposts } from "./goalpost-file.ts";
import {
  ADAPTER,
  adapterFiles,
  blobOf,
  bytesOf,
  CHECKPOINT,
  type Files,
  GOALPOSTS,
  type Log,
  linesOf,
  METRICS,
  PROBLEMS,
  RECORD,
  type ReadFile,
  ROLLOUTS,
  SKILLS,
  START,
} from "./layout.ts";
import { groupSchema, problemSetSchema, recordSchema, rowSchema, skillSchema } from "./schemas.ts";

function logOf(log: Log, steps: StepRecord[]): Uint8Array {
  const parts = steps.map((step) => linesOf(log, step));
  const whole = new Uint8Array(sum(parts.map(({ length }) => length)));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export const inputFiles = (inputs: RunInputs, settings: RunRecord["settings"]): Files => ({
  ...(inputs.problems && { [PROBLEMS]: bytesOf(JSON.stringify(inputs.problems)) }),
  ...(inputs.goalposts && { [GOALPOSTS]: bytesOf(encodeGoalposts(inputs.goalposts)) }),
  ...(inputs.skills && { [SKILLS]: bytesOf(JSON.stringify(inputs.skills)) }),
  ...(inputs.start && adapterFiles(START, inputs.start, settings)),
});

export function filesOf({ record, inputs, checkpoint, steps }: WholeRun): Files {
  const { settings } = record;
  const begun = { [RECORD]: bytesOf(asJson(record)), ...inputFiles(inputs, settings) };
  if (!checkpoint) return begun;
  const [metrics, rollouts] = [logOf(METRICS, steps), logOf(ROLLOUTS, steps)];
  return {
    ...begun,
    [METRICS]: metrics,
    [ROLLOUTS]: rollouts,
    [CHECKPOINT]: encodeCheckpoint(checkpoint, {
      [METRICS]: metrics.length,
      [ROLLOUTS]: rollouts.length,
    }),
    ...adapterFiles(ADAPTER, checkpoint.adapters[POLICY], settings),
  };
}

async function need(label: string, read: ReadFile, name: string): Promise<Uint8Array> {
  const bytes = await read(name);
  if (!bytes)
    throw new Error(
      `${label} holds no ${name === RECORD ? "run" : "whole run"}: it has no ${name}.`,
    );
  return bytes;
}

const needJson = async (label: string, read: ReadFile, name: string) =>
  readJson(`${name} in ${label}`, blobOf(await need(label, read, name)));

export async function readRecord(label: string, read: ReadFile): Promise<RunRecord> {
  const json = await needJson(label, read, RECORD);
  checkFormat(json);
  return parseWith(recordSchema, json, `${RECORD} in ${label} is damaged`);
}

export async function readInputs(
  label: string,
  read: ReadFile,
  { settings }: Pick<RunRecord, "settings">,
) {
  const inputs: RunInputs = {};
  if (settings.data) {
    const json = await needJson(label, read, PROBLEMS);
    inputs.problems = parseWith(problemSetSchema, json, `${PROBLEMS} in ${label} is damaged`);
  }
  if (settings.goalpostFile)
    inputs.goalposts = decodeGoalposts(
      `${GOALPOSTS} in ${label}`,
      await needJson(label, read, GOALPOSTS),
    );
  if (settings.skills) {
    const json = await needJson(label, read, SKILLS);
    inputs.skills = parseWith(skillSchema.array().min(1), json, `${SKILLS} in ${label} is damaged`);
  }
  if (settings.adapter)
    inputs.start = await readAdapter(`${START} in ${label}`, asBlobs(read, `${START}/`));
  return inputs;
}

/** The lines as they were written, once the schema has passed them. A log can outgrow a string. */
function readLines<Line>(label: string, log: Uint8Array, schema: z.ZodType<Line>): Line[] {
  const decoder = new TextDecoder();
  const lines: Line[] = [];
  for (let start = 0; start < log.length;) {
    const end = log.indexOf(10, start) + 1 || log.length;
    try {
      const line = JSON.parse(decoder.decode(log.subarray(start, end)));
      schema.parse(line);
      lines.push(line);
    } catch {
      throw new Error(`${label} is damaged at line ${lines.length + 1}.`);
    }
    start = end;
  }
  return lines;
}

/** As of its checkpoint, so it may be read while it trains. */
export async function readRun(label: string, read: ReadFile): Promise<WholeRun> {
  const record = await readRecord(label, read);
  const inputs = await readInputs(label, read, record);
  if (!(await read(CHECKPOINT)) && !(await read(METRICS))?.length)
    return { record, inputs, steps: [] };
  const bytes = await need(label, read, CHECKPOINT);
  const { checkpoint, logBytes } = decodeCheckpoint(`${CHECKPOINT} in ${label}`, bytes, record);
  async function readLog<Line>(log: Log, schema: z.ZodType<Line>) {
    const all = await need(label, read, log);
    if (all.length < logBytes[log]) throw new Error(`${log} in ${label} is cut short.`);
    return readLines(`${log} in ${label}`, all.subarray(0, logBytes[log]), schema);
  }
  const rows = await readLog(METRICS, rowSchema);
  const groups = await readLog(ROLLOUTS, groupSchema);
  const agree =
    rows.length === checkpoint.progress.step &&
    rows.every((row, step) => row.step === step && (step > 0 || isEvaluated(row))) &&
    groups.every(({ step }) => step < rows.length);
  if (!agree) throw new Error(`The logs in ${label} are not those of its checkpoint.`);
  const steps = rows.map((row) => ({ row, groups: [] as Group[] }));
  for (const { step, ...group } of groups) steps[step].groups.push(group);
  return { record, inputs, checkpoint, steps };
}
