import type { ComponentChildren } from "preact";
import { DOMAIN_NAMES } from "../../domains/names.ts";
import { CATALOG } from "../../model/catalog.ts";
import { isUsedBy } from "../../run/defaults.ts";
import { isInherited } from "../../run/fork.ts";
import { readValue, type Settings } from "../../run/settings.ts";
import type { Session } from "../state/session.ts";
import { Field } from "./field.tsx";
import { domainLabel, PRESET_NAMES } from "./names.ts";

/** These have a dial or a place under External model, or come from a file. */
const SET_ELSEWHERE =
  "preset method domain steps data dataUse dataFormat dataTask adapter goalpostFile skills seller judge controller freeText provider externalModel";

/** A run shows the settings it began with. Before one, they are as typed, and checked by Train. */
export function shownSettings({ run, draft }: Session): Record<keyof Settings, unknown> {
  return run.value?.record.settings ?? draft.shown.value;
}

/** The props of a field that shows and sets one setting. */
export const bindSetting = (session: Session, name: keyof Settings) => ({
  name,
  value: String(shownSettings(session)[name]),
  disabled:
    Boolean(session.run.value) ||
    session.busy.value ||
    (Boolean(session.draft.parent.value) && isInherited(name)),
  onChange: ({ currentTarget }: { currentTarget: { value: string } }) => {
    const text = currentTarget.value.trim();
    session.draft.choose(name, text ? readValue(text) : undefined);
  },
});

interface Props {
  session: Session;
  hidden: string[];
  /** Further buttons, beside All settings. */
  children: ComponentChildren;
}

export function Dials({ session, hidden, children }: Props) {
  const settings = shownSettings(session);
  const bind = (name: keyof Settings) => bindSetting(session, name);
  const model = String(settings.model);
  const others = (Object.keys(settings) as (keyof Settings)[]).filter(
    (name) => !SET_ELSEWHERE.split(" ").includes(name) && isUsedBy(settings.method, name),
  );
  return (
    <div class="dials">
      <label hidden={hidden.includes("model")}>
        Model
        <select {...bind("model")}>
          {[...new Set([...CATALOG.keys(), model])].map((id) => (
            <option key={id} value={id}>
              {CATALOG.get(id)?.name ?? id}
            </option>
          ))}
        </select>
      </label>
      <label hidden={hidden.includes("preset")}>
        Method
        <select {...bind("preset")}>
          {Object.entries(PRESET_NAMES).map(([preset, name]) => (
            <option key={preset} value={preset}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label hidden={hidden.includes("domain")}>
        Domain
        <select {...bind("domain")}>
          {[...new Set([...DOMAIN_NAMES, String(settings.domain)])].map((id) => (
            <option key={id} value={id}>
              {domainLabel(id)}
            </option>
          ))}
        </select>
      </label>
      <label hidden={hidden.includes("steps")}>
        Steps
        <Field min={0} step={10} {...bind("steps")} />
      </label>
      <div class="more">
        <details hidden={hidden.includes("settings")}>
          <summary>All settings</summary>
          <div class="panel">
            {others.map((name) => (
              <label key={name}>
                {name}
                <Field {...bind(name)} />
              </label>
            ))}
          </div>
        </details>
        {children}
      </div>
    </div>
  );
}
