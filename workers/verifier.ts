import { expose } from "comlink";
import { VerifierHost } from "../src/domains/verifier-host.ts";

expose(new VerifierHost());
