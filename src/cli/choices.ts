/** From the command line's options to a run's settings and inputs. */
import { existsSync, openAsBlob, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hashOfModule, keepModule } from "../domains/modules.ts";
import {
  DOMAIN_NAMES,
  type FileTask,
  type FormatName,
  isBuiltIn,
  MODULE_ID,
} from "../domains/names.ts";
import { ANSWER_FOLDER } from "../domains/sets/answer-key.ts";
import { type ReadSet, readProblemSet } from "../domains/sets/problem-set.ts";
import type { Skill } from "../domains/skill.ts";
import { PEFT_CONFIG, readAdapter, type SavedAdapter } from "../model/peft.ts";
import type { RunInputs } from "../run/records.ts";
import {
  choicesWith,
  GOALPOST_SOURCES,
  parseSettings,
  resolveSettings,
  type Settings,
} from "../run/settings.ts";
import { asBlobList, asBlobs, filesInArchive, openArchive } from "../store/archive.ts";
import { readGoalposts } from "../store/goalpost-file.ts";
import { ADAPTER } from "../store/layout.ts";
import { isSkillFile, readSkills } from "../store/skill-files.ts";
import { folderFiles, isDirectory, openCache, resolveModel } from "./model-files.ts";
import { printNote } from "./session.ts";

/** Each option but `set` and `task` is the setting of its name. */
export interface Choices extends Record<string, unknown> {
  set?: Record<string, unknown>;
}

export const isFile = (path: string): boolean =>
  Boolean(statSync(path, { throwIfNoEntry: false })?.isFile());

const MAX_JOBS = 64;

export function checkJobs(jobs: unknown = 1): number {
  if (typeof jobs === "number" && Number.isInteger(jobs) && jobs >= 1 && jobs <= MAX_JOBS)
    return jobs;
  throw new Error(`--jobs must be a whole number from 1 to ${MAX_JOBS}.`);
}

/** It is not read yet. */
export async function openFile(path: string): Promise<File> {
  if (!isFile(path)) throw new Error(`${path} is not a file.`);
  const file = new File([await openAsBlob(path)], basename(path));
  // Node's Blob counts its size modulo 4 GiB, which would slip past the readers' limits.
  return Object.defineProperty(file, "size", { value: statSync(path).size });
}

export async function readSet(
  path: string,
  format?: FormatName,
  task?: FileTask,
): Promise<ReadSet> {
  const key = join(dirname(path), ANSWER_FOLDER, basename(path));
  const answerKey = isFile(key) ? await openFile(key) : undefined;
  const read = await readProblemSet(await openFile(path), { format, task, answerKey });
  for (const note of read.notes) printNote(note);
  return read;
}

/** A PEFT folder, a run's folder, or either of them zipped. */
async function openAdapter(path: string): Promise<SavedAdapter> {
  if (isFile(path))
    return readAdapter(path, asBlobs(await openArchive(await openFile(path), [PEFT_CONFIG])));
  return readAdapter(
    path,
    folderFiles(existsSync(join(path, PEFT_CONFIG)) ? path : join(path, ADAPTER)),
  );
}

/** A folder of skills' folders, one skill's folder or its file, or a zip file. */
async function openSkills(path: string): Promise<Skill[]> {
  if (!isDirectory(path)) {
    const file = await openFile(path);
    const files = /\.zip$/i.test(path)
      ? asBlobList(await filesInArchive(file))
      : [["SKILL.md", file] as const];
    return readSkills(path, files);
  }
  const paths = readdirSync(path).flatMap((name) =>
    isDirectory(join(path, name))
      ? readdirSync(join(path, name)).map((inner) => `${name}/${inner}`)
      : name,
  );
  const opening = paths
    .filter(isSkillFile)
    .map(async (one) => [one, await openFile(join(path, one))] as const);
  return readSkills(path, await Promise.all(opening));
}

export async function resolveDomain(domain: string): Promise<string> {
  if (isBuiltIn(domain) || MODULE_ID.test(domain)) return domain;
  if (isFile(domain)) return keepModule(await openFile(domain), openCache);
  throw new Error(
    `The domain "${domain}" is neither ${DOMAIN_NAMES.join(", ")} nor the file of a JavaScript module.`,
  );
}

/** Paths become absolute, and a module becomes its id, so that they hold from anywhere. */
export async function resolveChoices({
  set,
  task,
  ...flags
}: Choices): Promise<Record<string, unknown>> {
  const choices: Record<string, unknown> = {
    ...set,
    ...flags,
    ...(task ? { dataTask: task } : {}),
  };
  if ("goalposts" in choices && !GOALPOST_SOURCES.some((name) => name === choices.goalposts)) {
    choices.goalpostFile = choices.goalposts;
    delete choices.goalposts;
  }
  if (isDirectory(String(choices.embedder))) choices.embedder = resolve(String(choices.embedder));
  if ("model" in choices) choices.model = resolveModel(String(choices.model));
  if ("domain" in choices) choices.domain = await resolveDomain(String(choices.domain));
  for (const name of ["data", "adapter", "goalpostFile", "skills"]) {
    if (choices[name]) choices[name] = resolve(String(choices[name]));
  }
  return choices;
}

/** Reads the files that the choices name, so that their faults show before any worker starts. */
export async function prepare(
  options: Choices,
): Promise<{ settings: Settings; inputs: RunInputs }> {
  const choices = await resolveChoices(options);
  const start = choices.adapter ? await openAdapter(String(choices.adapter)) : undefined;
  const chosen = choicesWith(choices, start);
  const given = parseSettings(chosen);
  const { data, dataUse, goalpostFile } = given;
  const dataFormat = given.dataFormat === "auto" ? undefined : given.dataFormat;
  const dataTask = given.dataTask === "auto" ? undefined : given.dataTask;
  if (!data && (dataFormat || dataTask || dataUse !== "held-out"))
    throw new Error("--data-use, --data-format and --task need --data FILE.");
  const read = data ? await readSet(data, dataFormat, dataTask) : undefined;
  const settings = resolveSettings({ ...(read?.domain && { domain: read.domain }), ...chosen });
  settings.model = resolveModel(settings.model);
  const goalposts = goalpostFile ? await readGoalposts(await openFile(goalpostFile)) : undefined;
  const skills = settings.skills ? await openSkills(settings.skills) : undefined;
  // A run keeps their contents, and has no use for their paths.
  settings.data = basename(data);
  settings.adapter = basename(settings.adapter);
  settings.goalpostFile = basename(goalpostFile);
  settings.skills = basename(settings.skills);
  return { settings, inputs: { problems: read?.set, start, goalposts, skills } };
}

/** Where a run's model and domain are on this machine. */
export interface Whereabouts {
  model?: string;
  domain?: string;
}

/** A run checks its model by the hash of the weights, and its domain here. */
export async function relocate(settings: Settings, { model, domain }: Whereabouts): Promise<void> {
  if (model !== undefined) settings.model = resolveModel(model);
  const identity = (id: string) => hashOfModule(id) ?? id;
  if (domain !== undefined && identity(await resolveDomain(domain)) !== identity(settings.domain))
    throw new Error(
      `${domain} is not the domain that this run started with, or has changed since.`,
    );
}
