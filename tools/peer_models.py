"""Converts SmolLM2-135M-Instruct to the 4-bit files that the benchmark's peers load.

    python tools/peer_models.py

ONNX comes from ONNX Runtime's own model builder for WebGPU, with fused attention, in f32 and f16.
GGUF is Q4_0, llama.cpp's fastest 4-bit format. All use groups of 32, as the engine does.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import onnx
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"]
OUT = Path(__file__).parent.parent / ".cache" / "bench" / "smollm2"


def write_onnx(name, *options):
    with tempfile.TemporaryDirectory() as built:
        command = [sys.executable, "-m", "onnxruntime_genai.models.builder"]
        places = ["-i", OUT, "-o", built, "-c", built]
        settings = ["-p", "int4", "-e", "webgpu", "--extra_options", "hf_token=false"]
        # Only the last position's logits are needed, which spares the peer the rest.
        subprocess.run([*command, *places, *settings, "prune_lm_head=true", *options], check=True)
        (OUT / "onnx").mkdir(exist_ok=True)
        model = onnx.load(Path(built) / "model.onnx")
        # transformers.js takes an empty cache's head size from the graph, so it must be a number.
        config = json.loads((OUT / "config.json").read_text())
        for value in [*model.graph.input, *model.graph.output]:
            for dimension in value.type.tensor_type.shape.dim:
                if dimension.dim_param == "kv_cache_dim":
                    dimension.dim_value = config["hidden_size"] // config["num_attention_heads"]
        onnx.save(model, OUT / "onnx" / f"{name}.onnx")


def write_gguf():
    config = json.loads((OUT / "config.json").read_text())
    tokenizer = json.loads((OUT / "tokenizer.json").read_text())
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(OUT / "model.gguf", "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = [gguf.TokenType.NORMAL, gguf.TokenType.CONTROL]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds[index in special] for index in range(len(vocabulary))])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(OUT / "model.safetensors").items():
        weights = tensor.float().numpy()
        # llama.cpp rotates neighbouring pairs of a head, where transformers rotates its halves.
        count = {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2])
        if count:
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q4_0" if weights.ndim == 2 else "F32"]
        target = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    OUT.mkdir(parents=True, exist_ok=True)
    for file in [*FILES, "model.safetensors"]:
        shutil.copyfile(hf_hub_download(MODEL, file), OUT / file)
    write_gguf()
    write_onnx("model_q4", "use_webgpu_fp32=true")
    write_onnx("model_q4f16")
