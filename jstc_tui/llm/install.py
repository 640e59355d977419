"""Installs models: from the hub, from a GGUF file, or from a safetensors folder."""

import re
import shutil
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

import psutil
from filelock import FileLock
from huggingface_hub import constants, hf_hub_download
from tqdm import tqdm

from jstc_tui.domain.addresses import shown
from jstc_tui.domain.errors import JstcError
from jstc_tui.llm.catalogue import DEFAULT, EMBEDDER, FALLBACK, MODELS, SMALLEST, Entry
from jstc_tui.llm.convert import convert
from jstc_tui.llm.folder import ModelFolder, staged
from jstc_tui.llm.header import is_whole, read_header, read_writer_header
from jstc_tui.llm.joining import join

Announce = Callable[[str], None]


class DownloadError(JstcError):
    pass


def pull(folder: ModelFolder, name: str, offline: bool, announce: Announce) -> bool:
    """Installs a model of the catalogue, or the embedder. False if it was already there, and whole."""
    entry = EMBEDDER if name == EMBEDDER.name else MODELS.get(name)
    if entry is None:
        known = ", ".join([*MODELS, EMBEDDER.name])
        raise JstcError(f"{shown(name)!r} is not in the catalogue ({known}). For your own, use `jstc models add`.")
    destination = folder.embedder if entry is EMBEDDER else folder.path(name)
    if is_whole(destination):
        return False
    if offline:
        raise DownloadError(f"{name} is not installed, and --offline forbids downloads.")
    downloads = folder.root / ".downloads" / name  # Kept after an interruption, so that the download resumes.
    with FileLock(downloads.parent / f"{name}.lock"):
        if is_whole(destination):  # Another process installed it while we waited.
            return False
        announce(f"Downloading {name} (about {entry.megabytes} MB) from the Hugging Face repository {entry.repository}")
        files = _download(entry, downloads)
        try:
            with staged(destination) as file:
                if files[0].suffix == ".gguf":
                    files[0].replace(file)
                else:
                    announce(f"Converting {name} to GGUF")
                    convert(downloads, file)
        except JstcError:
            shutil.rmtree(downloads)  # Damaged, so not worth resuming.
            raise
        shutil.rmtree(downloads)
    return True


def pull_default(folder: ModelFolder, offline: bool, announce: Announce) -> None:
    """Puts the default model in use, or else the best that fits the machine. Respects an earlier choice."""
    if chosen := folder.chosen():
        if chosen in MODELS:
            pull(folder, chosen, offline, announce)
        read_header(folder.path(chosen))
        return
    if offline and folder.names():
        return
    entries = [DEFAULT, *([FALLBACK] if _fits(FALLBACK, folder) else []), SMALLEST]
    for entry, following in zip_longest(entries, entries[1:]):
        try:
            pull(folder, entry.name, offline, announce)
            folder.use(entry.name)
            return
        except DownloadError as error:
            if offline or following is None:
                raise
            announce(f"{error} Falling back to {following.name}; try `jstc models pull {entry.name}` later.")


def _fits(entry: Entry, folder: ModelFolder) -> bool:
    """It is converted in memory, and its download stays on disk until that is done."""
    disk = shutil.disk_usage(next(path for path in (folder.root, *folder.root.parents) if path.exists()))
    has_room = is_whole(folder.path(entry.name)) or disk.free >= 2e6 * entry.megabytes
    return has_room and psutil.virtual_memory().total >= 2e6 * entry.megabytes


def add(folder: ModelFolder, source: Path, name: str | None, announce: Announce) -> str:
    """Copies a GGUF file, joins a split one, or converts a safetensors folder. Returns the model's name."""
    if not source.exists():
        raise JstcError(f"{source} does not exist.")
    if name is None:
        stem = source.resolve().name if source.is_dir() else re.sub(r"-\d{5}-of-\d{5}$", "", source.stem)
        name = re.sub(r"[^\w.-]+", "-", stem).strip("-.").lower()
    if not re.fullmatch(r"\w[\w.-]*", name) or name == "none":
        raise JstcError(f"{name!r} cannot name a model. Pass --name with letters, digits, dots and dashes.")
    if name in folder.names():
        raise JstcError(f"A model named {name} is installed. Pass another --name, or run `jstc models rm {name}`.")
    with staged(folder.path(name)) as file:
        if source.is_dir():
            announce(f"Converting {source} to GGUF")
            convert(source, file)
        elif len(parts := read_writer_header(source).parts) > 1:
            announce(f"Joining the {len(parts)} parts of {source}")
            join(parts, file)
        else:
            _copy(source, file)
        if not read_header(file).generates:
            raise JstcError(f"{source} is an embedding model, which cannot write text.")
    return name


def _download(entry: Entry, folder: Path) -> list[Path]:
    constants.HF_HUB_DISABLE_TELEMETRY = True  # Also for hf_xet. The variable is read only once, on import.
    try:
        return [Path(hf_hub_download(entry.repository, file, local_dir=folder)) for file in entry.files]
    except Exception as error:  # The hub's client lets the errors of its several transports through.
        cause = error.__cause__ or error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        reason = f"the hub refused it (HTTP {status})" if status else str(cause).partition("\n")[0].rstrip(".")
        raise DownloadError(f"Could not download {entry.name}: {reason or type(cause).__name__}.") from error


def _copy(source: Path, destination: Path) -> None:
    size = source.stat().st_size
    with (
        source.open("rb") as reader,
        destination.open("wb") as writer,
        tqdm(total=size, desc="Copying", unit="B", unit_scale=True, disable=None, leave=False) as progress,
    ):
        while chunk := reader.read(2**24):
            progress.update(writer.write(chunk))
