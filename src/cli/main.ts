#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { description, version } from "../../package.json";
import { ENDPOINT_DEFAULTS } from "../chat/endpoint.ts";
import { DOMAIN_NAMES, FILE_TASKS, FORMAT_NAMES } from "../domains/names.ts";
import { PRESETS } from "../methods/presets.ts";
import { messageOf } from "../run/format.ts";
import { readValue } from "../run/settings.ts";
import { EXPORTS } from "../store/export-names.ts";
import { dryRunCommand } from "./dry-run.ts";
import { estimateCommand, evaluateCommand, scoreCommand } from "./measure.ts";
import { gradeCommand, inspectCommand } from "./problem-files.ts";
import { exportCommand, importCommand, tryCommand } from "./run-files.ts";
import { chatEndpoint, printable } from "./session.ts";
import { skillsCommand } from "./skills.ts";
import { sweep } from "./sweep.ts";
import { train } from "./train.ts";

function addSetting(assignment: string, earlier: object = {}): object {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!key) throw new InvalidArgumentError("Write it as KEY=VALUE.");
  return { ...earlier, [key]: readValue(value) };
}

const OPTIONS = {
  model: new Option("--model <id or dir>", "a hub id or a folder (default: the starter model)"),
  domain: new Option(
    "--domain <name or file>",
    `${DOMAIN_NAMES.join(", ")}, or a JavaScript module of your own (default: that of the method's paper)`,
  ),
  weights: new Option("--weights <precision>", "f32, q8 or q4 (default: the model's)"),
  adapter: new Option(
    "--adapter <dir>",
    "a LoRA in PEFT's layout; names the model if --model does not",
  ),
  set: new Option("--set <key=value>", "any setting; may be repeated").argParser(addSetting),
  data: new Option("--data <file>", "a problem file"),
  dataUse: new Option(
    "--data-use <use>",
    "held-out (default), contexts for the Scaffolder, or real-set for GASP",
  ),
  dataFormat: new Option("--data-format <name>", "(default: told from the columns)").choices(
    FORMAT_NAMES,
  ),
  task: new Option("--task <task>", "how to pose CRUXEval (default: deduction)").choices(
    FILE_TASKS,
  ),
  goalposts: new Option("--goalposts <file>", "saved goalposts, or search, starter or none"),
  skills: new Option("--skills <dir>", "folders that each hold a SKILL.md, or a zip file of them"),
  preset: new Option("--preset <name>", `${Object.keys(PRESETS).join(", ")} (default: stretch)`),
  steps: new Option("--steps <n>", "self-play steps").argParser(readValue),
  jobs: new Option("--jobs <n>", "runs at a time on this machine (default: 1)").argParser(
    readValue,
  ),
  json: new Option("--json", "print the result as JSON"),
};

const MODEL = ["model", "domain", "weights", "adapter", "set"] as const;
const RUN = [...MODEL, "data", "dataUse", "dataFormat", "task"] as const;

const program = new Command("stretchlab")
  .description(description)
  .version(version)
  .addOption(
    new Option(
      "--endpoint <url>",
      "an OpenAI-compatible server; its key is STRETCHLAB_API_KEY",
    ).env("STRETCHLAB_ENDPOINT"),
  )
  .option(
    "--endpoint-jobs <n>",
    `its requests at a time (default: ${ENDPOINT_DEFAULTS.jobs})`,
    Number,
  )
  .option(
    "--endpoint-seconds <n>",
    `the time limit of each (default: ${ENDPOINT_DEFAULTS.seconds})`,
    Number,
  )
  .configureHelp({ showGlobalOptions: true })
  .hook("preAction", (given) => {
    const { endpoint: url, endpointJobs: jobs, endpointSeconds: seconds } = given.opts();
    Object.assign(chatEndpoint, { url, jobs, seconds });
  });

const command = (name: string, summary: string, options: readonly (keyof typeof OPTIONS)[] = []) =>
  options.reduce(
    (made, option) => made.addOption(OPTIONS[option]),
    program.command(name).description(summary),
  );

command("train", "run self-play, or go on with a run", [
  ...RUN,
  "preset",
  "goalposts",
  "skills",
  "steps",
])
  .option("--out <dir>", "the folder for a new run")
  .option("--resume <dir>", "go on with the run in this folder, to its planned end")
  .option("--seed <n>", "(default: 0)", readValue)
  .action(train);

command("sweep", "run presets x seeds at equal tokens, and write a report", [
  ...RUN,
  "goalposts",
  "skills",
  "steps",
])
  .requiredOption("--out <dir>", "the sweep's folder; one that holds a sweep goes on with it")
  .option(
    "--presets <a,b>",
    "the first one sets the others' tokens (default: all of the domain's paper)",
  )
  .option("--seeds <list>", "such as 0-4 or 1,5 (default: 0-2)")
  .addOption(OPTIONS.jobs)
  .option(
    "--queue <url>",
    "have workers make the runs, through the Redis or Valkey at this address",
  )
  .action(sweep);

command("worker", "make a queue's runs on this machine", ["jobs"])
  .requiredOption("--queue <url>", "such as redis://localhost:6379")
  .option("--domain <file>", "a module of your own that the runs may name")
  .option("--lease <seconds>", "how long a silent worker keeps its run", readValue, 30)
  .action(async (options) => (await import("./queue/worker.ts")).workerCommand(options));

command("serve", "open the page, served on localhost")
  .option("--port <n>", "the browser keeps each port's runs apart", readValue, 4173)
  .option("--no-open", "only print the address")
  .action(async (options) => (await import("./serve.ts")).serve(options));

command("estimate", "say what a run will download and take", [
  ...RUN,
  "preset",
  "goalposts",
  "skills",
  "steps",
  "json",
]).action(estimateCommand);

command("dry-run", "show a domain's problems, its contract test and pass rates", [
  ...RUN,
  "json",
]).action(dryRunCommand);

command("eval", "measure accuracy on the held-out problems, or on a file's", [...RUN, "json"])
  .option("--k <k>", "also measure pass@k, at temperature 1", readValue)
  .action(evaluateCommand);

command("score", "print a text's token ids and their log-probabilities", [...MODEL, "json"])
  .requiredOption("--text <text>", "raw text, with no chat template")
  .action(scoreCommand);

command("inspect <file>", "show what is read from a problem file", [
  "dataFormat",
  "task",
  "json",
]).action(inspectCommand);

command("grade", "grade any model's answers to a problem file", ["dataFormat", "task", "json"])
  .requiredOption("--data <file>", "the problem file")
  .requiredOption("--answers <file>", 'JSON Lines of {"index", "completion"}, with index from 0')
  .action(gradeCommand);

command("try <run>", "compare a run's starting and trained model on a problem", [
  "model",
  "domain",
  "json",
])
  .requiredOption("--problem <text>", "the whole problem")
  .option("--answer <text>", "its right answer, if the domain cannot work that out")
  .action(tryCommand);

command(
  "export <run>",
  "write a run file, or a run's adapter, rollouts, goalposts, skills or metrics",
)
  .addOption(new Option("--as <what>").choices(Object.keys(EXPORTS)).default("run"))
  .requiredOption("--out <file>", "the file to write")
  .action(exportCommand);

command("skills", "write a domain's starting skills, to read or edit", ["domain"])
  .requiredOption("--out <dir>", "the folder to write")
  .action(skillsCommand);

command("import <file>", "check a run file, and unpack it into a run's folder")
  .requiredOption("--out <dir>", "the folder to write")
  .action(importCommand);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${printable(messageOf(error))}`);
  process.exitCode = 1;
}
