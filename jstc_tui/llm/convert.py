"""Converts a publisher's safetensors folder to GGUF without PyTorch: SmolLM-style Llama models, and BERT embedders."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from jstc_tui.domain.errors import JstcError

Json = dict[str, Any]
Tensor = NDArray[Any]

_DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
_Q8_BLOCK = 32


def convert(folder: Path, output: Path) -> None:
    for needed in ("config.json", "tokenizer.json", "*.safetensors"):
        if not any(folder.glob(needed)):
            raise JstcError(f"{folder} is not a safetensors model folder: it has no {needed}.")
    try:
        _convert(folder, output)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise JstcError(f"The model in {folder} is truncated or damaged ({error!r}). Fetch it again.") from error


def _convert(folder: Path, output: Path) -> None:
    config, tokenizer = (json.loads((folder / name).read_bytes()) for name in ("config.json", "tokenizer.json"))
    kind = config.get("model_type")
    if kind not in ("llama", "bert") or config.get("rope_scaling"):
        raise _unsupported(f"this {kind} architecture")
    writer = gguf.GGUFWriter(output, kind)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    (_describe_llama if kind == "llama" else _describe_bert)(writer, config, tokenizer)
    special = gguf.SpecialVocab(folder, load_merges=kind == "llama")
    special.special_token_ids.pop("cls", None)  # GGUF knows it as "bos", and the writer warns about this name.
    special.add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], config["num_hidden_layers"])
    tensors = {name: tensor for file in sorted(folder.glob("*.safetensors")) for name, tensor in _read(file).items()}
    for source, stored in tqdm(tensors.items(), desc="Converting", unit="tensor", disable=None, leave=False):
        if source.startswith("pooler.") or source.endswith("inv_freq"):  # llama.cpp has no use for these.
            continue
        name = names.get_name(source, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise _unsupported(f"the tensor {source}")
        tensor = _widen(stored)
        if kind == "llama" and (".attn_q." in name or ".attn_k." in name):
            tensor = _interleave_halves(tensor, config["hidden_size"] // config["num_attention_heads"])
        _add_tensor(writer, name, tensor)
    write_out(writer)


def write_out(writer: gguf.GGUFWriter) -> None:
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _describe_llama(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(step.get("type") for step in splitter.get("pretokenizers", [splitter]))
    if steps not in _PRE_TOKENIZERS:
        raise _unsupported("this tokenizer")
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_theta", 10000))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[steps])
    tokens, types = _vocabulary(config, tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(types)


def _describe_bert(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    tokens, types = _vocabulary(config, tokenizer)
    # WordPiece marks the pieces that continue a word. llama.cpp marks those that start one.
    writer.add_token_list(
        [
            token if kind != gguf.TokenType.NORMAL else token[2:] if token.startswith("##") else f"\u2581{token}"
            for token, kind in zip(tokens, types, strict=True)
        ]
    )
    writer.add_token_types(types)


def _vocabulary(config: Json, tokenizer: Json) -> tuple[list[str], list[gguf.TokenType]]:
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for token, number in tokenizer["model"]["vocab"].items():
        tokens[number], types[number] = token, gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", []):
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    return tokens, types


def _read(file: Path) -> dict[str, Tensor]:
    """The weights in a safetensors file, mapped and not yet read."""
    data = np.memmap(file, dtype=np.uint8, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__" or name.endswith("position_ids"):
            continue
        if entry["dtype"] not in _DTYPES:
            raise _unsupported(f"{entry['dtype']} weights")
        first, last = entry["data_offsets"]
        tensors[name] = data[start + first : start + last].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
    return tensors


def _widen(tensor: Tensor) -> Tensor:
    if tensor.dtype == np.uint16:  # bfloat16, which NumPy lacks, is the upper half of a float32.
        return (np.array(tensor, np.uint32) << 16).view(np.float32)
    return np.array(tensor, np.float32)


def _interleave_halves(tensor: Tensor, head_size: int) -> Tensor:
    """Rotary embedding pairs row i of a head with row i + half in Transformers, but with row i + 1 in llama.cpp."""
    return tensor.reshape(-1, 2, head_size // 2, *tensor.shape[1:]).swapaxes(1, 2).reshape(tensor.shape)


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: Tensor) -> None:
    if tensor.ndim == 1 or tensor.shape[-1] % _Q8_BLOCK or name.startswith(("position_embd", "token_types")):
        writer.add_tensor(name, tensor)
    else:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)


def _unsupported(what: str) -> JstcError:
    return JstcError(f"jstc cannot convert {what}. Use llama.cpp's convert_hf_to_gguf.py, then add the GGUF file.")
