import type { Similarity } from "../methods/method.ts";
import { type Access, LEXICAL } from "../model/location.ts";
import type { ModelStore } from "../model/model-store.ts";
import { bleuShares } from "../rl/overlap.ts";
import { embedLexically } from "./lexical.ts";

/** To a vector of length one. */
export type Embed = (text: string) => Promise<Float32Array>;

/** Well above two texts for each problem of a full buffer. */
const MAX_REMEMBERED = 50_000;

class TextSimilarity implements Similarity {
  private readonly known = new Map<string, Float32Array>();

  constructor(private readonly embed: Embed) {}

  async closest(text: string, others: string[]): Promise<number> {
    if (this.known.size > MAX_REMEMBERED) this.known.clear();
    const own = await this.vectorOf(text);
    let closest = -1;
    for (const other of others) {
      const vector = await this.vectorOf(other);
      let cosine = 0;
      for (let at = 0; at < own.length; at++) cosine += own[at] * vector[at];
      closest = Math.max(closest, cosine);
    }
    return closest;
  }

  async bleuShares(texts: string[], cut: number): Promise<number[]> {
    return bleuShares(texts, cut);
  }

  private async vectorOf(text: string): Promise<Float32Array> {
    const vector = this.known.get(text) ?? (await this.embed(text));
    this.known.set(text, vector);
    return vector;
  }
}

/** What the embedder's worker exposes. */
export class EmbedderHost {
  similarity?: Similarity;
  private opened?: string;

  constructor(
    private readonly openStore: (
      where: { model: string; domain: string },
      access: Access,
    ) => Promise<ModelStore>,
  ) {}

  /** `model` is a hub id, a folder, or `LEXICAL`. */
  async open(model: string, access: Access = {}): Promise<void> {
    if (model === this.opened) return;
    const embed = model === LEXICAL ? embedLexically : await this.load(model, access);
    [this.similarity, this.opened] = [new TextSimilarity(embed), model];
  }

  private async load(model: string, access: Access): Promise<Embed> {
    const { loadEncoder } = await import("./encoder.ts");
    return loadEncoder((await this.openStore({ model, domain: "" }, access)).files);
  }
}
