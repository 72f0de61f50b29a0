import { type ChatEndpoint, ENDPOINT_DEFAULTS } from "../../chat/endpoint.ts";
import type { Settings } from "../../run/settings.ts";
import { bindSetting, shownSettings } from "../controls/dials.tsx";
import { Field } from "../controls/field.tsx";
import type { Session } from "../state/session.ts";

type Shown = ReturnType<typeof shownSettings>;

/** Each is a setting, the value that hands it over, and where it exists. */
const ROLES: [label: string, keyof Settings, unknown, (settings: Shown) => boolean][] = [
  ["Scaffolder", "scaffolder", "external", () => true],
  ["Seller", "seller", "external", ({ domain }) => domain === "bargain"],
  ["Judge", "judge", "external", ({ domain }) => domain === "bargain"],
  ["Judge of free-text constraints", "freeText", true, ({ domain }) => domain === "optimize"],
  ["Controller of the skills", "controller", "external", ({ method }) => method === "skill-sp"],
];

function EndpointFields({ session: { draft } }: { session: Session }) {
  const endpoint = draft.endpoint.value;
  const change = (changed: ChatEndpoint) => (draft.endpoint.value = { ...endpoint, ...changed });
  return (
    <div class="row">
      <label class="grow">
        Endpoint
        <input
          type="url"
          placeholder="http://localhost:8080/v1"
          defaultValue={endpoint.url}
          // A key is for one endpoint.
          onChange={({ currentTarget }) => change({ url: currentTarget.value, key: undefined })}
        />
      </label>
      <label class="grow">
        Its key: sent only there, and not stored
        <input
          type="password"
          autocomplete="off"
          value={endpoint.key ?? ""}
          onInput={({ currentTarget }) => change({ key: currentTarget.value })}
        />
      </label>
      {(["jobs", "seconds"] as const).map((name) => (
        <label key={name}>
          {name === "jobs" ? "Requests at a time" : "Seconds for each"}
          <Field
            min={1}
            value={endpoint[name] ?? ENDPOINT_DEFAULTS[name]}
            onChange={({ currentTarget }) => change({ [name]: currentTarget.valueAsNumber })}
          />
        </label>
      ))}
    </div>
  );
}

export function ExternalModel({ session }: { session: Session }) {
  const settings = shownSettings(session);
  const inTab = settings.provider === "web-llm";
  return (
    <section class="given" aria-label="External model">
      <h3>
        External model{" "}
        <span>
          A larger, frozen model can take a role. An endpoint gets the problems and answers that the
          role needs.
        </span>
      </h3>
      <div class="row">
        {ROLES.filter(([, , , exists]) => exists(settings)).map(([label, name, value]) => (
          <label key={name} class="check">
            <input
              type="checkbox"
              checked={settings[name] === value}
              disabled={bindSetting(session, name).disabled}
              onChange={({ currentTarget }) =>
                session.draft.choose(name, currentTarget.checked ? value : undefined)
              }
            />
            {label}
          </label>
        ))}
      </div>
      <div class="row">
        <label>
          Served by
          <select {...bindSetting(session, "provider")}>
            <option value="endpoint">An OpenAI-compatible server</option>
            <option value="web-llm">web-llm, in this tab</option>
          </select>
        </label>
        <label class="grow">
          Its name there
          <Field
            placeholder={inTab ? "Qwen2.5-1.5B-Instruct-q4f16_1-MLC" : ""}
            {...bindSetting(session, "externalModel")}
          />
        </label>
      </div>
      {!inTab && <EndpointFields session={session} />}
    </section>
  );
}
