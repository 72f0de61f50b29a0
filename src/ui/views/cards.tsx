import { readTranscript } from "../../domains/dialogue.ts";
import type { Attempt, AttemptGroup, Proposal, ProposalGroup } from "../../methods/method.ts";
import { zoneOf } from "../../rl/zones.ts";
import { rightIn } from "../../run/evaluation.ts";
import { percent } from "../../run/format.ts";
import { Dialogue } from "./dialogue.tsx";
import { ZONE_NAMES } from "./zones.tsx";

export const signed = (value: number): string =>
  (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(2);

export const Verdict = ({ correct }: { correct: boolean }) => (
  <strong class="verdict">{correct ? "✓ Right" : "✗ Wrong"}</strong>
);

function Advantage({ value }: { value?: number }) {
  if (value === undefined) return null;
  return (
    <span
      class="advantage"
      title="The update makes this more likely if positive, and less if negative"
    >
      advantage {signed(value)}
    </span>
  );
}

interface CardProps {
  attempt: Pick<Attempt, "text"> & Partial<Attempt>;
  solution?: string;
  title?: string;
  /** It stands in the verdict's place, where there is none. */
  heading?: string;
}

/** In a wrong answer, the lines that a solution of several lines lacks are marked. */
export function AttemptCard({ attempt, solution = "", title, heading = "Not checked" }: CardProps) {
  const { text, correct, reason, advantage, outcome, value, turn } = attempt;
  const trueLines = new Set(solution.split("\n").map((line) => line.trim()));
  const isMarked = (line: string) =>
    correct === false && trueLines.size > 1 && !trueLines.has(line.trim());
  return (
    <li class={`card ${correct === undefined ? "invalid" : correct ? "right" : "wrong"}`}>
      <header>
        {correct === undefined ? <strong>{heading}</strong> : <Verdict correct={correct} />}
        {title && <span class="advantage">{title}</span>}
        <Advantage value={advantage} />
      </header>
      {outcome ? (
        <Dialogue exchanges={readTranscript(text)} {...outcome} />
      ) : (
        <pre>
          {text.split("\n").map((line) => [isMarked(line) ? <mark>{line}</mark> : line, "\n"])}
        </pre>
      )}
      <p>
        {reason}
        {value !== undefined &&
          ` After its turn ${turn}, ${percent(value, 0)} of the continuations succeed.`}
      </p>
    </li>
  );
}

/** The Scaffolder's part of it is marked. */
export function ProblemText({ group: { prompt, proposal, level } }: { group: AttemptGroup }) {
  const at = prompt.lastIndexOf(proposal);
  return (
    <>
      <h3>
        The problem <span>level {level}</span>
      </h3>
      <p>
        {at < 0
          ? prompt
          : [
              prompt.slice(0, at),
              <mark key="proposal">{proposal}</mark>,
              prompt.slice(at + proposal.length),
            ]}
      </p>
    </>
  );
}

export function AttemptsOnProblem({ group }: { group: AttemptGroup }) {
  const { solution, attempts, tally } = group;
  const { right, of } = tally ?? { right: rightIn(group), of: attempts.length };
  const noSignal = attempts.every(({ advantage }) => advantage === 0);
  return (
    <div class="duel">
      <div class="problem">
        <ProblemText group={group} />
        <p class="about">
          {right} of {of} right.{attempts.length < of && ` These are ${attempts.length} of them.`}
          {noSignal && " Equal rewards give no signal, so this problem changed nothing."}
        </p>
        {solution && (
          <details>
            <summary>The true solution</summary>
            <pre>{solution}</pre>
          </details>
        )}
      </div>
      <ul class="cards">
        {attempts.map((attempt, index) => (
          <AttemptCard key={index} attempt={attempt} solution={solution} />
        ))}
      </ul>
    </div>
  );
}

export function ProposalCard({ proposal }: { proposal: Proposal }) {
  const { text, passRate, reason, reward, advantage, endWeight, kept } = proposal;
  const zone = passRate === undefined ? undefined : zoneOf(passRate);
  // A method that keeps problems has bands of its own, so that is its verdict.
  const [tone, verdict] = !zone
    ? ["invalid", "Invalid"]
    : kept === undefined
      ? [zone, ZONE_NAMES[zone]]
      : kept
        ? ["right", "✓ Kept"]
        : [zone === "stretch" ? "invalid" : zone, "Not kept"];
  return (
    <li class={`card ${tone}`}>
      <header>
        <strong>{verdict}</strong>
        <Advantage value={advantage} />
      </header>
      <blockquote>{text}</blockquote>
      <p>
        {passRate !== undefined && `Solved ${percent(passRate, 0)} of the time. `}
        {reason && `${reason} `}Reward {reward.toFixed(2)}.
        {advantage !== undefined && endWeight
          ? ` Steers toward ${endWeight < 0 ? "longer" : "shorter"} problems.`
          : ""}
      </p>
    </li>
  );
}

export function ProposalsOnContext({ group }: { group: ProposalGroup }) {
  return (
    <div class="duel">
      <div class="problem">
        <h3>The context {group.skill && <span>for the skill {group.skill}</span>}</h3>
        <p>{group.prompt}</p>
        <p class="about">
          The Scaffolder earns most for a problem that the Learner solves only some of the time.
        </p>
      </div>
      <ul class="cards">
        {group.proposals.map((proposal, index) => (
          <ProposalCard key={index} proposal={proposal} />
        ))}
      </ul>
    </div>
  );
}
