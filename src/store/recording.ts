/** A real run that the page ships: all its metrics and rollouts, without its adapters. */
import { strFromU8, unzipSync, zipSync } from "fflate";
import type { Group } from "../methods/method.ts";
import type { Preset } from "../methods/presets.ts";
import type { MetricsRow, WholeRun } from "../run/records.ts";
import { defaultsFor, type Settings } from "../run/settings.ts";
import { bytesOf } from "./layout.ts";
import type { Source } from "./source.ts";

export interface Recording extends Source {
  rows: MetricsRow[];
}

type Subject = Pick<Settings, "preset" | "domain">;

const on = (domain: string, ...presets: Preset[]) => presets.map((preset) => ({ preset, domain }));

/** Each method's first is on its paper's domain. */
export const RECORDINGS: Subject[] = [
  ...on("optimize", "stretch", "stretch/no-replay", "fixed/easy", "fixed/hard"),
  ...on("bargain", "stretch"),
  ...on("code", "gasp", "azr", "real-data"),
  ...on("tools", "skill-sp", "r-zero"),
  ...on("logic", "skill-sp"),
];

export const fileOf = ({ preset, domain }: Subject): string =>
  `recordings/${domain}-${preset.replaceAll("/", "_")}.zip`;

/** The nearest to a run of this preset on this domain. */
export function recordingFor({ preset, domain }: Subject): Subject {
  const methodOf = (one: Preset) => defaultsFor({ preset: one }).method;
  const kin = RECORDINGS.filter((one) => methodOf(one.preset) === methodOf(preset));
  const near = kin.some((one) => one.domain === domain)
    ? kin.filter((one) => one.domain === domain)
    : kin;
  return near.find((one) => one.preset === preset) ?? near[0];
}

/** Of each evaluation's problems. The metrics count them all. */
const RECORDED_HELD_OUT = 40;

function excerpt(groups: Group[]): Group[] {
  let heldOut = 0;
  return groups.filter(({ kind }) => kind !== "evaluation" || heldOut++ < RECORDED_HELD_OUT);
}

/** A step has an entry of its own, so that showing it inflates no other. */
export function packRecording({ record, checkpoint, steps }: WholeRun): Uint8Array {
  const { replay = [], buffer = [], skills = [] } = checkpoint ?? {};
  const entries = {
    record,
    rows: steps.map(({ row }) => row),
    state: { replay, buffer, skills },
    ...Object.fromEntries(steps.map(({ row, groups }) => [row.step, excerpt(groups)])),
  };
  const files = Object.entries(entries).map(([name, value]) => [
    `${name}.json`,
    bytesOf(JSON.stringify(value)),
  ]);
  return zipSync(Object.fromEntries(files), { level: 9, mtime: "2000-01-01T12:00" });
}

export function openRecording(bytes: Uint8Array): Recording {
  function read(entry: string | number) {
    const [file] = Object.values(
      unzipSync(bytes, { filter: ({ name }) => name === `${entry}.json` }),
    );
    return file && JSON.parse(strFromU8(file));
  }
  const record = read("record");
  return {
    name: `Recording of ${record.settings.preset} on ${record.settings.domain}`,
    record,
    rows: read("rows"),
    readGroups: async (step) => read(step) ?? [],
    readState: async () => read("state"),
  };
}
