import { isRetired, type LivingSkill, type Standing } from "../../methods/skills/library.ts";
import { percent } from "../../run/format.ts";
import { useLatest } from "../state/latest.ts";
import type { ViewProps } from "../state/selection.ts";
import type { Session } from "../state/session.ts";
import { Series } from "./series.tsx";

/** No routing weight is above it. */
const FULL_WEIGHT = 2;

function SkillRow({
  skill,
  standing,
  step,
}: {
  skill: LivingSkill;
  standing?: Standing;
  step: number;
}) {
  const { name, description, levels, traits, hints, examples } = skill;
  const history = skill.history.filter((change) => change.step <= step);
  const [born, last] = [history[0], history[history.length - 1]];
  const retired = isRetired({ ...skill, history });
  const { weight = 1, passRate, accepted = 0 } = standing ?? {};
  const life = [
    born.step ? `induced at ${born.step}` : "given",
    ...(retired ? [`retired at ${last.step}`] : []),
  ];
  return (
    <details class={retired ? "retired" : born.step ? "induced" : ""}>
      <summary>
        <b>{name}</b>
        <span>{life.join(", ")}</span>
        <span class="bar">
          <i style={{ width: percent(weight / FULL_WEIGHT) }} />
        </span>
        <span title="Routing weight">{weight.toFixed(2)}</span>
        <span title="Pass rate">{passRate === undefined ? "–" : percent(passRate, 0)}</span>
        <span title="Problems trained on">{accepted}</span>
      </summary>
      <p>
        {description} As it is now: levels {levels.join(" to ")}
        {traits.length > 0 && `, including ${traits.join(" and ")}`}. {hints.join(" ")}
      </p>
      <ul>
        {history.map(({ step, change, note }) => (
          <li key={`${step} ${change}`}>
            Step {step}: {change}. {note}
          </li>
        ))}
      </ul>
      {examples.map((example, index) => (
        <pre key={index}>{example}</pre>
      ))}
    </details>
  );
}

/** The library as it stood after the selected step. */
export function Library({ selection, session }: ViewProps & { session: Session }) {
  const view = { selection };
  const [source, last] = [selection.source.value, selection.last.value];
  const living = useLatest(async () => {
    if (source?.record.settings.method !== "skill-sp") return undefined;
    return { source, skills: (await source.readState()).skills };
  }, [source, last]);
  const rollouts = selection.rollouts.value;
  if (!rollouts || !source || living?.source !== source) return null;

  const read = {
    ...living,
    step: rollouts.step,
    standings: rollouts.groups.flatMap((group) => (group.kind === "library" ? group.skills : [])),
  };
  const standings = new Map(read.standings.map((standing) => [standing.name, standing]));
  const weightOf = ({ name }: LivingSkill) => standings.get(name)?.weight ?? 1;
  const skills = read.skills
    .filter(({ history }) => history[0].step <= read.step)
    .sort((a, b) => weightOf(b) - weightOf(a));
  const [induced, retired] = ["induced", "retired"].map(
    (kind) =>
      skills.filter(({ history }) =>
        history.some((one) => one.change === kind && one.step <= read.step),
      ).length,
  );
  const reuse = () => {
    const skills = read.skills
      .filter((skill) => !isRetired(skill))
      .map(({ counts, recent, history, ...skill }) => skill);
    void session.show().then(() => {
      session.draft.skills.value = { name: source.name.toLowerCase(), skills };
      for (const name of ["preset", "domain"] as const)
        session.draft.choose(name, source.record.settings[name]);
    });
  };
  return (
    <section class="panel wide" aria-labelledby="library-title">
      <h2 id="library-title">The skill library</h2>
      <p class="about" id="library-summary">
        {skills.length
          ? `By step ${read.step}, ${induced} induced and ${retired} retired. Active skills have had a problem trained on; effective ones count how evenly. The Learner never sees a skill.`
          : "This run is unguided: it only explores."}
      </p>
      <div class="library">
        <div>
          {skills.length > 0 && (
            <Series
              {...view}
              label="Skills"
              kind="counts"
              metrics={{
                effective: "skills/effective",
                active: "skills/active",
                "in use": "skills/count",
              }}
            />
          )}
          <Series
            {...view}
            label="Pass rate of each stream"
            kind="rates"
            metrics={{ "with a skill": "skill/pass_rate", exploring: "exploration/pass_rate" }}
          />
        </div>
        {skills.length > 0 && (
          <div>
            <div class="skills">
              <header>
                <span>Skill</span>
                <span />
                <span>Weight</span>
                <span />
                <span>Solved</span>
                <span>Used</span>
              </header>
              {skills.map((skill) => (
                <SkillRow
                  key={skill.name}
                  skill={skill}
                  standing={standings.get(skill.name)}
                  step={read.step}
                />
              ))}
            </div>
            <button type="button" disabled={session.busy.value} onClick={reuse}>
              Edit these for a new run
            </button>
          </div>
        )}
      </div>
    </section>
  );
}
