import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { methodSettings } from "../src/methods/settings.ts";
import { changedSettings, defaultsFor } from "../src/run/settings.ts";
import { fileOf, openRecording, RECORDINGS, recordingFor } from "../src/store/recording.ts";
import { groupSchema, recordSchema, rowSchema } from "../src/store/schemas.ts";

const results = readFileSync("docs/results.md", "utf8").split(/^## /m);

test("each method has a recording, and each file is listed", () => {
  for (const preset of methodSettings.shape.method.unwrap().options)
    expect(recordingFor(defaultsFor({ preset })).preset).toBe(preset);
  expect(
    readdirSync("public/recordings")
      .map((name) => `recordings/${name}`)
      .sort(),
  ).toEqual(RECORDINGS.map(fileOf).sort());
});

test.each(RECORDINGS)(
  "$preset on $domain is a whole run at today's defaults, and ends as the results say",
  async (subject) => {
    const { record, rows, readGroups } = openRecording(readFileSync(`public/${fileOf(subject)}`));
    const { settings } = recordSchema.parse(record);
    expect(settings).toMatchObject({ ...subject, seed: 0 });
    const { preset, domain, tokens, evalEvery, ...changed } = changedSettings(settings);
    expect(changed).toEqual({});
    for (const [step, row] of rows.entries()) {
      expect(rowSchema.parse(row).step).toBe(step);
      for (const group of await readGroups(step)) groupSchema.parse({ step, ...group });
    }
    const section = results.find((text) => text.split("\n")[0].includes(subject.domain));
    const listed = section.split("\n").filter((line) => line.includes(`| \`${subject.preset}\` `));
    const end = (100 * rows.at(-1)["eval/accuracy"]).toFixed(1);
    expect(listed.join()).toContain(`0: ${end}, 1: `);
  },
);
