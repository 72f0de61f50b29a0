/** The grammar of a proposal: tool schemas, then one errand a line. Code works out the calls from it. */
import {
  COUNT_TYPES,
  COUNTS,
  DAYS,
  type Offer,
  OPTIONS,
  type Phrasing,
  signatureOf,
  TOOLS,
  type Tool,
} from "./catalog.ts";

export const ANSWER_AS_JSON =
  'Answer with the calls as JSON, [{"name", "arguments"}]. Leave out what no tool can do.';

export interface Said {
  phrase: string;
  value: Phrasing[number][0];
  plain: boolean;
}

export interface Errand {
  day: string;
  tool: Tool;
  count: Said;
  option?: Said;
}

export interface Request {
  offers: Offer[];
  errands: Errand[];
}

export const waysToSay = (phrasing: Phrasing): Said[] =>
  phrasing.flatMap(([value, phrases]) =>
    phrases.map((phrase, index) => ({ phrase, value, plain: index === 0 })),
  );

const sentenceOf = ({ day, tool, count, option }: Errand): string =>
  `On ${day}, ${tool.verb} for ${count.phrase}${option ? `, ${option.phrase}` : ""}.`;

export const writeRequest = ({ offers, errands }: Request): string =>
  ["Tools:", ...offers.map(signatureOf), "Request:", ...errands.map(sentenceOf)].join("\n");

const OFFERS = new Map(
  TOOLS.flatMap((tool) =>
    COUNT_TYPES.map((countType) => [signatureOf({ tool, countType }), { tool, countType }]),
  ),
);

const quoted = (line: string) => JSON.stringify(line.slice(0, 80));

function readErrand(line: string): Errand | undefined {
  const [, day, verb, amount, extra] =
    /^On (\w+), (.+?) for ([^,]+)(?:, (.+))?\.$/.exec(line) ?? [];
  const tool = TOOLS.find((one) => one.verb === verb);
  if (!tool || !DAYS.includes(day)) return undefined;
  const count = waysToSay(COUNTS).find(({ phrase }) => phrase === amount);
  const option = waysToSay(OPTIONS[tool.option]).find(({ phrase }) => phrase === extra);
  return count && (option || !extra) ? { day, tool, count, option } : undefined;
}

/** Or why the text is not one. */
export function readRequest(text: string): Request | string {
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  const middle = lines.indexOf("Request:");
  if (lines[0] !== "Tools:" || middle < 2 || middle === lines.length - 1)
    return "It is not a list of tools and then a request.";
  const request: Request = { offers: [], errands: [] };
  for (const line of lines.slice(1, middle)) {
    const offer = OFFERS.get(line);
    if (!offer) return `${quoted(line)} is not the schema of a known tool.`;
    if (request.offers.some(({ tool }) => tool === offer.tool))
      return `It offers ${offer.tool.name} twice.`;
    request.offers.push(offer);
  }
  for (const line of lines.slice(middle + 1)) {
    const errand = readErrand(line);
    if (!errand) return `${quoted(line)} is not an errand that can be read.`;
    if (request.errands.some(({ day }) => day === errand.day))
      return `It has two errands on ${errand.day}.`;
    request.errands.push(errand);
  }
  return request;
}
