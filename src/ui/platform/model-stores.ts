// Where a worker of the page finds models.
import {
  type Access,
  baseName,
  isHubId,
  type ModelLocation,
  STARTER,
} from "../../model/location.ts";
import { hubStore, type ModelStore, pickedStore } from "../../model/model-store.ts";
import { RemoteFolder } from "../../model/remote-folder.ts";
import { openCache } from "./caches.ts";

/** A starter model belongs to this version of the page, so it is kept only while that is open. */
const starterFiles = new Map<string, Blob | undefined>();

function starterStore(domain: string): ModelStore {
  // A worker's script is one folder below the page.
  const remote = new RemoteFolder(new URL(`../models/${domain}`, location.href).href);
  return {
    async files(name) {
      const key = `${domain}/${name}`;
      if (!starterFiles.has(key)) starterFiles.set(key, await remote.files(name));
      return starterFiles.get(key);
    },
  };
}

export async function openStore(
  { model, domain }: ModelLocation,
  access: Access,
): Promise<ModelStore> {
  if (model === STARTER) return starterStore(domain);
  if (isHubId(model)) return hubStore(model, access, openCache);
  return pickedStore(baseName(model), access, openCache);
}
