/** The verifier's work that the settings hand to an external model. */
import type { Chat } from "../chat/chat.ts";
import { externalReply, externalVerdict } from "../domains/bargain/external.ts";
import type { Terms } from "../domains/bargain/terms.ts";
import type { Talk } from "../domains/dialogue.ts";
import type { Problem } from "../domains/domain.ts";
import { judgeConstraint, judgeModel } from "../domains/optimize/external.ts";
import type { Verifier } from "../domains/verifier.ts";
import type { Settings } from "./settings.ts";

/** Equal items are asked about once, which also gives equal answers equal rewards. */
function askEach<Item, Result>(items: Item[], ask: (item: Item) => Promise<Result>) {
  const asked = new Map<string, Promise<Result>>();
  return Promise.all(
    items.map((item) => {
      const key = JSON.stringify(item);
      const result = asked.get(key) ?? ask(item);
      asked.set(key, result);
      return result;
    }),
  );
}

const asSeller = (chat: Chat): Partial<Verifier> => ({
  respond: (talks) => askEach(talks, (talk) => externalReply(chat, talk as Talk<Terms>)),
});

const asJudge = (chat: Chat): Partial<Verifier> => ({
  judge: (problems, dialogues) =>
    Promise.all(
      problems.map((problem, index) =>
        askEach(dialogues[index], (one) => externalVerdict(chat, problem as Problem<Terms>, one)),
      ),
    ),
});

const onFreeText = (chat: Chat, own: Verifier): Partial<Verifier> => ({
  validate: async (context, proposals) =>
    askEach(await own.validate(context, proposals), async (checked) =>
      checked.valid ? judgeConstraint(chat, context, checked.problem) : checked,
    ),
  grade: async (problems, answers) =>
    Promise.all(
      (await own.grade(problems, answers)).map((verdicts, index) =>
        askEach(
          verdicts.map((verdict, place) => ({ verdict, answer: answers[index][place] })),
          async ({ verdict, answer }) =>
            verdict.toJudge
              ? judgeModel(chat, problems[index], { answer, result: verdict.toJudge })
              : verdict,
        ),
      ),
    ),
});

export function withExternal(own: Verifier, chat: Chat, settings: Settings): Verifier {
  const handed: Partial<Verifier> = {
    ...(settings.seller === "external" && asSeller(chat)),
    ...(settings.judge === "external" && asJudge(chat)),
    ...(settings.freeText && onFreeText(chat, own)),
  };
  return new Proxy(own, { get: (_, name) => Reflect.get(handed, name) ?? Reflect.get(own, name) });
}
