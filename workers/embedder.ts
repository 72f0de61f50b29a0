import { expose } from "comlink";
import { EmbedderHost } from "../src/similarity/embedder-host.ts";
import { openStore } from "../src/ui/platform/model-stores.ts";

expose(new EmbedderHost(openStore));
