import type { MLCEngineInterface } from "@mlc-ai/web-llm";
import pLimit from "p-limit";
import type { LoadProgress } from "../model/engine-host.ts";
import type { Chat, ChatRequest } from "./chat.ts";

type Library = Pick<typeof import("@mlc-ai/web-llm"), "prebuiltAppConfig" | "CreateMLCEngine">;

/** What the chat worker exposes: a frozen model on web-llm's own GPU device. */
export class WebLlmHost implements Chat {
  private loaded?: { model: string; engine: MLCEngineInterface };
  /** web-llm generates one reply at a time. */
  private readonly queue = pLimit(1);

  constructor(
    private readonly library: Library,
    private readonly report: (progress: LoadProgress) => void,
  ) {}

  /** As web-llm's list states it. Nothing downloads. */
  gpuBytes(model: string): number {
    const known = this.library.prebuiltAppConfig.model_list;
    const record = known.find(({ model_id }) => model_id === model);
    if (record) return Math.round((record.vram_required_MB ?? 0) * 2 ** 20);
    const [family] = model.toLowerCase().split("-");
    const alike = known.filter(({ model_id }) => model_id.toLowerCase().includes(family));
    const some = (alike.length ? alike : known).slice(0, 6).map(({ model_id }) => model_id);
    throw new Error(`web-llm has no model ${model}. Among its models are ${some.join(", ")}.`);
  }

  async open(model: string): Promise<void> {
    if (this.loaded?.model === model) return;
    this.gpuBytes(model);
    await this.loaded?.engine.unload();
    this.loaded = undefined;
    const engine = await this.library
      .CreateMLCEngine(model, {
        initProgressCallback: ({ progress }) =>
          this.report({ activity: `Loading ${model}`, share: progress }),
      })
      .catch((error) => {
        throw new Error(`web-llm could not load ${model}. ${error.message ?? error}`);
      });
    this.loaded = { model, engine };
  }

  complete({ maxTokens, schema, ...request }: ChatRequest): Promise<string> {
    return this.queue(async () => {
      if (!this.loaded) throw new Error("web-llm has no model loaded.");
      const { choices } = await this.loaded.engine.chat.completions.create({
        ...request,
        max_tokens: maxTokens,
        ...(schema && { response_format: { type: "json_object", schema: JSON.stringify(schema) } }),
        ...(/^qwen3/i.test(this.loaded.model) && { extra_body: { enable_thinking: false } }),
      });
      return choices[0].message.content ?? "";
    });
  }
}
