// The engine worker's side of the browser.
import { Gpu } from "../../gpu/gpu.ts";
import { openCache } from "./caches.ts";
import { openStore } from "./model-stores.ts";

const SHADERS = import.meta.glob<string>("../../../shaders/**/*.wgsl", {
  query: "?raw",
  import: "default",
  eager: true,
});

function openGpu(): Promise<Gpu> {
  const sources = Object.entries(SHADERS).map(([path, code]) => [
    path.replace(/^.*shaders\/|\.wgsl$/g, ""),
    code,
  ]);
  return Gpu.open(navigator.gpu, Object.fromEntries(sources));
}

export const browserPlatform = { openGpu, openStore, openCache };
