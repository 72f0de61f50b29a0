import { expose } from "comlink";
import { EngineHost } from "../src/model/engine-host.ts";
import { openBrowserGpu, openFiles } from "../src/ui/platform.ts";

expose(
  new EngineHost({
    openGpu: openBrowserGpu,
    openFiles,
    report: (progress) => postMessage({ progress }),
  }),
);
