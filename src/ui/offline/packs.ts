/** The page's files that it keeps only once they are used or asked for. It always keeps the rest. */
export const PACKS = {
  bargain: { label: "Bargaining: its starter model", files: /\/models\/bargain\// },
  code: {
    label: "Python: its starter model and the interpreter",
    files: /\/models\/code\/|\/assets\/(pyodide|python_stdlib)/,
  },
  tools: { label: "Tool calls: its starter model", files: /\/models\/tools\// },
  logic: { label: "Logic puzzles: its starter model", files: /\/models\/logic\// },
  embedder: { label: "GASP's diversity filter and its embedding model", files: /\/assets\/ort-/ },
  chat: { label: "web-llm, and the external model that the lab names", files: /\/assets\/chat-/ },
};

export type Pack = keyof typeof PACKS;

export interface PackChange {
  act: "keep" | "free";
  pack: Pack;
}

export const PAGE_CACHE = "stretchlab-page";
