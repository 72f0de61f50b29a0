import { Template } from "@huggingface/jinja";
import { Tokenizer } from "@huggingface/tokenizers";
import { type ModelFiles, requireJson } from "./checkpoint.ts";
import type { Message } from "./engine.ts";
import { readJson } from "./json.ts";

/** Special tokens are saved either as their text or as an object that holds it. */
const tokenText = (token: unknown): string | undefined =>
  typeof token === "string" ? token : (token as { content?: string } | null)?.content;

/** Qwen3 answers without thinking first. Llama 3 would write today's date into every prompt. */
const TEMPLATE_OPTIONS = { enable_thinking: false, date_string: "26 Jul 2024" };

const MARKER = "⟦reply⟧";

/** A model's own tokenizer and chat template. */
export class ChatTokenizer {
  private constructor(
    private readonly tokenizer: Tokenizer,
    private readonly template: Template | undefined,
    private readonly specialTokens: Record<string, string | undefined>,
    /** Every token that the model declares as an end. The first one closes a reply. */
    readonly endTokens: number[],
  ) {}

  static async load(files: ModelFiles): Promise<ChatTokenizer> {
    const settings = await requireJson(files, "tokenizer_config.json");
    const tokenizer = new Tokenizer(await requireJson(files, "tokenizer.json"), settings);
    const template = (await (await files("chat_template.jinja"))?.text()) ?? settings.chat_template;
    const specialTokens = {
      bos_token: tokenText(settings.bos_token),
      eos_token: tokenText(settings.eos_token),
    };
    const generation = await files("generation_config.json");
    const declared = [
      specialTokens.eos_token && tokenizer.token_to_id(specialTokens.eos_token),
      generation && (await readJson("generation_config.json", generation)).eos_token_id,
      (await requireJson(files, "config.json")).eos_token_id,
    ];
    const endTokens = [...new Set(declared.flat().filter((id) => typeof id === "number"))];
    const chat = typeof template === "string" ? new Template(template) : undefined;
    return new ChatTokenizer(tokenizer, chat, specialTokens, endTokens);
  }

  encodeText(text: string): number[] {
    return this.tokenizer.encode(text, { add_special_tokens: false }).ids;
  }

  encodeChat(messages: Message[]): number[] {
    return this.encodeText(this.render(messages));
  }

  /** What the template puts between two of the assistant's turns, after the first one's end token. */
  encodeFollowUp(content: string): number[] {
    const chat = this.render([
      { role: "user", content: "?" },
      { role: "assistant", content: MARKER },
      { role: "user", content },
    ]);
    const tokens = this.encodeText(chat.slice(chat.indexOf(MARKER) + MARKER.length));
    return tokens.slice(Number(this.endTokens.includes(tokens[0])));
  }

  private render(messages: Message[]): string {
    if (!this.template) throw new Error("The model has no chat template; use an instruct model.");
    if (!this.endTokens.length) throw new Error("The model declares no end token.");
    const variables = {
      messages,
      add_generation_prompt: true,
      ...TEMPLATE_OPTIONS,
      ...this.specialTokens,
    };
    return this.template.render(variables);
  }

  encodeReply(text: string): number[] {
    return [...this.encodeText(text), this.endTokens[0]];
  }

  decode(tokens: number[]): string {
    // Qwen's vocabulary is padded with ids that stand for no token.
    const known = tokens.filter((id) => this.tokenizer.id_to_token(id) !== undefined);
    if (!known.length) return "";
    return this.tokenizer.decode(known, { clean_up_tokenization_spaces: false });
  }
}
