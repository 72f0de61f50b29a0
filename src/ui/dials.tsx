import type { Preset } from "../methods/presets.ts";
import { STARTER } from "../model/location.ts";
import { defaultsFor, readValue, type Settings } from "../run/settings.ts";
import type { Session } from "./session.ts";

export const MODELS: Record<string, { name: string; size: string }> = {
  [STARTER]: { name: "Starter, 1M parameters", size: "2 MB" },
  "HuggingFaceTB/SmolLM2-135M-Instruct": { name: "SmolLM2, 135M parameters", size: "271 MB" },
};

const PRESET_NAMES: Record<Preset, string> = {
  stretch: "STRETCH",
  "stretch/paper": "STRETCH, as in the paper",
  "stretch/no-replay": "STRETCH, no replay",
  "stretch/separate-loras": "STRETCH, a LoRA for each role",
  "stretch/frozen-scaffolder": "STRETCH, frozen Scaffolder",
  "stretch/untrained-scaffolder": "STRETCH, untrained Scaffolder",
  "stretch/binary-reward": "STRETCH, binary reward",
  "stretch/target-0.2": "STRETCH, target 0.2",
  "stretch/target-0.8": "STRETCH, target 0.8",
  "fixed/easy": "Fixed: easy problems",
  "fixed/hard": "Fixed: hard problems",
  "fixed/uniform": "Fixed: all levels",
};

/** A run shows the settings it began with. Before one, they are as typed, and checked by Train. */
export function shownSettings({ run, choices }: Session): Record<keyof Settings, unknown> {
  return run.value?.record.settings ?? { ...defaultsFor(choices.value), ...choices.value };
}

export function Dials({ session }: { session: Session }) {
  const settings = shownSettings(session);
  const bind = (name: keyof Settings) => ({
    name,
    value: String(settings[name]),
    disabled: Boolean(session.run.value) || session.busy.value,
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) => {
      const { [name]: _, ...others } = session.choices.value;
      const text = currentTarget.value.trim();
      session.choices.value = text ? { ...others, [name]: readValue(text) } : others;
    },
  });
  const model = String(settings.model);
  const others = (Object.keys(settings) as (keyof Settings)[]).filter(
    (name) => !["preset", "target", "steps"].includes(name),
  );
  return (
    <div class="dials">
      <label>
        Model
        <select {...bind("model")}>
          {[...new Set([...Object.keys(MODELS), model])].map((id) => (
            <option key={id} value={id}>
              {MODELS[id]?.name ?? id}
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
        Target pass rate
        <input type="number" min={0.1} max={0.9} step={0.1} {...bind("target")} />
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
