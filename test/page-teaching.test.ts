import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openRecording } from "../src/store/recording.ts";
import { LESSONS } from "../src/ui/teaching/lessons.ts";
import {
  alerted,
  browser,
  downloaded,
  expectAccessible,
  open,
  press,
  soon,
  textsOf,
  url,
  visit,
} from "./support/page.ts";

const recording = openRecording(readFileSync("public/recordings/optimize-stretch.zip"));
const stepShown = (page) => page.getByRole("slider", { name: "Step" }).inputValue();

test("on a phone without WebGPU a labelled recording plays, on under 300 KB of script", async () => {
  const context = await browser.newContext({
    viewport: { width: 360, height: 740 },
    isMobile: true,
    serviceWorkers: "block",
  });
  const scripts = [];
  context.on(
    "response",
    (response) => response.url().endsWith(".js") && scripts.push(response.body()),
  );
  const page = await open({ context, webgpu: false });
  await page.locator("#recording").getByText("A real run: STRETCH · Optimization").waitFor();
  const first = Number(await stepShown(page));
  await soon(async () => Number(await stepShown(page))).toBeGreaterThan(first);
  await page.locator(".stages [aria-current=step]").first().waitFor();
  expect(gzipSync(Buffer.concat(await Promise.all(scripts))).length).toBeLessThan(300_000);

  expect(await page.locator("#no-webgpu").textContent()).toMatch(
    /no WebGPU.*chrome:\/\/flags.*command line/,
  );
  expect(await page.getByRole("button", { name: "Train" }).isDisabled()).toBe(true);
  await page.getByRole("slider").fill("60");
  await soon(() => page.locator("#accuracy").textContent()).toBe(
    `${(100 * recording.rows[60]["eval/accuracy"]).toFixed(1)}%`,
  );
  await expectAccessible(page);
  for (const place of ["Lessons", "Runs", "Rollouts", "Claims", "Storage"]) {
    await visit(page, place);
    await expectAccessible(page);
  }
});

// A playing recording shows axe only the colours of one moment.
test("every colour of text is legible on every background", async () => {
  const page = await open({ webgpu: false, link: "view=lessons" });
  await page.locator("main").evaluate((main) => {
    const on = (colour, inside) => `<div style="background: var(--${colour})">${inside}</div>`;
    const words = ["text", "muted", "accent", "right", "wrong", "plum"]
      .map((ink) => `<small style="color: var(--${ink})">${ink}</small>`)
      .join(" ");
    const washed = words + on("accent-wash", words) + on("wrong-wash", words);
    main.insertAdjacentHTML("afterbegin", on("page", washed) + on("panel", washed));
  });
  await expectAccessible(page);
});

test("slow motion goes through a step by keyboard, and shows its update in the stored numbers", async () => {
  const page = await open({ webgpu: false });
  await page.locator("#recording").waitFor();
  async function tabTo(name) {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      if (
        await page.evaluate(
          (text) =>
            document.activeElement.matches(text) || document.activeElement.textContent === text,
          name,
        )
      )
        return;
    }
    throw new Error(`The Tab key never reaches ${name}.`);
  }
  await page.getByRole("slider").fill("12");
  await tabTo("Slow motion");
  await page.keyboard.press("Enter");
  await tabTo("Next stage ›");
  const watched = (await recording.readGroups(12))
    .flatMap(({ attempts = [] }) => attempts)
    .filter(({ movement }) => movement);
  for (const stage of ["propose", "check", "attempt", "reward", "advantage", "update", "replay"]) {
    await page.getByText(`Step 12, ${stage}.`).waitFor();
    expect(await textsOf(page, ".stages [aria-current=step] b")).toEqual([stage]);
    if (stage === "advantage") {
      const shown = (await textsOf(page, ".advantages li > b")).map((text) =>
        Number(text.replace("−", "-")),
      );
      expect(shown).toEqual(watched.map(({ advantage }) => expect.closeTo(advantage, 2)));
    }
    if (stage === "update") {
      const { tokens, before, after } = watched[0].movement;
      const spans = await page
        .locator(".tokens")
        .first()
        .locator("span")
        .evaluateAll((all) => all.map((span) => [span.textContent, span.className]));
      expect(spans.map(([text]) => text)).toEqual(tokens);
      const coloured = [...spans.keys()].filter((at) => spans[at][1]);
      expect(coloured.length).toBeGreaterThan(0);
      for (const at of coloured) expect(spans[at][1]).toBe(after[at] > before[at] ? "up" : "down");
    }
    if (/propose|reward|advantage|update/.test(stage)) await expectAccessible(page);
    await page.keyboard.press("Enter");
  }
  await page.getByText("Step 13, propose.").waitFor();
});

