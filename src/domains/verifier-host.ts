import type { OpenCache } from "../model/file-cache.ts";
import { loadSandbox } from "./code/python/sandbox.ts";
import { checkContract } from "./contract.ts";
import type { Domain } from "./domain.ts";
import { onFileContexts } from "./file-contexts.ts";
import { codeOfModule, nameOfDomain } from "./modules.ts";
import { type DATA_USES, type DomainName, isBuiltIn } from "./names.ts";
import { loadSolver } from "./optimize/solver.ts";
import { gradeAnswers } from "./sets/answers.ts";
import { checkUsable, type ProblemSet, readProblemSet } from "./sets/problem-set.ts";
import { loadUserDomain, type Running } from "./user-domain.ts";
import { DomainVerifier, type Verifier } from "./verifier.ts";

/** Each domain's libraries load only when a run needs them. */
export const DOMAINS: Record<DomainName, () => Promise<Domain>> = {
  async optimize() {
    const [solver, { Optimize }] = await Promise.all([loadSolver(), import("./optimize/index.ts")]);
    return new Optimize(solver);
  },
  bargain: async () => new (await import("./bargain/index.ts")).Bargain(),
  async code() {
    const [python, { Code }] = await Promise.all([loadSandbox(), import("./code/index.ts")]);
    return new Code(python);
  },
  tools: async () => new (await import("./tools/index.ts")).Tools(),
  logic: async () => new (await import("./logic/index.ts")).Logic(),
};

interface DomainRequest {
  domain: string;
  domainSeconds: number;
  dataUse: (typeof DATA_USES)[number];
  freeText?: boolean;
}

/** What differs between a web worker and a Node process. */
interface Platform {
  openCache: OpenCache;
  /** To the thread that started the worker. */
  post(notice: { note?: string; running?: Running | null }): void;
}

/** What a verifier worker exposes. */
export class VerifierHost {
  verifier?: Verifier;
  readonly readProblemSet = readProblemSet;
  readonly gradeAnswers = gradeAnswers;

  constructor(private readonly platform: Platform) {}

  /** Sets `verifier` to a fresh one, with nothing held out yet. */
  async open(request: DomainRequest, problems?: ProblemSet): Promise<void> {
    if (problems && request.freeText) {
      const { FreeTextVerifier } = await import("./optimize/free-text.ts");
      this.verifier = new FreeTextVerifier(await this.load(request), await loadSolver(), problems);
      return;
    }
    if (problems && request.dataUse !== "contexts") checkUsable(problems, request.domain);
    const files = {
      "held-out": { heldOut: problems },
      "real-set": { real: problems },
      contexts: {},
    };
    this.verifier = new DomainVerifier(await this.load(request, problems), files[request.dataUse]);
  }

  async checkContract(request: DomainRequest, problems?: ProblemSet) {
    return checkContract(await this.load(request, problems));
  }

  private async load(request: DomainRequest, problems?: ProblemSet): Promise<Domain> {
    const { domain: id, domainSeconds: seconds, dataUse } = request;
    const { openCache, post } = this.platform;
    const domain = isBuiltIn(id)
      ? await DOMAINS[id]()
      : await loadUserDomain(nameOfDomain(id), await codeOfModule(id, openCache), (what) =>
          post({ running: what === null ? null : { what, seconds } }),
        );
    return problems && dataUse === "contexts" && !request.freeText
      ? onFileContexts(domain, problems, (note) => post({ note }))
      : domain;
  }
}
