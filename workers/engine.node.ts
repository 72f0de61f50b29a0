import { expose } from "comlink";
import { nodePlatform } from "../src/cli/dawn.ts";
import { parentEndpoint } from "../src/cli/processes.ts";
import { EngineHost } from "../src/model/engine-host.ts";

const parent = parentEndpoint();
expose(
  new EngineHost({ ...nodePlatform, report: (progress) => parent.postMessage({ progress }) }),
  parent,
);
