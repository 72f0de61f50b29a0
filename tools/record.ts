// Makes the page's recordings from finished runs:
//   node --import tsx tools/record.ts RUN_FOLDER...
import { mkdir, writeFile } from "node:fs/promises";
import { isFinished } from "../src/run/progress.ts";
import { filesIn } from "../src/store/folder.ts";
import { fileOf, packRecording } from "../src/store/recording.ts";
import { readRun } from "../src/store/run-file.ts";

await mkdir("public/recordings", { recursive: true });
for (const folder of process.argv.slice(2)) {
  const run = await readRun(folder, filesIn(folder));
  if (!run.checkpoint || !isFinished(run.checkpoint.progress, run.record.settings))
    throw new Error(`The run in ${folder} has not finished.`);
  await writeFile(`public/${fileOf(run.record.settings)}`, packRecording(run));
}
