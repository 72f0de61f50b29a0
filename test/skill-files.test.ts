import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SKILLS } from "../src/domains/tools/skills.ts";
import { newSkill } from "../src/methods/skills/library.ts";
import { readSkill, readSkills, writeSkill } from "../src/store/skill-files.ts";

const SKILL = {
  name: "late-taxis",
  description: "Taxis: at night.",
  levels: [1, 2],
  traits: ['"at dusk"'],
  hints: ["Keep it short."],
  examples: ["def f():\n    return 1"],
};
const TEXT = writeSkill(SKILL);

test("a skill reads back as it was written, whatever its text, and without its statistics", () => {
  const line = fc.string({ minLength: 1 }).map((text) => `x${text}x`);
  const example = fc
    .array(fc.oneof(line, fc.constantFrom("```", "## Rules", "---", "")))
    .map((all) => all.join("\n"));
  const some = fc.record({
    description: line,
    traits: fc.array(line),
    hints: fc.array(line),
    examples: fc.array(example),
  });
  fc.assert(
    fc.property(fc.constantFrom(...SKILLS), some, (shipped, changes) => {
      const skill = { ...shipped, ...changes };
      expect(readSkill(writeSkill(newSkill(skill, 3, "A note.")))).toEqual(skill);
    }),
    { seed: 1 },
  );
});

test.each([
  ["a byte-order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  [
    "other letter case",
    TEXT.replace("name:", "Name:").replace("## Rules", "### RULES").replace("Level:", "levels :"),
  ],
  [
    "other bullets and curly quotes",
    TEXT.replaceAll("\n- ", "\n\n* ").replace('"at dusk"', "“at dusk”").replace("1 to 2", "1-2"),
  ],
  [
    "a title and prose",
    `My skill\n\n${TEXT.replace("## Rules", "# Taxis\n\nWhy I wrote it.\n\n## Rules")}`,
  ],
  ["no-break spaces", TEXT.replace(/(?<=:) /g, "\u00a0")],
  ["a wrapped hint", TEXT.replace("Keep it", "Keep\n  it")],
])("with %s it is the same", async (_, text) => {
  expect(await readSkills("mine", [["a/skill.md", new Blob([text])]])).toEqual([SKILL]);
});

test.each([
  [TEXT.replace(/"(Taxis.*)"/, "$1"), /needs quotes/],
  ["# Just prose", /between two lines of ---/],
  [TEXT.replace("late-taxis", "../up"), /at name\. Use up to 64/],
  [TEXT.replace("Level: 1 to 2", "Level: 2 to 1"), /is not a rule/],
  [TEXT.replace("Include", "Run"), /"Run: .*" is not a rule/],
  [TEXT.replace("- Level: 1 to 2\n", ""), /needs a heading/],
  [TEXT.replace(/```\n$/, ""), /not closed/],
  [TEXT.replace('"1"', "2"), /format 2, from a newer/],
  [TEXT + " ".repeat(100_000), /larger than 100 KB/],
])("a broken one is named with its cause: %#", async (text, cause) => {
  const reading = readSkills("mine", [["a/SKILL.md", new Blob([text])]]);
  await expect(reading).rejects.toThrow(/^a\/SKILL.md in mine: /);
  await expect(reading).rejects.toThrow(cause);
});

test("two skills cannot share a name", async () => {
  const files = ["a", "b"].map((folder) => [`${folder}/SKILL.md`, new Blob([TEXT])]);
  await expect(readSkills("mine", files)).rejects.toThrow(/named late-taxis too/);
});
