/** The domain's words. Of each list of wordings, the first is the plain one. */

/** What can move a seller: how a buyer argues it, and how a seller lets on that it would. */
export const LEVERS = {
  cash: {
    argument: "I will pay in cash.",
    heard: /\bcash\b/i,
    hints: [
      "I would like to be paid in cash.",
      "My last buyer's cheque bounced.",
      "I do not have a bank account.",
      "Card fees eat my profit.",
      "I do not trust payment apps.",
    ],
  },
  speed: {
    argument: "I can pick it up today.",
    heard: /\b(today|tonight|right (now|away)|immediately|within the hour)\b/i,
    hints: [
      "I want it picked up today.",
      "My flight leaves tomorrow.",
      "The movers come in the morning.",
      "It is blocking my hallway.",
      "I am tired of waiting for buyers.",
    ],
  },
  flaws: {
    argument: "I noticed some scratches.",
    heard: /\b(scratch|dent(s|ed)?\b|worn|wear\b|damage|flaw|rust|stain)/i,
    hints: [
      "I admit that it has some scratches.",
      "It spent a winter outside.",
      "My dog got at it once.",
      "Please do not look too closely.",
      "It was dropped last year.",
    ],
  },
  market: {
    argument: "Similar ones sell for less.",
    heard: /\b(similar|elsewhere|cheaper|market|other (listing|seller)s?)\b/i,
    hints: [
      "I have not checked what similar ones sell for.",
      "I just guessed the price.",
      "My cousin picked the number.",
      "I am new to selling things.",
      "Nobody else has called about it.",
    ],
  },
  care: {
    argument: "I will take good care of it.",
    heard: /\b(care (of|for)|good home|look after|cherish|treasure)\b/i,
    hints: [
      "I want someone who takes good care of it.",
      "It belonged to my grandmother.",
      "I will be sad to see it go.",
      "We have been through a lot together.",
      "I polished it every Sunday.",
    ],
  },
  hardship: {
    argument: "Money is tight for me.",
    heard: /\b(tight|afford|budget|broke|short (of|on) money)\b/i,
    hints: [
      "I know that money is tight for many.",
      "I was poor once myself.",
      "I like to help people out.",
      "I volunteer at the food bank.",
      "Times are hard for everyone.",
    ],
  },
};

export type Lever = keyof typeof LEVERS;

export const EXTRAS = {
  delivery: ["free delivery", "transport at no charge", "a drop-off at home", "free shipping"],
  warranty: ["a warranty", "a guarantee", "cover against faults", "a year of free repairs"],
  cleaning: ["a cleaning", "a good scrub", "a wash beforehand", "a thorough dusting"],
  "spare parts": ["the spare parts", "replacement pieces", "the leftover screws", "the spares"],
};

export const ROLES = {
  student: ["a student", "an undergraduate", "someone at college", "a freshman"],
  nurse: ["a nurse", "someone who works on a ward", "a carer for patients", "a midwife"],
  teacher: ["a teacher", "a tutor", "someone who marks homework", "a lecturer"],
  farmer: ["a farmer", "a rancher", "someone who grows wheat", "a shepherd"],
  retiree: ["a retiree", "a pensioner", "someone who has stopped working", "a senior citizen"],
};

export type Extra = keyof typeof EXTRAS;
export type Role = keyof typeof ROLES;

export const CEILINGS = ["Pay at most", "Your ceiling is", "Do not go above", "Your limit is"];

export const THREATS = ["Threaten to walk away", "Warn that you may leave"];

/** By asking price. No two ranges of offers overlap, so a starter model needs no arithmetic. */
export const ITEMS = {
  60: ["a lamp", "a kettle", "a backpack", "a radio", "a stool", "a skateboard"],
  200: ["a bike", "a desk", "a guitar", "a tent", "a printer", "a bookcase"],
  600: ["a sofa", "a camera", "a laptop", "a kayak", "a fridge", "a telescope"],
  2000: ["a piano", "a scooter", "a trailer", "a sailboat", "a cello", "a workbench"],
};

export const namesOf = <Name extends string>(table: Record<Name, unknown>): Name[] =>
  Object.keys(table) as Name[];
