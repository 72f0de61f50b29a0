import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const HERE = new URL(".", import.meta.url);
const PROBE = `
  const { create } = await import("webgpu");
  const gpu = create([]);
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  process.exit(adapter && (await adapter.requestDevice()) ? 0 : 1);`;

const hasAdapter = (env: NodeJS.ProcessEnv): boolean =>
  spawnSync(process.execPath, ["--input-type=module", "--eval", PROBE], { env, cwd: HERE })
    .status === 0;

/**
 * An environment in which Dawn finds an adapter: the present one, or one with Chromium's Vulkan
 * loader, or one with its software driver too. Only a new process can take it on.
 */
export async function adapterEnvironment(): Promise<NodeJS.ProcessEnv> {
  // Mesa's drivers need a runtime folder, which containers seldom have.
  const present: NodeJS.ProcessEnv = { XDG_RUNTIME_DIR: tmpdir(), ...process.env };
  if (hasAdapter(present)) return present;
  const { findSwiftShader, SWIFTSHADER_MANIFEST } = await import("./chromium.ts");
  const folder = findSwiftShader();
  if (folder) {
    const variable = process.platform === "win32" ? "PATH" : "LD_LIBRARY_PATH";
    const libraries = [process.env[variable], folder].filter(Boolean).join(delimiter);
    const withLoader = { ...present, [variable]: libraries };
    const manifest = join(folder, SWIFTSHADER_MANIFEST);
    const withDriver = { ...withLoader, VK_ICD_FILENAMES: manifest, VK_DRIVER_FILES: manifest };
    const working = [withLoader, withDriver].find(hasAdapter);
    if (working) return working;
  }
  throw new Error(
    "WebGPU found no adapter. Install your GPU's driver or, to run on the CPU, Chromium or Chrome.",
  );
}
