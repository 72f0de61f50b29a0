"""Trains a starter model from scratch and saves it as an ordinary Hugging Face checkpoint.

    npx tsx tools/starter/examples.ts > examples.jsonl
    python tools/starter/train.py examples.jsonl public/models/optimize
"""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

SPECIAL_TOKENS = ["<|end|>", "<|user|>", "<|assistant|>"]
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|' + message['role'] + '|>' + message['content'] }}"
    "{% if message['role'] == 'assistant' %}{{ '<|end|>' }}{% endif %}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|assistant|>' }}{% endif %}"
)
BATCH_SIZE = 32
UNSCORED = -100


def build_tokenizer(texts):
    """A token for each word of the training set; any other text falls back to bytes."""
    splitter = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words = {word for text in texts for word, _ in splitter.pre_tokenize_str(text)}
    tokens = SPECIAL_TOKENS + sorted(set(splitter.alphabet()) | words)
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], ignore_merges=True))
    tokenizer.pre_tokenizer = splitter
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        eos_token=SPECIAL_TOKENS[0],
        chat_template=CHAT_TEMPLATE,
        clean_up_tokenization_spaces=False,
    )


def build_batches(tokenizer, examples):
    """One pass over the examples as (ids, labels), batched by length to spare padding."""
    prompts = tokenizer([f"<|user|>{row['prompt']}<|assistant|>" for row in examples]).input_ids
    replies = tokenizer([f"{row['completion']}<|end|>" for row in examples])
    pairs = []
    for index, (prompt, reply) in enumerate(zip(prompts, replies.input_ids, strict=True)):
        labels = list(reply)
        for offset in examples[index]["untaught"]:
            labels[replies.char_to_token(index, offset)] = UNSCORED
        pairs.append((prompt + reply, [UNSCORED] * len(prompt) + labels))
    # Noise in the sort key mixes both roles and several levels in each batch.
    pairs.sort(key=lambda pair: len(pair[0]) + random.gauss(0, 8))
    batches = []
    for start in range(0, len(pairs), BATCH_SIZE):
        rows = pairs[start : start + BATCH_SIZE]
        width = max(len(tokens) for tokens, _ in rows)
        ids = torch.zeros(len(rows), -(-width // 8) * 8, dtype=torch.long)
        labels = torch.full_like(ids, UNSCORED)
        for row, (tokens, taught) in enumerate(rows):
            ids[row, : len(tokens)] = torch.tensor(tokens)
            labels[row, : len(tokens)] = torch.tensor(taught)
        batches.append((ids, labels))
    random.shuffle(batches)
    return batches


def train(model, batches):
    matrices = [weight for weight in model.model.layers.parameters() if weight.ndim == 2]
    others = [weight for weight in model.parameters() if all(weight is not m for m in matrices)]
    optimizers = [
        torch.optim.Muon(matrices, lr=3e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=3e-3, betas=(0.9, 0.95), weight_decay=0.0),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 50, 1, 2 * (1 - step / len(batches)))
        )
        for optimizer in optimizers
    ]
    started, losses = time.time(), []
    for step, (ids, labels) in enumerate(batches, 1):
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(input_ids=ids, labels=labels, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        losses.append(loss.item())
        if step % 100 == 0:
            recent = sum(losses[-100:]) / 100
            print(f"{step}/{len(batches)} loss {recent:.3f} {time.time() - started:.0f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)

    examples = [json.loads(line) for line in arguments.examples.read_text().splitlines()]
    tokenizer = build_tokenizer(row[part] for row in examples for part in ("prompt", "completion"))
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=448,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = LlamaForCausalLM(config)
    print(f"{model.num_parameters()} parameters, {len(tokenizer)} tokens", flush=True)
    train(model, build_batches(tokenizer, examples))
    model.to(torch.bfloat16).save_pretrained(arguments.out)
    tokenizer.save_pretrained(arguments.out)


if __name__ == "__main__":
    main()
