import { signal } from "@preact/signals";
import { render } from "preact";
import { requestAdapter, summarize } from "../gpu/adapter-summary.ts";
import type { Precision } from "../model/engine.ts";
import { SHAPES, type ShapeName } from "../model/shapes.ts";
import { messageOf } from "../run/format.ts";
import { resolveSettings } from "../run/settings.ts";
import {
  describeWork,
  SOFTWARE_SCALE,
  type SpeedWork,
  standardWorks,
  timeWork,
} from "../run/speed.ts";
import { Workers } from "../run/workers.ts";
import { NoWebGpu } from "./controls/no-webgpu.tsx";
import { spawnWorker } from "./platform/web-workers.ts";
import "./styles/base.css";

const found = await (navigator.gpu && requestAdapter(navigator.gpu));
const adapter = found ? summarize(found) : undefined;
const results = signal<{ name: string; work: SpeedWork; ms: number }[]>([]);
const status = signal("");
const busy = signal(false);

async function measure(shape: ShapeName, weights: Precision): Promise<void> {
  const workers = new Workers({ spawn: spawnWorker });
  busy.value = true;
  results.value = [];
  try {
    status.value = "Loading the weights…";
    await workers.engineHost.loadTrial(SHAPES[shape], resolveSettings({ weights }));
    const engine = workers.engineHost.trial;
    for (const [name, work] of Object.entries(
      standardWorks(adapter?.software ? SOFTWARE_SCALE : 1),
    )) {
      status.value = `Timing ${name}…`;
      results.value = [...results.value, { name, work, ms: await timeWork(engine, work) }];
    }
    status.value = `Done: ${shape} in ${weights}.`;
  } catch (error) {
    status.value = messageOf(error);
  }
  workers.close();
  busy.value = false;
}

function Choice({ label, name, options }: { label: string; name: string; options: string[] }) {
  return (
    <label>
      {label}
      <select name={name}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

function Speed() {
  if (!adapter) return <NoWebGpu />;
  return (
    <form
      class="panel speed"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        void measure(form.get("shape") as ShapeName, form.get("weights") as Precision);
      }}
    >
      <p>
        Times the engine on {adapter.name}, with random weights in a real model's shape and a LoRA
        of rank 16. Each time is the median of three.
        {adapter.software &&
          " This is a software adapter, so the token counts are scaled down, and the figures are not a GPU's."}
      </p>
      <div class="dials">
        <Choice label="Shape" name="shape" options={Object.keys(SHAPES)} />
        <Choice label="Weights" name="weights" options={["q8", "q4"]} />
        <button type="submit" disabled={busy.value}>
          Measure
        </button>
        <output>{status.value}</output>
      </div>
      <table>
        <thead>
          <tr>
            <th>Work</th>
            <th>Size</th>
            <th>Milliseconds</th>
            <th>Tokens a second</th>
          </tr>
        </thead>
        <tbody>
          {results.value.map(({ name, work, ms }) => (
            <tr key={name}>
              <th>{name}</th>
              <td>{describeWork(work)}</td>
              <td>{ms.toFixed(1)}</td>
              <td>
                {(
                  (1000 / ms) *
                  work.prompts *
                  (name === "prefill" ? work.promptTokens : work.count * work.newTokens)
                ).toFixed(1)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </form>
  );
}

render(
  <>
    <header class="masthead">
      <h1>Stretchlab's speed</h1>
      <a href="./">Back to training</a>
    </header>
    <Speed />
  </>,
  document.body,
);
