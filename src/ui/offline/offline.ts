import { signal } from "@preact/signals";
import { CATALOG } from "../../model/catalog.ts";
import { messageOf } from "../../run/format.ts";
import { resolveSettings } from "../../run/settings.ts";
import type { Session } from "../state/session.ts";
import type { Pack, PackChange } from "./packs.ts";

/** The page's side of its service worker. */
export class Offline {
  /** None until the page itself is kept. */
  readonly kept = signal<Pack[] | undefined>(undefined);
  readonly trouble = signal<string | undefined>(undefined);

  constructor(private readonly session: Session) {}

  async start(): Promise<void> {
    try {
      const registration = await navigator.serviceWorker.register("service.js");
      const watch = (worker: ServiceWorker | null) =>
        worker?.addEventListener("statechange", () => {
          if (worker.state === "redundant" && !registration.active)
            this.trouble.value =
              "Its files did not download, or there is no room. Reload to try again.";
          this.announceUpdate(registration);
        });
      watch(registration.installing);
      registration.addEventListener("updatefound", () => watch(registration.installing));
      this.announceUpdate(registration);
      await this.ask();
    } catch (error) {
      this.trouble.value = isSecureContext
        ? messageOf(error)
        : "It must be served over https, or from localhost.";
    }
  }

  /** The service worker answers with the packs that it then keeps, or with why it failed. */
  private async ask(change?: PackChange): Promise<void> {
    const { active } = await navigator.serviceWorker.ready;
    const { port1, port2 } = new MessageChannel();
    active?.postMessage(change, [port2]);
    const { data } = await new Promise<MessageEvent>((resolve) => (port1.onmessage = resolve));
    port1.close();
    if (typeof data === "string") throw new Error(`It could not be kept for offline use. ${data}`);
    this.kept.value = data;
  }

  /** Models are loaded as a run would load them, which leaves them in their caches. */
  keep(packs: Pack[], models: string[]): Promise<void> {
    const { session } = this;
    const { provider, externalModel, embedder, weights } = session.draft.choices.value;
    return session
      .perform("Downloading", async (workers) => {
        void navigator.storage.persist();
        for (const pack of packs) {
          await this.ask({ act: "keep", pack });
          if (pack === "embedder")
            await workers.openEmbedder(resolveSettings({ preset: "gasp", embedder }));
          if (pack === "chat" && provider === "web-llm")
            await workers.openChat(
              resolveSettings({ scaffolder: "external", provider, externalModel }),
            );
        }
        for (const model of models)
          await workers.openEngine(
            resolveSettings({ model, ...(weights !== undefined && { weights }) }),
          );
        const names = [...packs, ...models.map((model) => CATALOG.get(model)?.name)];
        session.note.value = `Ready offline: ${["the page", "optimization", ...names].join(", ")}.`;
      })
      .then(() => this.ask());
  }

  free(pack: Pack): Promise<void> {
    return this.ask({ act: "free", pack });
  }

  private announceUpdate({ waiting, active }: ServiceWorkerRegistration): void {
    if (waiting && active)
      this.session.note.value =
        "A new version is ready. It starts once all tabs of Stretchlab are closed.";
  }
}
