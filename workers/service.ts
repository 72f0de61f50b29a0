import type { PackChange } from "../src/ui/offline/packs.ts";
import { PageFiles } from "../src/ui/offline/page-files.ts";

interface ServiceEvent extends MessageEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  /** The build puts the list of its files here. */
  __WB_MANIFEST: { url: string; revision: string | null }[];
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: ServiceEvent) => void): void;
};

const files = new PageFiles(self.registration.scope, self.__WB_MANIFEST);

// A new version waits until no tab is open, so no tab ever meets two versions.
self.addEventListener("install", (event) => event.waitUntil(files.install()));
self.addEventListener("activate", (event) =>
  event.waitUntil(files.dropOthers().then(() => self.clients.claim())),
);
self.addEventListener("fetch", (event) => {
  const response = event.request.method === "GET" && files.serve(event.request.url);
  if (response) event.respondWith(response.catch(Response.error));
});
// Not comlink: the browser must know when each call ends, or it stops this worker early or updates it late.
self.addEventListener("message", (event) => {
  const [port] = event.ports;
  const change: PackChange | undefined = event.data;
  event.waitUntil(
    Promise.resolve(change && files[change.act](change.pack))
      .then(() => files.kept())
      .then(
        (kept) => port.postMessage(kept),
        (error) => port.postMessage(String(error.message)),
      ),
  );
});
