import { VitePWA } from "vite-plugin-pwa";
import { defineConfig } from "vitest/config";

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
    include: [mode === "hub" ? "test/**/*.hub.ts" : "test/**/*.test.ts"],
    globalSetup: "test/support/setup.ts",
    // Enough to keep two cores busy while one file waits for a server or a browser.
    maxWorkers: 3,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
}));
