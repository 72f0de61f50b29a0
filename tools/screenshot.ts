// Trains a default run in the page, with the network off, and saves pictures of it:
//   node --import tsx tools/screenshot.ts FOLDER [KEY=VALUE]...
import { join } from "node:path";
import { choose, servePage } from "./page-driver.ts";

const [folder, ...assignments] = process.argv.slice(2);
const { url, browser, close } = await servePage();
const page = await browser.newPage({ viewport: { width: 1360, height: 1060 } });
page.setDefaultTimeout(120_000);
const save = (name: string) =>
  page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });

await page.goto(url);
await page.getByText(/about \d/).waitFor();
await page.context().setOffline(true);
await choose(page, Object.fromEntries(assignments.map((assignment) => assignment.split("="))));
await save("start");
const started = performance.now();
await page.getByRole("button", { name: "Train" }).click();
await page.getByText(/^Step 3 of/).waitFor();
await save("training");
await page.getByText(/^Finished/).waitFor({ timeout: 0 });
console.log(await page.locator(".headline").innerText());
console.log(
  `${Math.round((performance.now() - started) / 1000)} s. ${await page.locator("footer").innerText()}`,
);

await page.locator(".card").first().waitFor();
await save("page");
await page.getByRole("button", { name: "Scaffolder" }).click();
await page.emulateMedia({ colorScheme: "dark" });
await page.getByText("The context").waitFor();
await save("dark");
await page.setViewportSize({ width: 390, height: 800 });
await save("phone");
await close();
