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
from torch.nn.functional import cross_entropy, nll_loss, normalize
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

SPECIAL_TOKENS = ["<|end|>", "<|user|>", "<|assistant|>"]
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|' + message['role'] + '|>' + message['content'] }}"
    "{% if message['role'] == 'assistant' %}{{ '<|end|>' }}{% endif %}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|assistant|>' }}{% endif %}"
)
BATCH_SIZE = 16
CODE_WEIGHT = 3
CODE_SHARPNESS = 16
UNDECIDED_WEIGHT = 0.05
COPY_GAIN = 0.7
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


def build_batches(tokenizer, examples, size, choice_sets):
    """One pass over the examples, batched by length. A batch is [3, rows, length]: token ids, the
    ids that are taught, and at each mark the id of the word that decides it. Where only a set of
    choices is taught, the label is -1 minus that set's index."""
    prompts = tokenizer([f"<|user|>{row['prompt']}<|assistant|>" for row in examples]).input_ids
    replies = tokenizer([f"{row['completion']}<|end|>" for row in examples])
    vocabulary = tokenizer.get_vocab()
    rows = []
    for index, (prompt, reply) in enumerate(zip(prompts, replies.input_ids, strict=True)):
        ids = prompt + reply
        labels, words = [UNSCORED] * len(prompt) + reply, [UNSCORED] * len(ids)
        for mark in examples[index]["marks"]:
            at = len(prompt) + replies.char_to_token(index, mark["offset"])
            words[at] = vocabulary["Ġ" + mark["words"].split()[-1]]
            if mark["choices"]:
                labels[at] = -1 - choice_sets.index(mark["choices"])
        stops = examples[index]["stops"]
        for stop in stops[:-1]:
            if random.random() < stop["chance"]:
                at = len(prompt) + replies.char_to_token(index, stop["offset"]) + 1
                labels[at] = tokenizer.eos_token_id
        if stops:
            # An example's own end says nothing about where to stop.
            labels[-1] = UNSCORED
            # The context's list of items teaches it not to name one twice.
            labels[: len(prompt)] = prompt
        rows.append(torch.tensor([ids, labels, words]))
    # Noise in the sort key mixes both roles and several levels in each batch.
    rows.sort(key=lambda row: row.shape[1] + random.gauss(0, 8))
    batches = []
    for start in range(0, len(rows), size):
        chosen = rows[start : start + size]
        width = -(-max(row.shape[1] for row in chosen) // 8) * 8
        batch = torch.full((3, len(chosen), width), UNSCORED)
        batch[0] = 0
        for index, row in enumerate(chosen):
            batch[:, index, : row.shape[1]] = row
        batches.append(batch)
    random.shuffle(batches)
    return batches


def losses_of(model, codes, batch, choices):
    """The next-token loss, and that of holding a word's code where its meaning is due.

    A code is the word's first, random embedding: it says which word it is, not what that means.
    Without them the model ignores untaught words, and no gradient of self-play reaches those.
    """
    ids, labels, words = batch[0, :, :-1], batch[1, :, 1:], batch[2, :, 1:]
    scored, marked = labels != UNSCORED, words != UNSCORED
    with torch.autocast("cpu", torch.bfloat16):
        states = model.model(input_ids=ids, use_cache=False, output_hidden_states=True)
        logprobs = model.lm_head(states.last_hidden_state[scored]).float().log_softmax(-1)
    labels = labels[scored]
    taught = nll_loss(logprobs[labels >= 0], labels[labels >= 0], reduction="sum")
    # Some choice must come, and none is favoured: the right one is for self-play to find.
    open_rows, allowed = logprobs[labels < 0], choices[-1 - labels[labels < 0]]
    centred = open_rows - (open_rows * allowed).sum(1, True) / allowed.sum(1, True)
    untaught = -open_rows.masked_fill(~allowed, -torch.inf).logsumexp(1).sum()
    untaught += UNDECIDED_WEIGHT * (centred * allowed).square().sum()
    # Before the last layer, so that a LoRA on that layer can act on it.
    likeness = normalize(states.hidden_states[-2][marked]) @ codes.T
    # Telling the codes apart shows it where to look; matching its own keeps other things out.
    apart = cross_entropy(CODE_SHARPNESS * likeness, words[marked], reduction="sum")
    unlike = (1 - likeness.gather(1, words[marked][:, None])).sum()
    return torch.stack([taught + untaught, CODE_WEIGHT * (apart + unlike)]) / scored.sum()


def train(model, batches, choices):
    codes = normalize(model.model.embed_tokens.weight.detach())
    weights = list(model.parameters())
    matrices = [weight for weight in model.model.layers.parameters() if weight.ndim == 2]
    others = [weight for weight in weights if all(weight is not matrix for matrix in matrices)]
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
    started, recent = time.time(), torch.zeros(2)
    for step, batch in enumerate(batches, 1):
        losses = losses_of(model, codes, batch, choices)
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        recent += losses.detach() / 100
        if step % 100 == 0:
            print(f"{step}/{len(batches)} {recent} {time.time() - started:.0f} s", flush=True)
            recent.zero_()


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
        # At this size on a CPU, it trains a third faster than the fused kernel.
        attn_implementation="eager",
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    model = LlamaForCausalLM(config)
    # From the usual small start, words that fill the same slot end with almost the same embedding,
    # and a LoRA can then hardly tell "ceiling" from "floor".
    torch.nn.init.normal_(model.model.embed_tokens.weight, std=0.15)
    # Each head starts out copying what it looks at. Otherwise where to look gets little gradient,
    # and the model may never learn to copy the problem's numbers.
    for layer in model.model.layers:
        values, output = layer.self_attn.v_proj.weight, layer.self_attn.o_proj.weight
        torch.nn.init.orthogonal_(values, gain=COPY_GAIN)
        by_head = values.data.unflatten(0, (config.num_key_value_heads, -1))
        output.data = by_head.repeat_interleave(2, 0).flatten(0, 1).T.contiguous()
    print(f"{model.num_parameters()} parameters, {len(tokenizer)} tokens", flush=True)
    choice_sets = sorted({mark["choices"] for row in examples for mark in row["marks"]} - {""})
    choices = torch.zeros(len(choice_sets), len(tokenizer), dtype=torch.bool)
    for index, ids in enumerate(tokenizer(choice_sets).input_ids):
        choices[index, ids] = True
    # Short solved problems come first: on those the model finds out where to look.
    opening = [row for row in examples if "opening" in row]
    rest = [row for row in examples if "opening" not in row]
    batches = build_batches(tokenizer, opening, BATCH_SIZE // 2, choice_sets)
    batches += build_batches(tokenizer, rest, BATCH_SIZE, choice_sets)
    train(model, batches, choices)
    model.to(torch.bfloat16).save_pretrained(arguments.out)
    tokenizer.save_pretrained(arguments.out)
    # transformers 4 knows the tokenizer's class only by this name.
    path = arguments.out / "tokenizer_config.json"
    path.write_text(path.read_text().replace("TokenizersBackend", "PreTrainedTokenizerFast"))


if __name__ == "__main__":
    main()
