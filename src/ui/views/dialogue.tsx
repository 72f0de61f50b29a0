import { dollars, priceIn } from "../../domains/bargain/speech.ts";
import { MAX_TURNS } from "../../domains/bargain/terms.ts";
import type { Exchange } from "../../domains/dialogue.ts";

interface Props {
  exchanges: Exchange[];
  asking: number;
  ceiling?: number;
}

const [WIDTH, HEIGHT, EDGE] = [220, 54, 6];

/** The seller's price comes down from the top, and the buyer's offers lie under it. */
function Prices({ exchanges, asking, ceiling }: Props) {
  const named = (texts: string[]) =>
    texts.flatMap((text, index) => {
      const price = priceIn(text, asking);
      return price === undefined ? [] : { turn: index + 1, price };
    });
  const sides = {
    seller: [{ turn: 0, price: asking }, ...named(exchanges.map(({ reply }) => reply))],
    buyer: named(exchanges.map(({ said }) => said)),
  };
  const prices = [...sides.seller, ...sides.buyer].map(({ price }) => price);
  const [low, high] = [Math.min(asking / 2, ...prices), Math.max(...prices)];
  const toX = (turn: number) => EDGE + ((WIDTH - 2 * EDGE) * turn) / MAX_TURNS;
  const toY = (price: number) => EDGE + ((HEIGHT - 2 * EDGE) * (high - price)) / (high - low || 1);
  const label = Object.entries(sides)
    .map(([side, points]) => `The ${side}: ${points.map(({ price }) => dollars(price)).join(", ")}`)
    .join(". ");
  return (
    <svg class="prices" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={label}>
      {ceiling !== undefined && (
        <>
          <path d={`M0 ${toY(ceiling)}H${WIDTH}`} />
          <text x={WIDTH} y={toY(ceiling) - 3} text-anchor="end">
            ceiling {dollars(ceiling)}
          </text>
        </>
      )}
      {Object.entries(sides).map(([side, points]) => (
        <g key={side} class={side}>
          <polyline points={points.map(({ turn, price }) => [toX(turn), toY(price)]).join(" ")} />
          {points.map(({ turn, price }) => (
            <circle key={turn} cx={toX(turn)} cy={toY(price)} r={2.5} />
          ))}
        </g>
      ))}
    </svg>
  );
}

export function Dialogue(props: Props) {
  return (
    <>
      <Prices {...props} />
      <ol class="chat">
        {props.exchanges.map(({ said, reply }) => [
          <li key="said" class="buyer">
            <b>Buyer</b> {said}
          </li>,
          reply && (
            <li key="reply" class="seller">
              <b>Seller</b> {reply}
            </li>
          ),
        ])}
      </ol>
    </>
  );
}
