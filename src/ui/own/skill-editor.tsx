import { useState } from "preact/hooks";
import type { Skill } from "../../domains/skill.ts";
import { messageOf } from "../../run/format.ts";
import { pack } from "../../store/archive.ts";
import { blobOf } from "../../store/layout.ts";
import { readSkill, skillFiles, writeSkill } from "../../store/skill-files.ts";
import { download } from "../platform/download.ts";
import type { Workbench } from "../state/workbench.ts";

const BLANK: Skill = {
  name: "my-skill",
  description: "What its problems are like.",
  levels: [1, 2],
  traits: [],
  hints: [],
  examples: [],
};

interface Props {
  skills: Skill[];
  onChange(skills: Skill[]): void;
}

/** One skill at a time, as its SKILL.md. Past the end of the list is a new one. */
function Editor({ skills, onChange }: Props) {
  const [chosen, setChosen] = useState(0);
  const [typed, setTyped] = useState<string>();
  const [error, setError] = useState<string>();
  const index = Math.min(chosen, skills.length);
  const text = typed ?? writeSkill(skills[index] ?? BLANK);
  const isEdited = typed !== undefined;
  const settle = (changed: Skill[]) => {
    onChange(changed);
    setTyped(undefined);
    setError(undefined);
  };
  function save() {
    try {
      const skill = readSkill(text);
      if (skills.some(({ name }, other) => name === skill.name && other !== index))
        throw new Error(`Another skill is named ${skill.name} too.`);
      settle(skills.toSpliced(index, 1, skill));
    } catch (fault) {
      setError(messageOf(fault));
    }
  }
  return (
    <>
      <div class="row">
        <select
          aria-label="Skill"
          value={index}
          disabled={isEdited}
          onChange={({ currentTarget }) => setChosen(Number(currentTarget.value))}
        >
          {[...skills.map(({ name }) => name), "Add a skill…"].map((name, at) => (
            <option key={name} value={at}>
              {name}
            </option>
          ))}
        </select>
        <button type="button" disabled={!isEdited && index < skills.length} onClick={save}>
          Save
        </button>
        <button type="button" disabled={!isEdited} onClick={() => settle(skills)}>
          Discard the edit
        </button>
        <button
          type="button"
          disabled={skills.length < 2 || index === skills.length}
          onClick={() => settle(skills.toSpliced(index, 1))}
        >
          Remove this skill
        </button>
        <button
          type="button"
          onClick={() => download(blobOf(pack(skillFiles(skills))), "skills.zip")}
        >
          Download all
        </button>
      </div>
      <textarea
        aria-label="SKILL.md"
        rows={14}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      {error && (
        <p class="notice" role="alert">
          {error}
        </p>
      )}
    </>
  );
}

/** The next run's skills. */
export function SkillEditor({ workbench }: { workbench: Workbench }) {
  const { draft, run, busy } = workbench.session;
  const given = draft.skills.value;
  if (run.value || !draft.usesSkills.value) return null;
  return (
    <fieldset class="panel wide skill-editor" aria-labelledby="editor-title" disabled={busy.value}>
      <div class="row">
        <h2 id="editor-title">The starting skills</h2>
        <p class="about grow">
          {given
            ? `${given.skills.length} skills from ${given.name}. The run keeps those that are saved.`
            : "The run starts with the domain's own. Open them to read, edit or add one, or drop a folder of skills on the page."}
        </p>
        <button
          type="button"
          onClick={given ? () => (draft.skills.value = undefined) : () => workbench.openSkills()}
        >
          {given ? "Go back to the domain's" : "Open the skills"}
        </button>
      </div>
      {given && (
        <Editor
          key={given.name}
          skills={given.skills}
          onChange={(skills) => (draft.skills.value = { ...given, skills })}
        />
      )}
    </fieldset>
  );
}
