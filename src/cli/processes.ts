import { type ChildProcess, fork } from "node:child_process";
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Endpoint } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import { asJsonLines } from "../model/json.ts";
import type { Notice, WorkerHandle } from "../run/workers.ts";
import { workerScript } from "./package-files.ts";

/** Comlink over the channel between a process and its child. */
function channelEndpoint(channel: ChildProcess | NodeJS.Process): Endpoint {
  return nodeEndpoint({
    // A closed channel is reported by the exit that closed it, so the callback ignores it.
    postMessage: (message: object) => channel.send?.(message, undefined, {}, () => {}),
    on: channel.on.bind(channel),
    off: channel.off.bind(channel),
  });
}

/** For a worker's entry point. The worker ends with its parent, even if that is killed. */
export function parentEndpoint(): Endpoint {
  process.on("disconnect", () => process.exit());
  return channelEndpoint(process);
}

const NOTICES = 4;

/**
 * For a worker. Notices have a pipe to themselves, on which a write waits: the channel would queue
 * them, and a worker that hangs would never send its last.
 */
export function notify(notice: Notice): void {
  writeSync(NOTICES, asJsonLines([notice]));
}

/** Workers are processes, not threads, because the choice of Vulkan driver is made at start. */
export function spawnWorker(name: string, env: NodeJS.ProcessEnv): WorkerHandle {
  if (name === "chat")
    throw new Error(
      "web-llm runs only in the page. Serve the model at an endpoint, and set provider to endpoint.",
    );
  const { path, execArgv } = workerScript(name);
  const child = fork(path, {
    env,
    execArgv,
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc", "pipe"],
  });
  // Drivers chatter on standard error. Its end is kept in case the worker dies.
  let lastWords = "";
  child.stderr?.on("data", (chunk) => {
    lastWords = (lastWords + chunk).slice(-2000);
  });
  return {
    endpoint: channelEndpoint(child),
    onNotice: (listener) =>
      createInterface(child.stdio[NOTICES] as Readable).on("line", (line) =>
        listener(JSON.parse(line)),
      ),
    onFailure: (listener) =>
      child.on("close", (code, signal) =>
        listener(new Error(`The ${name} process ended (${signal ?? code}). ${lastWords}`.trim())),
      ),
    terminate: () => child.kill("SIGKILL"),
  };
}
