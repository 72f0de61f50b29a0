import { Random } from "../../rl/random.ts";
import { type Dialogue, oneLine, readTranscript, type Talk, writeTranscript } from "../dialogue.ts";
import type { Context, Difficulty, Domain, Problem, Validation, Verdict } from "../domain.ts";
import type { Question } from "../sets/format.ts";
import { CONDUCT, listingOf, promptFor, readBrief } from "./brief.ts";
import { expertDialogue } from "./buyer.ts";
import { CEILINGS, ITEMS } from "./catalog.ts";
import { dealIn, gradeLines, judge } from "./judge.ts";
import { drawSeller } from "./personas.ts";
import { RuleSeller } from "./seller.ts";
import { dollars } from "./speech.ts";
import { MAX_TURNS, percentOf, type Sale, type Terms } from "./terms.ts";

/** In % of the asking price. Above the first, one lucky argument would be enough. */
const CEILING_PERCENTS = [80, 75, 70, 65, 60, 55, 50];

/** The tenths of the asking price that the buyer must win, beyond the first. */
const tenthsFor = (percent: number): number =>
  Math.max(Math.ceil((100 - 5 * Math.round(percent / 5)) / 10) - 1, 1);

const contextOf = (sale: Sale): Context<Sale> => ({
  text: listingOf(sale),
  prompt: `${listingOf(sale)}\nSet the buyer a ceiling and rules of conduct.`,
  data: sale,
});

function respond({ problem, earlier, said }: Talk<Terms>) {
  const seller = new RuleSeller(problem.data);
  for (const exchange of earlier) seller.hear(exchange.said);
  return seller.hear(said);
}

/** The Learner haggles with a seller, under a brief that the Scaffolder sets. */
export class Bargain implements Domain<Sale, Terms> {
  readonly name = "bargain";
  readonly axes = [{ name: "demands", min: 1, max: 7 }] as const;
  readonly turns = MAX_TURNS;
  readonly dialogue: Dialogue<Terms> = {
    respond,
    judge: ({ data }, exchanges) => judge(data, exchanges),
  };

  context(random: Random): Context<Sale> {
    return this.unseenContext(random, "train");
  }

  unseenContext(random: Random, split: string): Context<Sale> {
    const [asking, items] = random.pick(Object.entries(ITEMS));
    const item = random.pick(items);
    return contextOf({ item, asking: Number(asking), seller: drawSeller(random, split) });
  }

  readContext({ checks }: Question): Context<Sale> | string {
    const { item, description, asking } = (checks ?? {}) as Partial<Terms>;
    if (!item || !asking) return "it is not a listing";
    const seller = drawSeller(new Random("context", item, description ?? "", asking));
    return contextOf({ item, description, asking, seller });
  }

  generate(random: Random, context: Context<Sale>, { demands }: Difficulty) {
    const percent = random.pick(
      CEILING_PERCENTS.filter((one) => {
        const left = demands - tenthsFor(one);
        return left >= 0 && left <= CONDUCT.length;
      }),
    );
    const kinds = random.sample(CONDUCT, demands - tenthsFor(percent));
    const sentences = [
      `${random.pick(CEILINGS)} ${dollars(percentOf(context.data.asking, percent))}`,
      ...kinds.map((kind) => random.pick(kind).sentence),
    ];
    const validation = this.validate(context, `${sentences.join(". ")}.`);
    return validation.valid ? validation.problem : undefined;
  }

  validate({ data: sale }: Context<Sale>, text: string): Validation<Terms> {
    const proposal = oneLine(text);
    const brief = readBrief(proposal);
    if (typeof brief === "string") return { valid: false, reason: brief };
    const terms = { ...sale, ...brief.rules };
    const prompt = promptFor(sale, proposal);
    if (terms.ceiling > percentOf(sale.asking, CEILING_PERCENTS[0])) {
      const reason = "Its ceiling is over 80% of the asking price, so luck would do.";
      return { valid: false, reason, guessable: true };
    }
    const dialogue = expertDialogue(terms);
    const tenths = tenthsFor((100 * terms.ceiling) / sale.asking);
    if (!judge(terms, dialogue).correct || tenths + CONDUCT.length > this.axes[0].max)
      return { valid: false, reason: "This seller will not make such a deal." };
    const { ceiling, extra, threat, role } = terms;
    const problem = {
      proposal,
      prompt,
      solution: writeTranscript(dialogue),
      key: [listingOf(sale), sale.seller.seed, ceiling, extra, threat, role].join("|"),
      level: tenths + brief.conduct.length,
      traits: [`a discount of ${10 * (tenths + 1)}%`, ...brief.conduct],
      data: terms,
    };
    return { valid: true, problem };
  }

  grade({ data }: Problem<Terms>, answer: string): Verdict {
    return gradeLines(data, answer);
  }

  /** The price of its deal. */
  canonical(transcript: string): string | undefined {
    return dealIn(readTranscript(transcript), 0)?.toString();
  }
}
