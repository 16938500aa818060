"""Turn a SmolLM checkpoint (safetensors) into a Q4_0 GGUF file, without torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

# The hub's `model_type`, to llama.cpp's architecture and pre-tokenizer.
_FAMILIES = {
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
_ROWS_AT_ONCE = 1024


def convert(source: Path, target: Path, on_tensor: Callable[[int], object]) -> None:
    """Write the checkpoint in the folder `source` to `target`, reporting each tensor's bytes."""
    config = json.loads((source / "config.json").read_bytes())
    architecture, pre_tokenizer = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, config, json.loads((source / "tokenizer.json").read_bytes()))
    writer.add_tokenizer_pre(pre_tokenizer)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, framework="numpy") as tensors:
            for key in tensors.keys():  # noqa: SIM118  (not a dict)
                weights = tensors.get_tensor(key)
                name = names.get_name(key, try_suffixes=(".weight",))
                _add_tensor(writer, str(name), weights, config)
                on_tensor(weights.nbytes)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    tokens = {
        number: (text, gguf.TokenType.NORMAL)
        for text, number in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    texts, kinds = zip(*(tokens[number] for number in range(config["vocab_size"])), strict=True)
    merges = tokenizer["model"]["merges"]

    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(list(texts))
    writer.add_token_types(list(kinds))
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)


def _add_tensor(
    writer: gguf.GGUFWriter, name: str, weights: NDArray[Any], config: dict[str, Any]
) -> None:
    if weights.ndim == 1:
        writer.add_tensor(name, weights.astype(np.float32))
        return
    if name.endswith("attn_q.weight"):
        weights = _interleave(weights, config["num_attention_heads"])
    elif name.endswith("attn_k.weight"):
        weights = _interleave(weights, config["num_key_value_heads"])
    kinds = gguf.GGMLQuantizationType
    kind = kinds.Q8_0 if name == "token_embd.weight" else kinds.Q4_0
    blocks = [
        gguf.quantize(weights[row : row + _ROWS_AT_ONCE].astype(np.float32), kind)
        for row in range(0, len(weights), _ROWS_AT_ONCE)
    ]
    writer.add_tensor(name, np.concatenate(blocks), raw_dtype=kind)


def _interleave(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Reorder each head's rows: the hub rotates halves, llama.cpp rotates neighbours."""
    halves = weights.reshape(heads, 2, len(weights) // heads // 2, -1)
    return halves.swapaxes(1, 2).reshape(weights.shape)
