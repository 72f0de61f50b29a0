import { VitePWA } from "vite-plugin-pwa";
import { defineConfig, type ViteUserConfig } from "vitest/config";

const installable = VitePWA({
  strategies: "injectManifest",
  srcDir: "workers",
  filename: "service.ts",
  injectRegister: false,
  // The service worker gets a list of every file, and decides which to keep.
  injectManifest: {
    globPatterns: ["**/*"],
    maximumFileSizeToCacheInBytes: 1e9,
    rollupFormat: "iife",
  },
  includeManifestIcons: false,
  manifest: {
    name: "Stretchlab",
    short_name: "Stretchlab",
    description: "A small language model teaches itself on your GPU.",
    theme_color: "#3552d6",
    background_color: "#f4f5f8",
    icons: [
      { src: "icon.svg", sizes: "any", type: "image/svg+xml" },
      { src: "icon.png", sizes: "512x512", type: "image/png" },
    ],
  },
});

const KERNEL_TESTS = ["test/kernels/*.test.ts", "test/{engine,pytorch,tuning}.test.ts"];
/** They compile hundreds of kernels for tiny models, so lavapipe compiles quickly and runs slowly. */
const QUICK_TO_COMPILE = { GALLIVM_PERF: "nopt", LP_NATIVE_VECTOR_WIDTH: "128" };

const project = (name: string, test: ViteUserConfig["test"]) => ({
  extends: false,
  // Three workers keep two cores busy while one file waits for a server or a browser.
  test: { name, maxWorkers: 3, testTimeout: 600_000, hookTimeout: 600_000, ...test },
});

export default defineConfig(({ mode }) => ({
  base: "./",
  // A missing file is a 404, never the page itself.
  appType: "mpa",
  plugins: [installable],
  build: { rolldownOptions: { input: ["index.html", "speed.html"] } },
  // These find their WebAssembly beside their own files.
  optimizeDeps: { exclude: ["onnxruntime-web", "pyodide"] },
  worker: { format: "es" },
  test: {
    projects:
      mode === "hub"
        ? [project("hub", { include: ["test/*.hub.ts"] })]
        : [
            project("app", { include: ["test/**/*.test.ts"], exclude: KERNEL_TESTS }),
            project("kernels", { include: KERNEL_TESTS, env: QUICK_TO_COMPILE }),
          ],
    globalSetup: "test/support/setup.ts",
  },
}));
