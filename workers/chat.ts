import { CreateMLCEngine, prebuiltAppConfig } from "@mlc-ai/web-llm";
import { expose } from "comlink";
import { WebLlmHost } from "../src/chat/web-llm-host.ts";

const library = { CreateMLCEngine, prebuiltAppConfig };
expose(new WebLlmHost(library, (progress) => postMessage({ progress })));
