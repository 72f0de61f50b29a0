/** All that can be taken away from a run. */
import Papa from "papaparse";
import { isSearching } from "../run/progress.ts";
import { POLICY, type WholeRun } from "../run/records.ts";
import { pack } from "./archive.ts";
import { allRollouts, goodRollouts, rolloutPairs } from "./datasets.ts";
import type { ExportName } from "./export-names.ts";
import { encodeGoalposts } from "./goalpost-file.ts";
import { ADAPTER, adapterFiles, blobOf } from "./layout.ts";
import { filesOf } from "./run-file.ts";
import { skillFiles } from "./skill-files.ts";

export const EXPORTERS: Record<ExportName, (run: WholeRun) => Blob> = {
  run: (run) => blobOf(pack(filesOf(run))),
  adapter({ record, checkpoint }) {
    if (!checkpoint) throw new Error("This run has no adapter yet.");
    return blobOf(pack(adapterFiles(ADAPTER, checkpoint.adapters[POLICY], record.settings)));
  },
  rollouts: allRollouts,
  sft: goodRollouts,
  dpo: rolloutPairs,
  goalposts({ record, checkpoint }) {
    if (!checkpoint?.goalposts) throw new Error("This run has no goalposts.");
    if (isSearching(checkpoint.progress, record.settings))
      throw new Error("This run is still searching for its goalposts.");
    return new Blob([encodeGoalposts(checkpoint.goalposts)]);
  },
  skills({ checkpoint }) {
    if (!checkpoint?.skills.length) throw new Error("This run has no skills.");
    return blobOf(pack(skillFiles(checkpoint.skills)));
  },
  metrics({ steps }) {
    const rows = steps.map(({ row }) => row);
    const fields = [...new Set(["step", "tokens", ...rows.flatMap(Object.keys)])];
    const table = [fields, ...rows.map((row) => fields.map((name) => row[name]))];
    return new Blob([Papa.unparse(table, { escapeFormulae: true }), "\r\n"]);
  },
};
