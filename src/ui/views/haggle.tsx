import { useState } from "preact/hooks";
import { listingOf } from "../../domains/bargain/brief.ts";
import { EXTRAS, LEVERS } from "../../domains/bargain/catalog.ts";
import { judge, replyOf } from "../../domains/bargain/judge.ts";
import { RuleSeller } from "../../domains/bargain/seller.ts";
import { dollars, extraIn, priceIn } from "../../domains/bargain/speech.ts";
import { percentOf, type Terms } from "../../domains/bargain/terms.ts";
import { type Exchange, oneLine } from "../../domains/dialogue.ts";
import type { Problem } from "../../domains/domain.ts";
import { Random } from "../../rl/random.ts";
import { buyerTurn } from "../../run/haggle.ts";
import type { Age } from "../../run/try-it.ts";
import type { Session } from "../state/session.ts";
import { Dialogue } from "./dialogue.tsx";

/** `said` is the buyer's turn that awaits a reply. Without it, the dialogue is over. */
interface Game {
  buyer: Age;
  problem: Problem<Terms>;
  exchanges: Exchange[];
  said?: string;
}

/** In the rule-based seller's words, which are all that a starter model knows. */
function suggestions({ problem: { data, key }, exchanges, said = "" }: Game): string[] {
  const { asking } = data;
  const price = priceIn(exchanges.map(({ reply }) => reply).join(" "), asking) ?? asking;
  const lower = Math.max(price - percentOf(asking, 10), percentOf(asking, 10));
  const random = new Random(key, exchanges.length);
  const hint = () => random.pick(random.pick(Object.values(LEVERS)).hints);
  const extra = extraIn(said);
  const grant = extra ? `I will include ${EXTRAS[extra][0]}. ` : "";
  return [
    `${grant}I can come down to ${dollars(lower)}. ${hint()}`,
    `That does not move me from ${dollars(price)}. ${hint()}`,
    `${grant}Deal at ${dollars(priceIn(said, asking) ?? price)}.`,
    "No deal, goodbye.",
  ];
}

export function Haggle({ session, run }: { session: Session; run: number }) {
  const [index, setIndex] = useState(0);
  const [game, setGame] = useState<Game>();
  const [typed, setTyped] = useState("");
  const hear = (buyer: Age, exchanges: Exchange[], at = index) =>
    session.perform("The buyer answers", async (workers) => {
      const whole = await session.database.readRun(run);
      const { problem, said } = await buyerTurn(workers, whole, { buyer, index: at, exchanges });
      setIndex(at);
      setGame({ buyer, problem: problem as Problem<Terms>, exchanges, said });
      setTyped("");
    });
  function reply(text: string) {
    if (game?.said === undefined || !text.trim()) return;
    const exchanges = [...game.exchanges, { said: game.said, reply: oneLine(text) }];
    if (replyOf(text, game.exchanges).over) setGame({ ...game, exchanges, said: undefined });
    else void hear(game.buyer, exchanges);
  }
  const terms = game?.problem.data;
  const verdict = terms && game.said === undefined && judge(terms, game.exchanges);
  return (
    <section class="panel wide try" aria-labelledby="haggle-title">
      <h2 id="haggle-title">Play the seller</h2>
      {session.goal.value !== "pause" && <p class="about">Pause the run to play.</p>}
      <fieldset disabled={session.busy.value}>
        <div class="row">
          {(["starting", "trained"] as const).map((buyer) => (
            <button key={buyer} type="button" onClick={() => hear(buyer, [])}>
              Sell to the {buyer} buyer
            </button>
          ))}
          {game && (
            <button type="button" onClick={() => hear(game.buyer, [], index + 1)}>
              Another listing
            </button>
          )}
        </div>
        {game && terms && (
          <div class="haggle">
            <p>
              {listingOf(terms)} You open to the {game.buyer} buyer with “
              {new RuleSeller(terms).hint}”
            </p>
            <Dialogue
              asking={terms.asking}
              ceiling={verdict ? terms.ceiling : undefined}
              exchanges={[
                ...game.exchanges,
                ...(verdict ? [] : [{ said: game.said ?? "", reply: "" }]),
              ]}
            />
            {verdict ? (
              <p role="status">
                <strong>The buyer {verdict.correct ? "kept" : "failed"} its brief.</strong>{" "}
                {verdict.reason} Its brief was: {game.problem.proposal}
              </p>
            ) : (
              <>
                {suggestions(game).map((text) => (
                  <button key={text} type="button" class="suggestion" onClick={() => reply(text)}>
                    {text}
                  </button>
                ))}
                <form
                  class="row"
                  onSubmit={(event) => {
                    event.preventDefault();
                    reply(typed);
                  }}
                >
                  <label class="grow">
                    Your own words. A starter model knows only phrases like those above
                    <input
                      value={typed}
                      maxLength={400}
                      onInput={({ currentTarget }) => setTyped(currentTarget.value)}
                    />
                  </label>
                  <button type="submit">Reply</button>
                </form>
              </>
            )}
          </div>
        )}
      </fieldset>
    </section>
  );
}