test.each(Object.entries(LESSONS))(
  "the lesson %s is a link, and each page has something to show",
  async (_, { title, pages }) => {
    const page = await open({ webgpu: false, link: "view=lessons" });
    await page.getByRole("link", { name: title }).click();
    await page.reload();
    for (const [index, { text, preset, step }] of pages.entries()) {
      if (index) await press(page, "Continue");
      await page.getByText(text).waitFor();
      await page.locator("#recording").waitFor();
      expect(await page.locator("select[name=preset]").inputValue()).toBe(preset);
      if (Number.isFinite(step)) await soon(() => stepShown(page)).toBe(String(step));
      await soon(() => textsOf(page, ".empty")).toEqual([]);
      expect(await page.getByLabel("Method").isVisible()).toBe(false);
    }
    await expectAccessible(page);
    await press(page, "Leave the lesson");
    await page.getByLabel("Method").waitFor();
  },
);

test("a copied link holds the settings and seed, and a link can name no file or unlisted model", async () => {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const page = await open({
    context,
    webgpu: false,
    link: "preset=r-zero&domain=logic&seed=7&attempts=4",
  });
  await press(page, "Copy link");
  await page.getByText("is on the clipboard").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    `${url}#preset=r-zero&seed=7&domain=logic&attempts=4`,
  );
  for (const [link, message] of [
    ["model=someone/else", "A link cannot hold this model"],
    ["data=secrets.csv", "A link cannot hold this data"],
    ["steps=-1", "steps cannot be -1"],
  ]) {
    await page.goto(`${url}#${link}`);
    await alerted(page, message);
    expect(await page.getByLabel("Method").inputValue()).toBe("r-zero");
  }
});

test("rollouts are searched and filtered, rejected proposals too, and a chart is saved", async () => {
  const page = await open({ webgpu: false });
  await page.locator("#recording").waitFor();
  const save = () => page.getByRole("button", { name: "Save as PNG" }).first().click();
  const image = readFileSync(await downloaded(page, save, "chart.png"));
  expect([image.toString("latin1", 1, 4), image.length > 5000]).toEqual(["PNG", true]);

  await visit(page, "Rollouts");
  const groups = (
    await Promise.all(recording.rows.map(({ step }) => recording.readGroups(step)))
  ).flat();
  const found = (list) =>
    page
      .locator("#matches")
      .getByText(`${list.length.toLocaleString("en")} found`, { exact: true })
      .waitFor();
  const rejected = groups.flatMap(({ proposals = [] }) => proposals).filter(({ valid }) => !valid);
  await page.getByLabel("Verdict").selectOption("rejected");
  await found(rejected);
  await page.locator(".entries").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.locator(`.entries [aria-posinset="${rejected.length}"] button`).click();
  await soon(() => textsOf(page, ".detail pre")).toEqual([rejected.at(-1).text]);
  expect(await page.locator(".entries li").count()).toBeLessThan(50);

  const isOnDrinks = ({ prompt }) => prompt?.includes("lemonade");
  await page.getByLabel("Words in the text").fill("LEMONADE");
  await found(
    groups
      .filter(isOnDrinks)
      .flatMap(({ proposals = [] }) => proposals)
      .filter(({ valid }) => !valid),
  );
  await page.getByLabel("Words in the text").fill("lemonade nosuchword");
  await found([]);
  await page.getByLabel("Words in the text").fill("");
  await page.getByLabel("Verdict").selectOption("");
  await page.getByLabel("Kind").selectOption("replay");
  await found((await recording.readState()).replay);
});
