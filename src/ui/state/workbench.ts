import { batch, signal } from "@preact/signals";
import { keepModule, nameOfDomain } from "../../domains/modules.ts";
import type { FileTask, FormatName } from "../../domains/names.ts";
import { isAnswerKey } from "../../domains/sets/answer-key.ts";
import type { GradedAnswers } from "../../domains/sets/answers.ts";
import type { Reading } from "../../domains/sets/problem-set.ts";
import { PEFT_CONFIG, readAdapter } from "../../model/peft.ts";
import { type Assessment, assess } from "../../run/assess.ts";
import { type DryRun, dryRun } from "../../run/dry-run.ts";
import { POLICY } from "../../run/records.ts";
import { defaultsFor, resolveSettings } from "../../run/settings.ts";
import { domainSkills } from "../../run/skills.ts";
import type { Workers } from "../../run/workers.ts";
import { asBlobList, asBlobs, beside, filesInArchive } from "../../store/archive.ts";
import { isGoalpostFile, readGoalposts } from "../../store/goalpost-file.ts";
import { RECORD, type ReadFile } from "../../store/layout.ts";
import { readRun } from "../../store/run-file.ts";
import { isSkillFile, readSkills } from "../../store/skill-files.ts";
import type { Dropped } from "../own/dropped.ts";
import { openCache } from "../platform/caches.ts";
import type { Session } from "./session.ts";

const MODEL_CONFIG = "config.json";

/** What the user brings to the page, and what is measured on it without training. */
export class Workbench {
  readonly isOpen = signal(false);
  readonly assessment = signal<{ of: string; result: Assessment } | undefined>(undefined);
  readonly graded = signal<(GradedAnswers & { name: string }) | undefined>(undefined);
  readonly dryRun = signal<DryRun | undefined>(undefined);

  /** BFCL's questions and answers have one name, so they come one after the other, in either order. */
  private lastProblems?: File;
  private answerKey?: File;

  constructor(readonly session: Session) {}

  /** Tells a model, an adapter, a run, a domain, goalposts, skills and a problem file apart. */
  receive(dropping: () => Dropped | Promise<Dropped>): Promise<void> {
    const dropped = (async () => dropping())();
    // It is reported below, unless the page is busy.
    dropped.catch(() => {});
    return this.session.perform("Reading", async (workers) => {
      const { folder, files } = await dropped;
      // A fork has its parent's files, so these are for a fresh run.
      if (this.session.draft.parent.value) await this.session.show();
      const [file] = files.values();
      if (!file) throw new Error("There is no file in that.");
      const has = (ending: string) => [...files.keys()].some((path) => path.endsWith(ending));
      // A language model's folder may hold ONNX files too, but no encoder's vocabulary.
      const isEmbedder = has(".onnx") && (files.has("vocab.txt") || !has(".safetensors"));
      if (isEmbedder) return this.takeEmbedder({ folder, files });
      if (files.has(MODEL_CONFIG) && !files.has(PEFT_CONFIG))
        return this.takeModel({ folder, files });
      if ([...files.keys()].some(isSkillFile)) return this.takeSkills(folder ?? file.name, files);
      if (folder || files.has(PEFT_CONFIG) || files.has(RECORD)) {
        return this.takeFolder(folder ?? "adapter", async (name) => {
          const bytes = await files.get(name)?.arrayBuffer();
          return bytes && new Uint8Array(bytes);
        });
      }
      // Only a module that is given by itself runs, never one in a folder or an archive.
      for (const one of files.values()) {
        if (/\.m?js$/i.test(one.name)) await this.takeDomain(one);
        else if (/\.zip$/i.test(one.name)) await this.takeArchive(one);
        else if (await isAnswerKey(one)) await this.takeAnswerKey(workers, one);
        else if (await isGoalpostFile(one))
          this.session.draft.goalposts.value = {
            name: one.name,
            goalposts: await readGoalposts(one),
          };
        else await this.takeProblems(workers, one);
      }
    });
  }

  readAs(format: FormatName, task?: FileTask): Promise<void> {
    const file = this.session.draft.data.value?.file;
    return this.session.perform(
      "Reading",
      async (workers) => file && this.takeProblems(workers, file, { format, task }),
    );
  }

  removeProblems(): void {
    batch(() => {
      this.session.draft.data.value = this.assessment.value = this.graded.value = undefined;
      this.session.draft.choose("dataUse");
    });
  }

  grade(answers: File): Promise<void> {
    const set = this.session.draft.data.value?.set;
    this.graded.value = undefined;
    return this.session.perform("Grading", async ({ verifierHost }) => {
      if (set)
        this.graded.value = {
          ...(await verifierHost.gradeAnswers(set, answers)),
          name: answers.name,
        };
    });
  }

