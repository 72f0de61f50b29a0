import { defineConfig } from "vite";

/** The command line, its workers and the library, for Node. Dependencies stay outside. */
export default defineConfig({
  publicDir: false,
  logLevel: "warn",
  build: {
    ssr: true,
    target: "node26",
    outDir: "lib/node",
    rolldownOptions: {
      input: [
        "src/index.ts",
        "src/cli/main.ts",
        "workers/engine.node.ts",
        "workers/verifier.node.ts",
        "workers/embedder.node.ts",
      ],
      // Flat, since package-files.ts finds the package from its own place.
      output: { chunkFileNames: "[name]-[hash].js" },
    },
  },
});
