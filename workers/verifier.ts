import { expose } from "comlink";
import { VerifierHost } from "../src/domains/verifier-host.ts";
import { openCache } from "../src/ui/platform/caches.ts";

expose(new VerifierHost({ openCache, post: (notice) => postMessage(notice) }));
