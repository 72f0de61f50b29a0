import { nameOfDomain } from "../domains/modules.ts";
import { DOMAIN_NAMES } from "../domains/names.ts";
import type { Preset } from "../methods/presets.ts";
import { CATALOG } from "../model/catalog.ts";
import { isUsedBy } from "../run/defaults.ts";
import { readValue, type Settings } from "../run/settings.ts";
import type { Session } from "./session.ts";

const PRESET_NAMES: Record<Preset, string> = {
  stretch: "STRETCH",
  "stretch/paper": "STRETCH, as in the paper",
  "stretch/no-replay": "STRETCH, no replay",
  "stretch/separate-loras": "STRETCH, a LoRA for each role",
  "stretch/frozen-scaffolder": "STRETCH, frozen Scaffolder",
  "stretch/untrained-scaffolder": "STRETCH, untrained Scaffolder",
  "stretch/external-scaffolder": "STRETCH, external Scaffolder",
  "stretch/binary-reward": "STRETCH, binary reward",
  "stretch/target-0.2": "STRETCH, target 0.2",
  "stretch/target-0.8": "STRETCH, target 0.8",
  "fixed/easy": "Fixed: easy problems",
  "fixed/hard": "Fixed: hard problems",
  "fixed/uniform": "Fixed: all levels",
  gasp: "GASP",
  "gasp/real-data": "GASP with real data",
  "gasp/lift-sees-goalpost": "GASP, the lift sees its goalpost",
  "gasp/single-step": "GASP, a single step",
  azr: "Absolute Zero",
  "real-data": "RL on real data",
  "skill-sp": "Skill Self-Play",
  "skill-sp/unguided": "Skill Self-Play, unguided",
  "skill-sp/frozen-library": "Skill Self-Play, frozen library",
  "skill-sp/uniform-routing": "Skill Self-Play, uniform routing",
  "skill-sp/frozen-proposer": "Skill Self-Play, frozen proposer",
  "skill-sp/skills-only": "Skill Self-Play, skills only",
  "skill-sp/no-replay": "Skill Self-Play, no replay",
  "skill-sp/vote": "Skill Self-Play, with the vote",
  "r-zero": "R-Zero",
};

const DOMAIN_LABELS: Record<string, string> = {
  optimize: "Optimization",
  bargain: "Bargaining",
  code: "Python",
  tools: "Tool calls",
  logic: "Logic puzzles",
};

/** These have a dial, or come from a file. */
const SET_ELSEWHERE =
  "preset method domain steps data dataUse dataFormat dataTask adapter goalpostFile skills";

/** A run shows the settings it began with. Before one, they are as typed, and checked by Train. */
export function shownSettings({ run, draft }: Session): Record<keyof Settings, unknown> {
  return run.value?.record.settings ?? draft.shown.value;
}

export function Dials({ session }: { session: Session }) {
  const settings = shownSettings(session);
  const bind = (name: keyof Settings) => ({
    name,
    value: String(settings[name]),
    disabled: Boolean(session.run.value) || session.busy.value,
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) => {
      const text = currentTarget.value.trim();
      session.draft.choose(name, text ? readValue(text) : undefined);
    },
  });
  const model = String(settings.model);
  const others = (Object.keys(settings) as (keyof Settings)[]).filter(
    (name) => !SET_ELSEWHERE.split(" ").includes(name) && isUsedBy(settings.method, name),
  );
  return (
    <div class="dials">
      <label>
        Model
        <select {...bind("model")}>
          {[...new Set([...CATALOG.keys(), model])].map((id) => (
            <option key={id} value={id}>
              {CATALOG.get(id)?.name ?? id}
            </option>
          ))}
        </select>
      </label>
      <label>
        Method
        <select {...bind("preset")}>
          {Object.entries(PRESET_NAMES).map(([preset, name]) => (
            <option key={preset} value={preset}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label>
        Domain
        <select {...bind("domain")}>
          {[...new Set([...DOMAIN_NAMES, String(settings.domain)])].map((id) => (
            <option key={id} value={id}>
              {DOMAIN_LABELS[id] ?? nameOfDomain(id)}
            </option>
          ))}
        </select>
      </label>
      <label>
        Steps
        <input type="number" min={0} step={10} {...bind("steps")} />
      </label>
      <details>
        <summary>All settings</summary>
        <div class="panel">
          {others.map((name) => (
            <label key={name}>
              {name}
              <input {...bind(name)} />
            </label>
          ))}
        </div>
      </details>
    </div>
  );
}
