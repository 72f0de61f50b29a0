import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";

const { resolve } = createRequire(import.meta.url);

export const scriptUrl = pathToFileURL(resolve("pyodide/pyodide.asm.mjs")).href;
export const wasmFile = resolve("pyodide/pyodide.asm.wasm");
export const zipFile = resolve("pyodide/python_stdlib.zip");
export const readAsset = (path: string): Promise<Uint8Array> => readFile(path);

export const folderUrl = dirname(wasmFile);
