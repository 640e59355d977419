"""Joins the parts of a split GGUF model into one file, which can then be named, bundled and removed like any other."""

from collections.abc import Sequence
from pathlib import Path

import gguf

from jstc_tui.domain.errors import JstcError
from jstc_tui.llm.convert import write_out


def join(parts: Sequence[Path], output: Path) -> None:
    try:
        readers = [gguf.GGUFReader(part) for part in parts]
    except (ValueError, KeyError) as error:  # llama.cpp may know quantisations that the gguf package does not.
        advice = "Join them with `llama-gguf-split --merge`, or give the first part as --model."
        raise JstcError(f"jstc cannot join the parts of {parts[0]} ({error}). {advice}") from error
    fields = dict(readers[0].fields)
    writer = gguf.GGUFWriter(output, fields.pop(gguf.Keys.General.ARCHITECTURE).contents())
    writer.data_alignment = int(readers[0].alignment)
    for name, field in fields.items():
        if not name.startswith(("GGUF.", "split.")):
            kind, *items = field.types
            writer.add_key_value(name, field.contents(), kind, *items[-1:])
    for tensor in (tensor for reader in readers for tensor in reader.tensors):
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
    write_out(writer)
