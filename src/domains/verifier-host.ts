import type { Domain } from "./domain.ts";
import type { DomainName } from "./names.ts";
import { DomainVerifier, type Verifier } from "./verifier.ts";

/** Each domain's libraries load only when a run needs them. */
export const DOMAINS: Record<DomainName, () => Promise<Domain>> = {
  async optimize() {
    const [{ default: loadHighs }, { Optimize }] = await Promise.all([
      import("highs"),
      import("./optimize/index.ts"),
    ]);
    return new Optimize(await loadHighs());
  },
};

/** What a verifier worker exposes. */
export class VerifierHost {
  verifier?: Verifier;
  private readonly loaded: Partial<Record<DomainName, Domain>> = {};

  /** Sets `verifier` to a fresh one, with nothing held out yet. */
  async open(name: DomainName): Promise<void> {
    this.loaded[name] ??= await DOMAINS[name]();
    this.verifier = new DomainVerifier(this.loaded[name]);
  }
}
