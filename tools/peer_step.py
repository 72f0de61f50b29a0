"""Times the model's work in a STRETCH step in PyTorch with PEFT. bench/step.ts runs it."""

import json
import sys
import time

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, LlamaConfig

SMOLLM2 = LlamaConfig(
    vocab_size=49152,
    hidden_size=576,
    intermediate_size=1536,
    num_hidden_layers=30,
    num_attention_heads=9,
    num_key_value_heads=3,
    tie_word_embeddings=True,
    eos_token_id=None,
    pad_token_id=0,
)


def run_phase(model, optimizer, phase):
    new_tokens = phase["newTokens"]
    size = (phase["prompts"], phase["promptTokens"])
    prompts = torch.randint(1, SMOLLM2.vocab_size, size, device=model.device)
    rows = model.generate(
        input_ids=prompts,
        attention_mask=torch.ones_like(prompts),
        do_sample=True,
        top_k=0,
        num_return_sequences=phase["count"],
        max_new_tokens=new_tokens,
    )
    if phase["train"]:
        logits = model(input_ids=rows[:, :-1], logits_to_keep=new_tokens, use_cache=False).logits
        targets = rows[:, -new_tokens:].flatten()
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets).backward()
        torch.nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
        optimizer.step()
        optimizer.zero_grad()


def time_steps(step, repeats, device):
    base = AutoModelForCausalLM.from_config(SMOLLM2, dtype=torch.bfloat16).to(device)
    lora = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")
    model = get_peft_model(base, lora, autocast_adapter_dtype=False).eval()
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=1e-5, fused=True)
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        for phase in step:
            run_phase(model, optimizer, phase)
        trained[0].sum().item()  # waits for the device
        times.append(1000 * (time.perf_counter() - started))
    return times


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no CUDA device.")
    milliseconds = time_steps(**json.loads(sys.argv[1]), device="cuda")
    print(json.dumps({"device": torch.cuda.get_device_name(), "ms": milliseconds}))
