import { expose } from "comlink";
import { EngineHost } from "../src/model/engine-host.ts";
import { browserPlatform } from "../src/ui/platform/platform.ts";

expose(new EngineHost({ ...browserPlatform, report: (progress) => postMessage({ progress }) }));
