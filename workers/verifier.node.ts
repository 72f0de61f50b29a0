import { expose } from "comlink";
import { parentEndpoint } from "../src/cli/processes.ts";
import { VerifierHost } from "../src/domains/verifier-host.ts";

expose(new VerifierHost(), parentEndpoint());
