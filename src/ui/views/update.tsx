/** One update in real numbers. */
import type { Attempt, AttemptGroup, Group } from "../../methods/method.ts";
import { mean, standardDeviation } from "../../rl/statistics.ts";
import { signed, Verdict } from "./cards.tsx";

type Movement = NonNullable<Attempt["movement"]>;

export interface Watched {
  group: AttemptGroup;
  attempt: Attempt;
  movement: Movement;
}

/** The attempts whose tokens were scored again after the update. */
export const watchedIn = (groups: Group[]): Watched[] =>
  groups.flatMap((group) =>
    group.kind === "attempts"
      ? group.attempts.flatMap((attempt) =>
          attempt.movement ? { group, attempt, movement: attempt.movement } : [],
        )
      : [],
  );

const isOneGroup = (watched: Watched[]) => watched.every(({ group }) => group === watched[0].group);

/** Each attempt's reward, and the advantage that it comes to. */
export function Advantages({ watched }: { watched: Watched[] }) {
  const rewards = watched.map(({ movement }) => movement.reward);
  const advantages = watched.map(({ attempt }) => attempt.advantage ?? 0);
  const most = Math.max(...advantages.map(Math.abs), 1e-6);
  const isWhole = isOneGroup(watched) && watched[0].group.attempts.length === watched.length;
  return (
    <div class="advantages">
      <p class="formula">
        advantage = (reward − mean) ÷ standard deviation
        {isWhole ? (
          <strong>
            {" "}
            = (reward − {mean(rewards).toFixed(3)}) ÷ {standardDeviation(rewards).toFixed(3)}
          </strong>
        ) : (
          `, over a batch of which these are ${watched.length} attempts`
        )}
      </p>
      <ol>
        {watched.map(({ attempt }, index) => (
          <li key={index} class={advantages[index] < 0 ? "wrong" : "right"}>
            <Verdict correct={attempt.correct} />
            <span>reward {Number(rewards[index].toFixed(2))}</span>
            <span class="column">
              <i style={{ "--height": advantages[index] / most }} />
            </span>
            <b>{signed(advantages[index])}</b>
          </li>
        ))}
      </ol>
    </div>
  );
}

/** In log-probability. A change of the first gets the full colour, and one under the second none. */
const [FULL_CHANGE, LEAST_CHANGE] = [0.2, 0.002];

const CHANCE = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });

const chance = (value: number) => (value < 1e-6 ? "under 0.0001%" : CHANCE.format(value));

function Tokens({ movement: { tokens, before, after } }: { movement: Movement }) {
  const changes = tokens.map((_, index) => Math.log(after[index] / before[index]) || 0);
  const most = changes.map(Math.abs).indexOf(Math.max(...changes.map(Math.abs)));
  const whole = (chances: number[]) => chance(chances.reduce((all, one) => all * one, 1));
  return (
    <>
      <pre class="tokens">
        {tokens.map((token, index) => {
          const change = changes[index];
          return (
            <span
              key={index}
              class={Math.abs(change) < LEAST_CHANGE ? "" : change > 0 ? "up" : "down"}
              style={{ "--strength": Math.sqrt(Math.min(1, Math.abs(change) / FULL_CHANGE)) }}
              title={`${chance(before[index])} → ${chance(after[index])}`}
            >
              {token}
            </span>
          );
        })}
      </pre>
      <p>
        The whole answer: {whole(before)} → <strong>{whole(after)}</strong>. Most moved: “
        {tokens[most]?.trim()}”, {chance(before[most])} → <strong>{chance(after[most])}</strong>.
      </p>
    </>
  );
}

/** Equal answers to one problem share a card. */
export function Movements({ watched }: { watched: Watched[] }) {
  const alike = Map.groupBy(watched, ({ group, attempt }) =>
    JSON.stringify([group.prompt, attempt.text]),
  );
  return (
    <div class="movements">
      <p class="about">
        A token became <span class="up">more likely</span> or <span class="down">less likely</span>.
        The update is on all of the step's problems at once, so a token can move against its own
        advantage.
      </p>
      <ul class="cards">
        {[...alike].map(([key, [{ group, attempt, movement }, ...others]]) => (
          <li key={key} class={`card ${attempt.correct ? "right" : "wrong"}`}>
            <header>
              <span>
                <Verdict correct={attempt.correct} />
                {others.length > 0 && ` × ${others.length + 1}`}
              </span>
              <span class="advantage">advantage {signed(attempt.advantage ?? 0)}</span>
            </header>
            {!isOneGroup(watched) && <blockquote class="about">{group.prompt}</blockquote>}
            <Tokens movement={movement} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export const NO_UPDATE =
  "No attempt had an advantage that the Learner was trained on at this step.";

export function Update({ groups }: { groups: Group[] }) {
  const watched = watchedIn(groups);
  if (!watched.length) return <p class="empty">{NO_UPDATE}</p>;
  return (
    <div class="update">
      {isOneGroup(watched) && <p class="problem">{watched[0].group.prompt}</p>}
      <Advantages watched={watched} />
      <Movements watched={watched} />
    </div>
  );
}
