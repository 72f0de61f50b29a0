import { execFileSync, execSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { adapterEnvironment } from "../../src/cli/adapter-environment.ts";
import { findChromium } from "../../src/cli/chromium.ts";

function aptInstall(name) {
  if (process.getuid?.() === 0 && existsSync("/etc/debian_version"))
    execSync(`apt-get update && apt-get install -y ${name}`, { stdio: "inherit" });
}

function installChromium() {
  console.error("Found no Chromium or Chrome; installing Chromium.");
  aptInstall("chromium");
  // Ubuntu's package only points at a snap, which a container cannot run.
  if (!findChromium()) execSync("npx playwright-core install chromium", { stdio: "inherit" });
}

const findQueueServer = () =>
  [process.env.QUEUE_SERVER, "valkey-server", "redis-server"].find(
    (program) => program && spawnSync(program, ["--version"]).status === 0,
  );

export default async function setup() {
  if (!findChromium()) installChromium();
  if (!findQueueServer()) aptInstall("redis-server");
  process.env.QUEUE_SERVER = findQueueServer() ?? "";
  // The page and the command line are tested as they are shipped.
  execSync("npm run -s prepare", { env: { ...process.env, NODE_ENV: "production" } });
  // Tests that move the user's cache still share the driver's compiled kernels.
  process.env.MESA_SHADER_CACHE_DIR ??= join(homedir(), ".cache");
  // Test files run side by side, so lavapipe's own threads would only wait for each other.
  process.env.LP_NUM_THREADS ??= "0";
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
