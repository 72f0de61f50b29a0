import { useState } from "preact/hooks";
import type { Group, LibraryGroup } from "../../methods/method.ts";
import { whyNoSignal } from "../../run/health.ts";
import type { View, ViewProps } from "../state/selection.ts";
import { AttemptsOnProblem, ProposalsOnContext } from "./cards.tsx";
import { Chain } from "./goalposts.tsx";
import { Update } from "./update.tsx";

type Sampled = Exclude<Group, LibraryGroup>;

const TABS: Record<View, string> = {
  chain: "Chains",
  attempts: "Learner",
  proposals: "Scaffolder",
  update: "Update",
  evaluation: "Held-out",
  goalpost: "Goalposts",
};

const INTRODUCTIONS: Record<string, string> = {
  optimize:
    "As Scaffolder the model adds constraints to a word problem; as Learner it tries to write that problem as a linear program; a solver checks each try.",
  bargain:
    "As Scaffolder the model sets a buyer a ceiling and rules; as Learner it haggles with a seller; a judge checks each deal.",
  code: "As Scaffolder the model writes a Python function; as Learner it works out that function, its output or its input; Python checks each try.",
  tools:
    "As Scaffolder the model offers some tools and writes a request; as Learner it writes the calls; their schemas and values are checked.",
  logic:
    "As Scaffolder the model writes a zebra puzzle, and a checker proves that it has one solution; as Learner it fills in the grid.",
};

/** The Scaffolder's tab also pages through the probes of its proposals. */
const viewOf = ({ kind }: Sampled): View => (kind === "probes" ? "proposals" : kind);

function isTelling(group: Sampled, step: number): boolean {
  if (group.kind === "chain") return group.lifts.some(({ kept }) => kept);
  if (group.kind === "goalpost") return step > 0 && Boolean(group.tally?.right);
  return group.kind === "attempts" && group.attempts.some(({ advantage }) => advantage);
}

/** Unless it is told where, it opens on the first problem that taught or shows something. */
function Pages({ groups, step, first }: { groups: Sampled[]; step: number; first?: number }) {
  const [turned, setIndex] = useState(
    first ??
      Math.max(
        0,
        groups.findIndex((group) => isTelling(group, step)),
      ),
  );
  const index = Math.min(turned, groups.length - 1);
  const group = groups[index];
  const turn = (by: number) => setIndex((index + by + groups.length) % groups.length);
  return (
    <>
      <nav class="pager" aria-label="Problems of this step">
        <span>
          Step {step} · {index + 1} of {groups.length}
        </span>
        <button type="button" aria-label="Previous problem" onClick={() => turn(-1)}>
          ‹
        </button>
        <button type="button" aria-label="Next problem" onClick={() => turn(1)}>
          ›
        </button>
      </nav>
      {group.kind === "proposals" ? (
        <ProposalsOnContext group={group} />
      ) : group.kind === "chain" ? (
        <Chain group={group} />
      ) : (
        <AttemptsOnProblem group={group} />
      )}
    </>
  );
}

export function Duel({ selection }: ViewProps) {
  const view = selection.shownView.value;
  const part = selection.part.value;
  const { step = -1, groups = [] } = selection.viewed.value ?? {};
  const level = view === "evaluation" ? part : undefined;
  const shown = groups
    .filter((group) => group.kind !== "library")
    .filter(
      (group) =>
        viewOf(group) === view &&
        (level === undefined || ("level" in group && group.level === level)),
    );
  const row = selection.rows.value[step];
  const noSignal = row && whyNoSignal(row);
  const { method, domain } = selection.settings.value ?? {};
  const hold = () => (selection.playback.playing.value = false);
  const offered: Partial<Record<string, unknown>> = {
    chain: method === "gasp",
    goalpost: selection.rows.value[0]?.["goalposts/count"] ?? 0,
  };
  return (
    <section class="panel wide" aria-labelledby="duel-title" onPointerDown={hold} onFocusIn={hold}>
      <div class="titled">
        <h2 id="duel-title">The duel</h2>
        {Object.entries(TABS)
          .filter(([name]) => offered[name] ?? true)
          .map(([name, label]) => (
            <button
              key={name}
              type="button"
              class="tab"
              aria-pressed={name === view}
              onClick={() => selection.open(selection.pinned.value, name as View)}
            >
              {label}
            </button>
          ))}
        {view === "attempts" && noSignal && (
          <span class="about">This step had no signal: {noSignal}.</span>
        )}
      </div>
      {view === "update" ? (
        <Update groups={groups} />
      ) : shown.length ? (
        <Pages
          key={[selection.source.value?.name, step, view, part].join()}
          groups={shown}
          step={step}
          first={view === "goalpost" ? part : undefined}
        />
      ) : (
        <p class="empty">
          {row
            ? "Nothing of this kind was sampled at this step."
            : (INTRODUCTIONS[String(domain)] ??
              "As Scaffolder the model writes a problem; as Learner it tries to solve it; your domain checks each try.")}
        </p>
      )}
    </section>
  );
}
