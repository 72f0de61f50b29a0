"""Trains a starter model from scratch and saves it as an ordinary Hugging Face checkpoint.

npx tsx tools/starter/code.ts > examples.jsonl
python tools/starter/train.py code examples.jsonl public/models/code
"""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from torch.nn.functional import embedding, nll_loss, normalize
from transformers import LlamaConfig, LlamaForCausalLM
from vocabulary import build_tokenizer, pieces_of

BATCH_SIZE = {"optimize": 16, "bargain": 32, "code": 32, "tools": 32, "logic": 32}
CODE_WEIGHT = 3
CODE_SHARPNESS = 16
UNDECIDED_WEIGHT = 0.05
COPY_GAIN = 0.7
UNSCORED = -100
MOST_PIECES = 3
# Before the last layer, so that a LoRA on that layer can act on what a mark holds.
MARKED_LAYER = 3


def own_tokens(tokenizer, ids):
    """Labels for the assistant's turns alone."""
    opens = tokenizer.convert_tokens_to_ids("<|assistant|>")
    labels, speaking = [], False
    for token in ids:
        labels.append(token if speaking else UNSCORED)
        speaking = token == opens or (speaking and token != tokenizer.eos_token_id)
    return labels


def build_batches(tokenizer, examples, size, choice_sets, pieces):
    """One pass over the examples, batched by length. A batch is [2 + marks, rows, length]: token
    ids, the ids that are taught, and for each layer the pieces of its marks. Where only a set of
    choices is taught, the label is UNSCORED - 1 minus that set's index."""
    texts = [f"<|user|>{row['prompt']}<|assistant|>{row['completion']}<|end|>" for row in examples]
    encoded = tokenizer(texts)
    rows = []
    for index, (example, ids) in enumerate(zip(examples, encoded.input_ids, strict=True)):
        prompt_end = len(f"<|user|>{example['prompt']}")
        reply_start = prompt_end + len("<|assistant|>")
        start = encoded.char_to_token(index, reply_start)
        labels = own_tokens(tokenizer, ids)
        marks = [[UNSCORED] * len(ids) for _ in range(MARKED_LAYER * MOST_PIECES)]
        for mark in example["marks"]:
            # A negative offset counts from the prompt's end.
            origin = prompt_end if mark["offset"] < 0 else reply_start
            at = encoded.char_to_token(index, origin + mark["offset"])
            first = (mark.get("layer", MARKED_LAYER) - 1) * MOST_PIECES
            for place, piece in enumerate(mark["pieces"], first):
                marks[place][at] = pieces[piece]
            if mark.get("choices"):
                labels[at] = UNSCORED - 1 - choice_sets[tuple(mark["choices"])]
        for stop in example["stops"][:-1]:
            if random.random() < stop["chance"]:
                at = encoded.char_to_token(index, reply_start + stop["offset"]) + 1
                labels[at] = tokenizer.eos_token_id
        if example["stops"]:
            # An example's own end says nothing about where to stop.
            labels[-1] = UNSCORED
            # The context's list of items teaches it not to name one twice.
            labels[:start] = ids[:start]
        rows.append(torch.tensor([ids, labels, *marks]))
    # Noise in the sort key mixes both roles and several levels in each batch.
    rows.sort(key=lambda row: row.shape[1] * random.gauss(1, 0.06) + random.gauss(0, 2))
    batches = []
    for start in range(0, len(rows), size):
        chosen = rows[start : start + size]
        width = -(-max(row.shape[1] for row in chosen) // 8) * 8
        batch = torch.full((len(chosen[0]), len(chosen), width), UNSCORED)
        batch[0] = 0
        for index, row in enumerate(chosen):
            batch[:, index, : row.shape[1]] = row
        batches.append(batch)
    random.shuffle(batches)
    return batches


def next_token_loss(logprobs, labels, choices):
    taught = nll_loss(logprobs[labels >= 0], labels[labels >= 0], reduction="sum")
    # Some choice must come, and none is favoured: the right one is for self-play to find.
    open_rows, allowed = logprobs[labels < 0], choices[UNSCORED - 1 - labels[labels < 0]]
    centred = open_rows - (open_rows * allowed).sum(1, True) / allowed.sum(1, True)
    untaught = -open_rows.masked_fill(~allowed, -torch.inf).logsumexp(1).sum()
    return taught + untaught + UNDECIDED_WEIGHT * (centred * allowed).square().sum()


def code_loss(states, codes, marks):
    """The loss of holding a piece's code where its meaning is due.

    A code is the piece's first, random embedding: it says which piece it is, not what that means.
    Without them the model ignores untaught words, and no gradient of self-play reaches those.
    """
    loss = torch.zeros(())
    for layer, pieces in enumerate(marks.split(MOST_PIECES), 1):
        marked = pieces[0] != UNSCORED
        held, wanted = normalize(states[layer][marked]), pieces[:, marked].T
        present, wanted = wanted != UNSCORED, wanted.clamp(min=0)
        # Telling the codes apart shows it where to look; matching its own keeps other things out.
        apart = (CODE_SHARPNESS * held @ codes.T).log_softmax(1).gather(1, wanted)
        apart = (apart * present).sum(1) / present.sum(1) + present.sum(1).log()
        own = normalize((codes[wanted] * present[..., None]).sum(1))
        loss = loss + (1 - (held * own).sum(1) - apart).sum()
    return CODE_WEIGHT * loss


def train(model, table, mix, batches, choices):
    """`table` is [pieces, width], and `mix` is [tokens, pieces]."""
    codes = normalize(table.detach())
    layers = [*model.model.layers.parameters(), model.model.norm.weight]
    matrices = [weight for weight in layers if weight.ndim == 2]
    others = [table, *(weight for weight in layers if weight.ndim == 1)]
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
        ids, labels, marks = batch[0, :, :-1], batch[1, :, 1:], batch[2:, :, 1:]
        scored, embeddings = labels != UNSCORED, mix @ table
        with torch.autocast("cpu", torch.bfloat16):
            states = model.model(
                inputs_embeds=embedding(ids, embeddings), use_cache=False, output_hidden_states=True
            )
        logprobs = (states.last_hidden_state[scored].float() @ embeddings.T).log_softmax(-1)
        losses = [
            next_token_loss(logprobs, labels[scored], choices),
            code_loss(states.hidden_states, codes, marks),
        ]
        losses = torch.stack(losses) / (scored | (marks != UNSCORED).any(0)).sum()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(matrices + others, 1.0)
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        recent += losses.detach() / 100
        if step % 100 == 0:
            print(f"{step}/{len(batches)} {recent} {time.time() - started:.0f} s", flush=True)
            recent.zero_()
    model.model.embed_tokens.weight.data.copy_(mix @ table)


def build_model(tokenizer):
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
    # Each head starts out copying what it looks at. Otherwise where to look gets little gradient,
    # and the model may never learn to copy the problem's numbers.
    for layer in model.model.layers:
        values, output = layer.self_attn.v_proj.weight, layer.self_attn.o_proj.weight
        torch.nn.init.orthogonal_(values, gain=COPY_GAIN)
        by_head = values.data.unflatten(0, (config.num_key_value_heads, -1))
        output.data = by_head.repeat_interleave(2, 0).flatten(0, 1).T.contiguous()
    return model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domain", choices=BATCH_SIZE)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    domain = arguments.domain
    random.seed(0)
    torch.manual_seed(0)

    examples = [json.loads(line) for line in arguments.examples.read_text().splitlines()]
    marks = [mark for row in examples for mark in row["marks"]]
    choice_sets = sorted({tuple(mark["choices"]) for mark in marks if mark.get("choices")})
    texts = {row[part] for row in examples for part in ("prompt", "completion")}
    tokenizer = build_tokenizer(domain, texts | {text for one in choice_sets for text in one})
    tokens = [tokenizer.decode([index]) for index in range(len(tokenizer))]
    choices = torch.zeros(len(choice_sets), len(tokens), dtype=torch.bool)
    for index, one in enumerate(choice_sets):
        choices[index, [tokens.index(text) for text in one]] = True

    made_of = [pieces_of(domain, text) for text in tokens]
    names = {piece for one in made_of + [mark["pieces"] for mark in marks] for piece in one}
    pieces = {name: index for index, name in enumerate(sorted(names))}
    mix = torch.zeros(len(tokens), len(pieces))
    for index, one in enumerate(made_of):
        mix[index, [pieces[name] for name in one]] = len(one) ** -0.5
    model = build_model(tokenizer)
    # From the usual small start, words that fill the same slot end with almost the same embedding,
    # and a LoRA can then hardly tell "ceiling" from "floor".
    table = torch.nn.Parameter(0.15 * torch.randn(len(pieces), model.config.hidden_size))
    print(f"{model.num_parameters()} parameters, {len(tokenizer)} tokens", flush=True)

    # Short solved problems come first: on those the model finds out where to look.
    size, numbered = BATCH_SIZE[domain], {one: index for index, one in enumerate(choice_sets)}
    opening = [row for row in examples if row.get("opening")]
    rest = [row for row in examples if not row.get("opening")]
    batches = build_batches(tokenizer, opening, size // 2, numbered, pieces)
    batches += build_batches(tokenizer, rest, size, numbered, pieces)
    train(model, table, mix, batches, choices)
    model.to(torch.bfloat16).save_pretrained(arguments.out)
    tokenizer.save_pretrained(arguments.out)
    # transformers 4 knows the tokenizer's class only by this name.
    path = arguments.out / "tokenizer_config.json"
    path.write_text(path.read_text().replace("TokenizersBackend", "PreTrainedTokenizerFast"))


if __name__ == "__main__":
    main()
