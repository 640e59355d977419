"""The models that jstc can fetch by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    name: str
    repository: str
    files: tuple[str, ...]  # One GGUF file, or the publisher's safetensors to convert.
    megabytes: int
    description: str
    licence: str = "Apache-2.0"  # For a bundle's manifest.


_SAFETENSORS = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

DEFAULT = Entry(
    "qwen2.5-coder-1.5b",
    "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
    ("qwen2.5-coder-1.5b-instruct-q4_k_m.gguf",),
    1120,
    "the default",
)
LARGER = Entry(
    "qwen2.5-coder-7b",
    "Qwen/Qwen2.5-Coder-7B-Instruct-GGUF",
    ("qwen2.5-coder-7b-instruct-q4_k_m.gguf",),
    4680,
    "the larger choice",
)
FALLBACK = Entry("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", _SAFETENSORS, 3420, "the fallback")
SMALLEST = Entry("smollm2-360m", "HuggingFaceTB/SmolLM2-360M-Instruct", _SAFETENSORS, 730, "for a small machine")
EMBEDDER = Entry("all-minilm-l6-v2", "sentence-transformers/all-MiniLM-L6-v2", _SAFETENSORS, 90, "the embedder")

# In order of preference, for a user who has not chosen.
MODELS = {entry.name: entry for entry in (DEFAULT, LARGER, FALLBACK, SMALLEST)}
