import { fileURLToPath } from "node:url";

/** This file is two folders deep both in the source and in the build, `lib/node`. */
export const inPackage = (path: string): string =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The source needs the loader that this process runs under. The build needs none. */
export const workerScript = (name: string): { path: string; execArgv: string[] } =>
  import.meta.url.endsWith(".ts")
    ? { path: inPackage(`workers/${name}.node.ts`), execArgv: process.execArgv }
    : { path: inPackage(`lib/node/${name}.node.js`), execArgv: [] };
