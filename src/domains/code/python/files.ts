// The bundler copies these beside the page, so they come from its own origin.
export { default as scriptUrl } from "pyodide/pyodide.asm.mjs?url";
export { default as wasmFile } from "pyodide/pyodide.asm.wasm?url";
export { default as zipFile } from "pyodide/python_stdlib.zip?url";

/** The loader asks this folder for a file that it is not going to use. That must cost no request. */
export const folderUrl = "data:,";

export async function readAsset(url: string): Promise<Uint8Array> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error("Python did not download. Check the network.");
  return new Uint8Array(await response.arrayBuffer());
}
