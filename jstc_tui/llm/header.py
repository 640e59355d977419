"""Checks a GGUF file before llama.cpp sees it. The gguf package's reader takes seconds over a vocabulary."""

import hashlib
import math
import mmap
import struct
from dataclasses import dataclass, replace
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.text import first_few

_STRING, _ARRAY = 8, 9
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_DEFAULT_ALIGNMENT = 32
_FLOAT_TENSOR = 0
_POOLINGS = (1, 2, 3)  # The mean, the first token and the last.
_FIX = "Fetch it again with `jstc models pull` or `jstc models add`, or run with `--model none`."


class BadModelFile(JstcError):
    pass


@dataclass(frozen=True)
class Header:
    architecture: str
    context_length: int | None
    generates: bool  # False for an encoder, which can only embed.
    embeds: bool  # It says how to pool a text's tokens into one vector.
    is_adapter: bool
    shapes: dict[str, tuple[int, ...]]  # Of each tensor.
    fingerprint: str  # Of the content, so that it survives a copy or a rename.
    parts: tuple[Path, ...]  # The one file, or all those of a split model.


def read_header(path: Path, fix: str = _FIX) -> Header:
    """Of a whole model. llama.cpp is given the first part of a split one, and finds the others by their names."""
    first, number, count = _read_part(path, fix)
    if count <= 1:
        return first
    stem = path.name.removesuffix(f"-{number + 1:05}-of-{count:05}.gguf")
    if stem == path.name:
        names = f"NAME-00001-of-{count:05}.gguf and so on"
        raise BadModelFile(f"{path} is one of {count} parts of a model. Keep them all in one folder, as {names}.")
    parts = tuple(path.with_name(f"{stem}-{part:05}-of-{count:05}.gguf") for part in range(1, count + 1))
    if number:
        raise BadModelFile(f"{path} is part {number + 1} of a model. Give the first, {parts[0].name}.")
    if missing := [part.name for part in parts if not part.exists()]:
        raise BadModelFile(f"The model {path} has {count} parts. Put {first_few(missing)} beside it.")
    headers = [first, *(_read_part(part, fix)[0] for part in parts[1:])]
    shapes = {name: shape for header in headers for name, shape in header.shapes.items()}
    digest = hashlib.sha256("".join(header.fingerprint for header in headers).encode())
    return replace(first, shapes=shapes, fingerprint=digest.hexdigest()[:16], parts=parts)


def _read_part(path: Path, fix: str) -> tuple[Header, int, int]:
    """Also which part it is, from 0, and of how many."""
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise BadModelFile(f"{path} is not a GGUF model file. {fix}")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _Parser(data).parse(path)
    except OSError as error:
        raise BadModelFile(f"Cannot read the model file {path}: {error.strerror}.") from error
    except (struct.error, KeyError, ValueError, ArithmeticError, RecursionError) as error:
        raise BadModelFile(f"The model file {path} is truncated or damaged. {fix}") from error


def read_writer_header(path: Path) -> Header:
    header = read_header(path)
    if header.is_adapter:
        raise BadModelFile(f"{path} is a LoRA adapter, not a model. Pass it as --lora, with its base model.")
    if not header.generates:
        raise BadModelFile(f"{path} is an embedding model, which cannot write text. Pass it as --embedder.")
    return header


def is_whole(path: Path) -> bool:
    try:
        read_header(path)
    except BadModelFile:
        return False
    return True


@cache
def _block_sizes() -> dict[int, tuple[int, int]]:
    """From gguf's constants alone: the whole package brings in NumPy, and this runs before the first paint."""
    package = find_spec("gguf")
    spec = package and PathFinder.find_spec("gguf.constants", package.submodule_search_locations)
    assert spec and spec.loader
    constants = module_from_spec(spec)
    spec.loader.exec_module(constants)
    return {int(kind): sizes for kind, sizes in constants.GGML_QUANT_SIZES.items()}


def _end(offset: int, kind: int, numbers: int) -> int:
    """The last tensor is most often of plain floats. llama.cpp may know quantisations that gguf does not."""
    block, size = (1, 4) if kind == _FLOAT_TENSOR else _block_sizes().get(kind, (1, 0))
    return offset + numbers // block * size


class _Parser:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._at = len(b"GGUF")
        self._shapes: dict[str, tuple[int, ...]] = {}

    def parse(self, path: Path) -> tuple[Header, int, int]:
        _version, tensors, fields = self._number("I"), self._number("Q"), self._number("Q")
        metadata = {self._string(): self._value(self._number("I")) for _ in range(fields)}
        number, count = (int(metadata.get(f"split.{key}") or 0) for key in ("no", "count"))
        placed = [self._tensor() for _ in range(tensors)]
        alignment = int(metadata.get("general.alignment") or _DEFAULT_ALIGNMENT)
        start = math.ceil(self._at / alignment) * alignment
        if (placed or count <= 1) and start + _end(*max(placed)) > len(self._data):  # A first part may hold none.
            raise ValueError("the weights run past the end of the file")
        architecture = "" if number else metadata["general.architecture"]
        header = Header(
            architecture=str(architecture),
            context_length=int(metadata.get(f"{architecture}.context_length") or 0) or None,
            generates=bool(metadata.get(f"{architecture}.attention.causal", True)),
            embeds=metadata.get(f"{architecture}.pooling_type") in _POOLINGS,
            is_adapter=metadata.get("adapter.type") == "lora",
            shapes=self._shapes,
            fingerprint=self._fingerprint(start),
            parts=(path,),
        )
        return header, number, count

    def _fingerprint(self, start: int) -> str:
        """The header and samples of the weights: hashing gigabytes would delay every start."""
        digest = hashlib.sha256(self._data[:start])
        for at in range(start, len(self._data), len(self._data) // 64 + 1):
            digest.update(self._data[at : at + 4096])
        return digest.hexdigest()[:16]

    def _tensor(self) -> tuple[int, int, int]:
        """Its offset, its kind and how many numbers it holds."""
        name = self._string()
        shape = self._shapes[name] = tuple(self._number("Q") for _ in range(self._number("I")))
        kind, offset = self._number("I"), self._number("Q")
        return offset, kind, math.prod(shape)

    def _value(self, kind: int) -> Any:
        """Arrays are skipped."""
        if kind == _STRING:
            return self._string()
        if kind != _ARRAY:
            return self._number(_NUMBERS[kind])
        item, count = self._number("I"), self._number("Q")
        if item in _NUMBERS:
            self._at += count * struct.calcsize(_NUMBERS[item])
        elif item == _STRING:
            self._skip_strings(count)
        else:
            for _ in range(count):
                self._value(item)
        return None

    def _skip_strings(self, count: int) -> None:
        """A vocabulary has 100,000 or more, and this runs before the first paint."""
        length_at, data, at = struct.Struct("<Q").unpack_from, self._data, self._at
        for _ in range(count):
            at += 8 + length_at(data, at)[0]
        self._at = at

    def _string(self) -> str:
        length, start = self._number("Q"), self._at
        self._at += length
        return self._data[start : min(self._at, start + 256)].decode(errors="replace")  # Only short ones matter.

    def _number(self, code: str) -> Any:
        (value,) = struct.unpack_from(f"<{code}", self._data, self._at)
        self._at += struct.calcsize(code)
        return value
