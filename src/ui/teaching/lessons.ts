/** Each page of a lesson sets the dials, and shows a moment of that run's recording. */
import type { Preset } from "../../methods/presets.ts";
import type { Panel, View } from "../state/selection.ts";
import type { Stage } from "./stages.ts";

export interface Page {
  text: string;
  preset: Preset;
  panels: Panel[];
  /** Without one, the recording plays from its start. */
  step?: number;
  stage?: Stage;
  view?: View;
  /** It shows the curve of a group's chance to teach. */
  hasOdds?: boolean;
}

export interface Lesson {
  title: string;
  question: string;
  pages: Page[];
}

const END = Infinity;

export const LESSONS: Record<string, Lesson> = {
  half: {
    title: "Why one half",
    question: "Why should a teacher pose problems that the pupil fails half of the time?",
    pages: [
      {
        text: "The Learner is never shown an answer. It samples eight, and each is compared with the other seven. Below is one such group: right answers get a positive advantage, and wrong ones a negative one.",
        preset: "stretch",
        panels: ["loop"],
        step: 12,
        stage: "advantage",
      },
      {
        text: "The update follows those signs. It hardly touches the tokens that all answers share, and moves those where right and wrong part ways. If all eight were right, or all wrong, nothing would move.",
        preset: "stretch",
        panels: ["loop"],
        step: 12,
        stage: "update",
      },
      {
        text: "So a problem teaches only if it splits the group. Move the slider: that is likeliest at a pass rate of one half, and the Scaffolder's reward peaks there too. The top is wide, so anything from a quarter to three quarters does nearly as well.",
        preset: "stretch",
        panels: ["curves"],
        step: 12,
        hasOdds: true,
      },
      {
        text: "Watch the zones. Whenever the Learner catches up and the blue grows, the Scaffolder writes larger problems. Success in training stays middling while held-out accuracy climbs. Press Train to see it happen on your machine.",
        preset: "stretch",
        panels: ["loop", "curves"],
      },
    ],
  },
  extremes: {
    title: "Too easy and too hard",
    question: "Why not just train on easy problems, or go straight for the hard ones?",
    pages: [
      {
        text: "This Learner gets only the easiest problems. It masters them within a few steps, and then accuracy goes flat. Look at the levels: what has it never met?",
        preset: "fixed/easy",
        panels: ["curves"],
        step: END,
      },
      {
        text: "This one gets only the hardest. In the duel all its answers are wrong, so their rewards are equal and there is nothing to compare. It ends about where it began.",
        preset: "fixed/hard",
        panels: ["curves", "duel"],
        step: END,
      },
      {
        text: "The same Learner samples as many tokens here, but a Scaffolder keeps the problems just within reach. Drag the step slider back and forth: the levels fill in one after another, and it comes to solve problems that were too hard to learn from.",
        preset: "stretch",
        panels: ["curves"],
        step: END,
      },
    ],
  },
  replay: {
    title: "What replay prevents",
    question: "What goes wrong when a model learns from each success only once?",
    pages: [
      {
        text: "A right answer to a hard problem is rare, and one gradient step hardly makes it stick. Golden replay keeps such answers and studies them again. These were kept at this step.",
        preset: "stretch",
        panels: ["loop"],
        step: 4,
        stage: "replay",
      },
      {
        text: "Here replay is off. The Learner stays weak for longer, so the Scaffolder retreats to its shortest problems. Look at their size: it never comes back, although they are now too easy, and accuracy stalls.",
        preset: "stretch/no-replay",
        panels: ["curves", "duel"],
        step: END,
        view: "proposals",
      },
      {
        text: "With replay, the Learner takes hold of what it finds before the Scaffolder gives up, and both keep climbing. In the paper's larger model, replay prevents a different collapse: that of the problems' format.",
        preset: "stretch",
        panels: ["curves", "duel"],
        step: END,
        view: "proposals",
      },
    ],
  },
  goalposts: {
    title: "Goalposts and stepping stones",
    question: "How can a model aim at problems that it cannot solve at all?",
    pages: [
      {
        text: "GASP starts from goalposts: problems that the model failed every time when they were chosen, though one may yet fall to luck. They would give next to no signal, and it never trains on them. The duel shows one, with its wrong answers.",
        preset: "gasp",
        panels: ["goalposts", "duel"],
        step: 0,
        view: "goalpost",
      },
      {
        text: "The Scaffolder reads a goalpost and writes an easier lemma, and from that a harder lift. They are kept only if the Learner solves them some of the time. The duel shows such a chain.",
        preset: "gasp",
        panels: ["duel"],
        step: 6,
        view: "chain",
      },
      {
        text: "Training on those stepping stones lights the goalposts up. Click one to see it solved.",
        preset: "gasp",
        panels: ["goalposts", "duel"],
        step: END,
        view: "goalpost",
      },
      {
        text: "Now the control. Absolute Zero never sees a goalpost, and solves them too. In this small domain any easy problem teaches a piece of every hard one, so aiming adds little. What would a domain need for aiming to matter?",
        preset: "azr",
        panels: ["goalposts"],
        step: END,
      },
    ],
  },
  skills: {
    title: "How a skill library evolves",
    question: "How does a Scaffolder remember which kinds of problem are worth posing?",
    pages: [
      {
        text: "A skill is a written recipe for one kind of problem. Half of the problems follow a skill, and half explore freely. Open a skill below. The Learner never sees one.",
        preset: "skill-sp",
        panels: ["library"],
        step: 3,
      },
      {
        text: "When exploring finds something that splits the Learner, a skill is induced from it. A skill's weight follows how often its problems are still a stretch, and heavier skills are used more.",
        preset: "skill-sp",
        panels: ["library"],
        step: 12,
      },
      {
        text: "A skill whose problems have become too easy is retired. Drag the step slider and watch the library turn over. Open an induced skill to read its history.",
        preset: "skill-sp",
        panels: ["library"],
        step: END,
      },
    ],
  },
};

export const linkTo = (lesson: string): string =>
  `#lesson=${lesson}&preset=${LESSONS[lesson].pages[0].preset}&seed=0&hide=model,preset,domain,steps,settings`;
