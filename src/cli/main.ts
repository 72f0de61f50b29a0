import { Command, InvalidArgumentError } from "commander";
import { description, version } from "../../package.json";
import { PRESETS } from "../methods/presets.ts";
import { messageOf } from "../run/format.ts";
import { readValue } from "../run/settings.ts";
import { evaluateCommand, scoreCommand } from "./measure.ts";
import { sweep } from "./sweep.ts";
import { train } from "./train.ts";

function addSetting(assignment: string, earlier: object = {}): object {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (!key) throw new InvalidArgumentError("Write it as KEY=VALUE.");
  return { ...earlier, [key]: readValue(value) };
}

const program = new Command("stretchlab").description(description).version(version);

const command = (name: string, summary: string): Command =>
  program
    .command(name)
    .description(summary)
    .option("--model <id or dir>", "a hub id or a folder (default: the domain's starter model)")
    .option("--domain <name>", "the kind of task (default: optimize)")
    .option("--weights <precision>", "f32, q8 or q4 (default: q8)")
    .option("--set <key=value>", "any setting; may be repeated", addSetting);

const measurement = (name: string, summary: string): Command =>
  command(name, summary)
    .option("--adapter <dir>", "a LoRA in PEFT's layout; it names the model if --model does not")
    .option("--json", "print the result as JSON");

command("train", "run self-play, or go on with a run")
  .option("--out <dir>", "the folder for a new run")
  .option("--resume <dir>", "go on with the run in this folder, to its planned end")
  .option("--preset <name>", `${Object.keys(PRESETS).join(", ")} (default: stretch)`)
  .option("--seed <n>", "(default: 0)", readValue)
  .option("--steps <n>", "self-play steps", readValue)
  .action(train);

command("sweep", "run presets x seeds at equal tokens, and write a report")
  .requiredOption("--out <dir>", "the sweep's folder; one that holds a sweep goes on with it")
  .option("--presets <a,b>", "the first one sets the others' tokens (default: all)")
  .option("--seeds <list>", "such as 0-4 or 1,5 (default: 0-2)")
  .option("--steps <n>", "self-play steps of the first preset", readValue)
  .option("--jobs <n>", "runs at a time (default: 1)", readValue)
  .action(sweep);

measurement("eval", "measure accuracy on the held-out problems")
  .option("--k <k>", "also measure pass@k, at temperature 1", readValue)
  .action(evaluateCommand);

measurement("score", "print a text's token ids and their log-probabilities")
  .requiredOption("--text <text>", "raw text, with no chat template")
  .action(scoreCommand);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
