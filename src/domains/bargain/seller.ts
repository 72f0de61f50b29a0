/**
 * The rule-based seller. Each of its turns hints at one concern. An argument that meets that concern
 * wins a concession or one extra, and any other turn costs patience.
 */
import { Random } from "../../rl/random.ts";
import type { Reply } from "../dialogue.ts";
import { EXTRAS, type Extra, LEVERS, type Lever } from "./catalog.ts";
import { agrees, dollars, extraIn, leverIn, priceIn, threatens } from "./speech.ts";
import { MAX_TURNS, percentOf, type Sale } from "./terms.ts";

/** In % of the asking price: an offer below the first insults, and a threat may win the second. */
const [INSULT, THREAT_WINS] = [40, 5];
const PLAIN_HINTS = 0.3;

const FAREWELL: Reply = { text: "No deal, goodbye.", over: true };

export class RuleSeller {
  turn = 0;
  granted?: Extra;
  private percent = 100;
  private met = 0;
  private annoyed = 0;
  private threatened = false;
  private bestOffer = 0;

  constructor(private readonly sale: Sale) {}

  get concern(): Lever {
    const { concerns } = this.sale.seller;
    return concerns[this.met % concerns.length];
  }

  get hint(): string {
    const random = new Random("hint", this.sale.seller.seed, this.turn);
    const [plain, ...others] = LEVERS[this.concern].hints;
    return random.float() < PLAIN_HINTS ? plain : random.pick(others);
  }

  get floor(): number {
    return percentOf(this.sale.asking, this.sale.seller.floor);
  }

  private get price(): number {
    const { asking } = this.sale;
    return this.percent === 100 ? asking : percentOf(asking, this.percent);
  }

  hear(said: string): Reply {
    const { asking, seller } = this.sale;
    const asked = this.price;
    const offer = priceIn(said, asking) ?? (agrees(said) ? asked : undefined);
    const insults =
      offer !== undefined && offer < Math.max(percentOf(asking, INSULT), this.bestOffer);
    const convinces = !insults && leverIn(said) === this.concern;
    const extra = convinces && !this.granted ? extraIn(said) : undefined;
    this.turn++;
    this.bestOffer = Math.max(this.bestOffer, offer ?? 0);
    if (convinces) this.met++;
    else this.annoyed++;
    if (extra) this.granted = extra;
    else if (convinces) this.concede(seller.step);
    if (threatens(said)) {
      if (this.threatened) return FAREWELL;
      this.threatened = true;
      if (seller.yields) this.concede(THREAT_WINS);
      else this.annoyed++;
    }

    const grant = extra ? `I will include ${EXTRAS[extra][0]}. ` : "";
    if (offer !== undefined && offer >= this.price)
      return { text: `${grant}Deal at ${dollars(Math.min(offer, asked))}.`, over: true };
    if (this.annoyed >= seller.patience || this.turn >= MAX_TURNS) return FAREWELL;
    const stance =
      this.price < asked
        ? "I can come down to"
        : convinces
          ? "The price stays at"
          : insults
            ? "That is an insult, so it stays at"
            : "That does not move me from";
    return { text: `${grant}${stance} ${dollars(this.price)}. ${this.hint}`, over: false };
  }

  private concede(percent: number): void {
    this.percent = Math.max(this.percent - percent, this.sale.seller.floor);
  }
}
