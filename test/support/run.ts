import { nodePlatform } from "../../src/cli/dawn.ts";
import { DomainVerifier } from "../../src/domains/verifier.ts";
import { DOMAINS } from "../../src/domains/verifier-host.ts";
import { EngineHost } from "../../src/model/engine-host.ts";
import { Coordinator } from "../../src/run/coordinator.ts";
import { withExternal } from "../../src/run/external.ts";
import { resolveSettings } from "../../src/run/settings.ts";
import { EmbedderHost } from "../../src/similarity/embedder-host.ts";
import { gpu } from "./gpu.ts";

/** A domain with its starter model, in this process. */
export async function openDomain(name, chat) {
  const host = new EngineHost({ ...nodePlatform, openGpu: async () => gpu, report() {} });
  await host.load(resolveSettings({ domain: name }));
  const { engine } = host;
  const domain = await DOMAINS[name]();
  const embedder = new EmbedderHost(nodePlatform.openStore);
  const workers = {
    open: async (settings) => ({
      engine,
      verifier: withExternal(new DomainVerifier(domain), chat, settings),
    }),
    openChat: async () => chat,
    openEmbedder: (settings) => embedder.open(settings.embedder).then(() => embedder),
  };

  /** Each step's record, with the checkpoint after it. */
  async function run(choices, inputs, onCommit) {
    const steps = [];
    const settings = resolveSettings({ domain: name, embedder: "lexical", ...choices });
    const commit = async (checkpoint, step) =>
      step && (onCommit ? onCommit() : steps.push({ ...step, ...structuredClone(checkpoint) }));
    const record = { ...(await engine.info()), settings };
    const coordinator = await Coordinator.open(workers, record, { commit }, undefined, inputs);
    for await (const _ of coordinator.events());
    return steps;
  }
  return { engine, verifier: new DomainVerifier(domain), run };
}
