import { execFileSync, execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { adapterEnvironment } from "../../src/cli/adapter-environment.ts";
import { findChromium } from "../../src/cli/chromium.ts";

function installChromium() {
  console.error("Found no Chromium or Chrome; installing Chromium.");
  if (process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    execSync("apt-get update && apt-get install -y chromium", { stdio: "inherit" });
  }
  // Ubuntu's package only points at a snap, which a container cannot run.
  if (!findChromium()) execSync("npx playwright-core install chromium", { stdio: "inherit" });
}

export default async function setup() {
  if (!findChromium()) installChromium();
  // Test files run in processes started after this, which inherit the adapter.
  Object.assign(process.env, await adapterEnvironment());
  const report = `
    const { adapter } = await (await import("./src/cli/dawn.ts")).openDawn();
    console.log("GPU tests run on", adapter.name, adapter.software ? "(a software adapter)" : "");
    process.exit();`;
  execFileSync(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", report], {
    stdio: ["ignore", "inherit", "ignore"],
  });
}
