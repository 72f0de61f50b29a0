import { useEffect, useMemo, useState } from "preact/hooks";
import type { View, ViewProps } from "../state/selection.ts";
import { signed } from "../views/cards.tsx";
import { Entries, type Entry, type Filter, KINDS, VERDICTS } from "./entries.ts";

/** Only the rows in view exist. Browsers refuse a list much taller than the most. */
const [ROW_PIXELS, ROWS_DRAWN, ROWS_SPARE, MAX_ROWS] = [34, 24, 6, 400_000];
const PREVIEW_CHARACTERS = 200;

const OPENS: Partial<Record<Entry["kind"], View>> = {
  proposals: "proposals",
  probes: "proposals",
  evaluation: "evaluation",
  goalpost: "goalpost",
};

const toneOf = ({ verdict }: Entry) =>
  verdict === "right" || verdict === "accepted" ? "right" : "wrong";

function List({
  entries,
  chosen,
  onChoose,
}: {
  entries: Entry[];
  chosen?: Entry;
  onChoose(entry: Entry): void;
}) {
  const [top, setTop] = useState(0);
  const count = Math.min(entries.length, MAX_ROWS);
  const first = Math.max(0, Math.min(top, count - ROWS_DRAWN) - ROWS_SPARE);
  return (
    <div
      class="entries"
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_PIXELS))}
    >
      <ol style={{ height: `${count * ROW_PIXELS}px`, paddingTop: `${first * ROW_PIXELS}px` }}>
        {entries
          .slice(first, Math.min(count, first + ROWS_DRAWN + 2 * ROWS_SPARE))
          .map((entry, index) => (
            <li
              key={first + index}
              class={toneOf(entry)}
              aria-posinset={first + index + 1}
              aria-setsize={count}
            >
              <button
                type="button"
                style={{ height: `${ROW_PIXELS}px` }}
                aria-pressed={entry === chosen}
                onClick={() => onChoose(entry)}
              >
                <span>{entry.step}</span>
                <span>{KINDS[entry.kind]}</span>
                <strong class="verdict">{VERDICTS[entry.verdict]}</strong>
                <span>{entry.text.slice(0, PREVIEW_CHARACTERS)}</span>
              </button>
            </li>
          ))}
      </ol>
    </div>
  );
}

function Detail({ selection, entry }: ViewProps & { entry: Entry }) {
  const { kind, verdict, step, prompt, text, reason, advantage } = entry;
  return (
    <div class={`problem detail ${toneOf(entry)}`}>
      <h3>
        <strong class="verdict">{VERDICTS[verdict]}</strong>
        <span>
          {KINDS[kind]}
          {advantage !== undefined && `, advantage ${signed(advantage)}`}
        </span>
      </h3>
      <p class="about">{prompt}</p>
      <pre>{text}</pre>
      <p>{reason}</p>
      {step !== undefined && (
        <button
          type="button"
          onClick={() => {
            selection.open(step, OPENS[kind] ?? "attempts");
            location.hash = "view=lab";
          }}
        >
          Show step {step} in the lab
        </button>
      )}
    </div>
  );
}

export function Rollouts({ selection }: ViewProps) {
  const [source, last] = [selection.source.value, selection.last.value];
  const [filter, setFilter] = useState<Filter>({ kind: "", verdict: "", step: "", words: "" });
  const entries = useMemo(() => source && new Entries(source), [source]);
  const [found, setFound] = useState<{ of: Entries; filter: Filter; list: Entry[] }>();
  const [chosen, setChosen] = useState<Entry>();
  useEffect(() => selection.playback.seek(Infinity), [source]);
  useEffect(() => {
    const searching = new AbortController();
    void entries
      ?.search(filter, last, searching.signal)
      .then((list) => list && setFound({ of: entries, filter, list }));
    return () => searching.abort();
  }, [entries, filter, last]);
  const list = found && found.of === entries ? found.list : [];
  const entry =
    chosen && list.some(({ text, step }) => text === chosen.text && step === chosen.step)
      ? chosen
      : list[0];
  const bind = (name: keyof Filter) => ({
    value: filter[name],
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setFilter({ ...filter, [name]: currentTarget.value }),
  });
  const options = (labels: Record<string, string>) =>
    Object.entries({ "": "Any", ...labels }).map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
  return (
    <section class="panel wide stack" aria-labelledby="rollouts-title">
      <div class="titled">
        <h2 id="rollouts-title">{source?.name ?? "Rollouts"}</h2>
        <p class="about" id="matches" role="status">
          {found?.filter === filter && found.of === entries
            ? `${list.length.toLocaleString("en")} found`
            : "Searching…"}
          {list.length > MAX_ROWS && `. The first ${MAX_ROWS.toLocaleString("en")} are listed`}
        </p>
      </div>
      <div class="row">
        <label class="grow">
          Words in the text, the prompt or the reason
          <input type="search" {...bind("words")} />
        </label>
        <label>
          Kind <select {...bind("kind")}>{options(KINDS)}</select>
        </label>
        <label>
          Verdict <select {...bind("verdict")}>{options(VERDICTS)}</select>
        </label>
        <label>
          At step <input type="number" min={0} {...bind("step")} />
        </label>
      </div>
      <div class="browser">
        <List
          key={JSON.stringify(found?.filter)}
          entries={list}
          chosen={entry}
          onChoose={setChosen}
        />
        {entry && <Detail selection={selection} entry={entry} />}
      </div>
    </section>
  );
}
