import { expose } from "comlink";
import { openDawn } from "../src/cli/dawn.ts";
import { openFiles } from "../src/cli/model-files.ts";
import { parentEndpoint } from "../src/cli/processes.ts";
import { EngineHost } from "../src/model/engine-host.ts";

const parent = parentEndpoint();
expose(
  new EngineHost({
    openGpu: openDawn,
    openFiles,
    report: (progress) => parent.postMessage({ progress }),
  }),
  parent,
);
