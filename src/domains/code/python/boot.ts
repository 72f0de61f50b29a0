import { loadPyodide } from "pyodide";
import { info } from "pyodide/pyodide-lock.json";
import { folderUrl, readAsset, scriptUrl, wasmFile, zipFile } from "#python-files";
import { HARNESS } from "./harness.ts";
import { FUEL, metered } from "./meter.ts";

/** A started interpreter, as data. */
export interface Image {
  module: WebAssembly.Module;
  /** Its memory, without the stack. */
  parts: { start: number; bytes: Uint8Array }[];
  /** The address of the harness's `serve`. */
  serve: number;
}

/** What the sandbox uses of Pyodide's exports. */
export interface Exports {
  [FUEL]: WebAssembly.Global;
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  __stack_pointer: WebAssembly.Global;
  __stack_low: WebAssembly.Global;
  __stack_high: WebAssembly.Global;
  _PyRuntime: WebAssembly.Global;
  _PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET: WebAssembly.Global;
  emscripten_stack_init(): void;
  sbrk(increment: number): number;
  PyBytes_FromStringAndSize(bytes: number, length: number): number;
  PyBytes_AsString(object: number): number;
  PyBytes_Size(object: number): number;
  PyObject_CallOneArg(callable: number, argument: number): number;
}

/** Starts Pyodide and the harness. No other program ever runs in this instance. */
export async function boot(): Promise<Image> {
  const module = await WebAssembly.compile(metered(await readAsset(wasmFile)));
  const { default: createModule } = await import(/* @vite-ignore */ scriptUrl);
  let exports!: Exports;
  const pyodide = await loadPyodide({
    indexURL: folderUrl,
    stdLibURL: zipFile,
    lockFileContents: { info, packages: {} } as never,
    env: { PYTHONHASHSEED: "0" },
    createPyodideModule: (settings) =>
      createModule({
        ...settings,
        // Or programs would see a path of this machine.
        thisProgram: "python",
        async instantiateWasm(imports: WebAssembly.Imports, done: (...made: object[]) => void) {
          // The loader would add these two as it instantiates.
          const failure = Symbol();
          imports.env.Jsv_GetError_import = () => failure;
          imports.env.JsvError_Check = (value: unknown) => value === failure;
          const instance = await WebAssembly.instantiate(module, imports);
          exports = instance.exports as unknown as Exports;
          exports[FUEL].value = 2n ** 62n;
          done(instance, module);
        },
      }),
  });
  const serve = pyodide.runPython(`${HARNESS}\nid(serve)`);
  const words = new Uint32Array(exports.memory.buffer);
  // This pointer leads to a helper of this instance. Without it, Python calls an import instead.
  const offset = words[exports._PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET.value / 4];
  words[(exports._PyRuntime.value + offset) / 4] = 0;
  const part = (start: number, end: number) => ({
    start,
    bytes: new Uint8Array(exports.memory.buffer.slice(start, end)),
  });
  const parts = [
    part(0, exports.__stack_low.value),
    part(exports.__stack_high.value, exports.sbrk(0)),
  ];
  return { module, parts, serve };
}
