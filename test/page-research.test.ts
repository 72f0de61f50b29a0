import { expect, test } from "vitest";
import { serveChat } from "./support/chat.ts";
import {
  alerted,
  bring,
  expectAccessible,
  open,
  press,
  soon,
  status,
  stored,
  TINY,
  textsOf,
  visit,
} from "./support/page.ts";

test("one click queues a claim's runs, which outlast a reload, fill in its row and are compared", async () => {
  const page = await open({
    link: { ...TINY, steps: 1, maxAnswerTokens: 24, maxProposalTokens: 24, view: "claims" },
  });
  const row = page.getByRole("row", { name: /^Golden replay helps/ });
  await row.getByRole("button", { name: "Reproduce: 6 runs" }).click();
  await page.getByText("5 runs in the queue.").waitFor();
  await page.reload();
  await page.getByText("4 runs in the queue.").waitFor();
  await page.getByLabel("The queue").waitFor({ state: "detached" });
  await row.getByText(", 3 seeds").waitFor();
  expect(await row.textContent()).toMatch(/63.6 against 44.7.*(Inconclusive|eproduced)$/);

  const { settings, steps } = await stored(page);
  expect(settings.map(({ preset, seed }) => `${preset} ${seed}`)).toEqual(
    ["stretch", "stretch/no-replay"].flatMap((preset) =>
      [0, 1, 2].map((seed) => `${preset} ${seed}`),
    ),
  );
  expect(settings.slice(3).map(({ tokens }) => tokens)).toEqual(
    [1, 3, 5].map((at) => steps[at].tokens),
  );
  await visit(page, "Runs");
  await soon(() => textsOf(page, "#compared li")).toEqual([
    expect.stringMatching(/% stretch \(3 seeds\)$/),
    expect.stringMatching(/% stretch\/no-replay \(3 seeds\)$/),
  ]);
  await expectAccessible(page);

  // Runs that are there already are not made again.
  await page.getByRole("textbox", { name: "Seeds" }).fill("2-3");
  await press(page, "Queue them");
  await page.getByRole("cell", { name: "Run 7", exact: true }).waitFor();
  await page.getByLabel("The queue").waitFor({ state: "detached" });
  expect((await stored(page)).settings.slice(6)).toMatchObject([{ preset: "stretch", seed: 3 }]);
});

test("freezing the Learner forks the run, and a person haggles with its buyer", async () => {
  const page = await open({ link: { ...TINY, domain: "bargain", steps: 1 } });
  await press(page, "Train");
  await status(page, "Finished 1 step.");
  const parent = await stored(page);
  await page.getByLabel("Freeze the Learner").check();
  await status(page, "A fork of run 1. Train goes on from its step 1.");
  expect(await page.getByLabel("Method").isDisabled()).toBe(true);
  await press(page, "Train");
  await status(page, "Finished 2 steps.");
  const { steps, adapters } = await stored(page);
  expect(steps.slice(0, 4)).toEqual([...parent.steps, ...parent.steps]);
  expect(adapters.slice(0, parent.adapters.length + 1)).toEqual([
    ...parent.adapters,
    parent.adapters[0],
  ]);
  expect(await page.getByLabel("Run", { exact: true }).textContent()).toMatch(
    /Run 2: stretch, .*learner frozen.*forked at 1/,
  );

  await press(page, "Sell to the trained buyer");
  await page.getByLabel("Your own words").fill("<b>That does not move me.</b>");
  await page.keyboard.press("Enter");
  await page.locator(".haggle .buyer").getByText("Buyer").nth(1).waitFor();
  expect(await textsOf(page, ".haggle li.seller")).toEqual([
    "Seller <b>That does not move me.</b>",
  ]);
  await expectAccessible(page);
  await press(page, "No deal, goodbye.");
  await page.getByText("The buyer failed its brief.").waitFor();
});

test("an endpoint sells once it is named, and its key is stored nowhere", async ({
  onTestFinished,
}) => {
  const server = await serveChat(() => "Deal at $10.");
  onTestFinished(server.close);
  const page = await open({ link: { ...TINY, domain: "bargain", steps: 1 } });
  await bring(page);
  await page.getByLabel("Seller", { exact: true }).check();
  await page.getByLabel("Its name there").fill("big");
  await press(page, "Train");
  await alerted(page, "no endpoint is named");
  await page.getByLabel("Endpoint", { exact: true }).fill(server.url);
  await page.keyboard.press("Tab");
  await page.keyboard.type("sk-secret");
  await press(page, "Train");
  await status(page, "Finished 1 step.");
  expect(new Set(server.requests.map(({ key, body }) => `${key} ${body.model}`))).toEqual(
    new Set(["Bearer sk-secret big"]),
  );
  await page.locator(".chat").getByText("Deal at $10.").first().waitFor();
  const kept = await page.evaluate(() => [
    { ...localStorage },
    { ...sessionStorage },
    location.href,
  ]);
  expect(JSON.stringify([kept, await stored(page)])).not.toMatch(/sk-secret/);
});