  /** The run that is shown, or else the next run's starting model, on the problem file. */
  evaluate(k: number): Promise<void> {
    const { draft, run, database } = this.session;
    this.assessment.value = undefined;
    return this.session.perform("Evaluating", async (workers) => {
      const { problems, start } = draft.inputs.value;
      const stored = run.value && (await database.readRun(run.value.id));
      const own = stored?.record.settings ?? draft.resolve();
      const forFile = defaultsFor({ model: own.model, domain: own.domain, data: problems?.name });
      const { evalProblems, maxAnswerTokens } = { ...forFile, ...draft.choices.value };
      const settings = resolveSettings({
        ...own,
        evalProblems,
        maxAnswerTokens,
        dataUse: "held-out",
      });
      const trained = stored?.checkpoint?.adapters[POLICY];
      const adapter = trained
        ? { ...trained, optimizer: undefined, baseHash: stored.record.weightsHash }
        : stored
          ? stored.inputs.start
          : start;
      const result = await assess(workers, settings, {
        problems,
        adapter,
        k: k > 1 ? k : undefined,
      });
      this.assessment.value = {
        of: run.value ? `Run ${run.value.id}` : "The starting model",
        result,
      };
    });
  }

  startDryRun(): Promise<void> {
    const { draft } = this.session;
    this.dryRun.value = undefined;
    return this.session.perform("Trying the domain", async (workers) => {
      for await (const found of dryRun(workers, draft.resolve(), draft.inputs.value))
        this.dryRun.value = found;
    });
  }

  openSkills(): Promise<void> {
    const { draft } = this.session;
    return this.session.perform("Reading", async (workers) => {
      const settings = draft.resolve();
      const skills = await domainSkills(workers, settings);
      draft.skills.value = { name: nameOfDomain(settings.domain), skills };
    });
  }

  private takeModel({ folder: name = "model", files }: Dropped): void {
    const own = [...files].flatMap(([path, file]) => (path.includes("/") ? [] : file));
    batch(() => {
      this.session.draft.grant({ folder: { name, files: own } });
      this.session.draft.choose("model", `./${name}`);
    });
  }

  private takeEmbedder({ folder: name = "embedder", files }: Dropped): void {
    const own = [...files].map(([path, file]) => new File([file], path, file));
    batch(() => {
      this.session.draft.grant({ embedderFolder: { name, files: own } });
      this.session.draft.choose("embedder", `./${name}`);
      this.session.note.value = `GASP's diversity filter will use the model in ${name}.`;
    });
  }

  private async takeFolder(name: string, read: ReadFile): Promise<void> {
    const { session } = this;
    if (await read(RECORD)) return session.show(await session.addRun(await readRun(name, read)));
    if (!(await read(PEFT_CONFIG))) {
      throw new Error(
        `${name} holds no model, adapter or run: it has no ${MODEL_CONFIG}, ${PEFT_CONFIG} or ${RECORD}.`,
      );
    }
    session.draft.start.value = { name, adapter: await readAdapter(name, asBlobs(read)) };
  }

  private async takeDomain(file: File): Promise<void> {
    this.dryRun.value = undefined;
    this.session.draft.choose("domain", await keepModule(file, openCache));
  }

  private async takeArchive(file: File): Promise<void> {
    const files = await filesInArchive(file);
    if ([...files.keys()].some(isSkillFile)) return this.takeSkills(file.name, asBlobList(files));
    return this.takeFolder(file.name, beside(files, [RECORD, PEFT_CONFIG]));
  }

  private async takeSkills(name: string, files: Iterable<[string, Blob]>): Promise<void> {
    const { draft } = this.session;
    const skills = await readSkills(name, files);
    batch(() => {
      draft.skills.value = { name, skills };
      if (!draft.usesSkills.value) draft.choose("preset", "skill-sp");
      this.session.note.value = `The next new run starts with the skills in ${name}.`;
    });
  }

  private async takeAnswerKey(workers: Workers, file: File): Promise<void> {
    this.answerKey = file;
    if (this.lastProblems?.name === file.name) return this.takeProblems(workers, this.lastProblems);
    this.session.note.value = `These are BFCL's answers. Now drop the questions, which are named ${file.name} too.`;
  }

  private async takeProblems({ verifierHost }: Workers, file: File, reading: Reading = {}) {
    this.lastProblems = file;
    const read = await verifierHost.readProblemSet(file, { ...reading, answerKey: this.answerKey });
    batch(() => {
      this.assessment.value = this.graded.value = undefined;
      this.session.draft.data.value = { ...read, ...reading, file };
    });
  }
}
