"""The model and the embedder. Each is asked something, because a whole file may still not load."""

from contextlib import closing

from jstc_tui.doctor.finding import Finding
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.model import Request
from jstc_tui.domain.settings import Settings
from jstc_tui.home import Home
from jstc_tui.llm.folder import ModelFolder
from jstc_tui.llm.hashed import HashedEmbedder
from jstc_tui.llm.header import read_header
from jstc_tui.wiring.models import check_models, open_embedder, open_model

_NO_MODEL = "none, so tests come from documented examples and search"
_NO_EMBEDDER = "none, so retrieval matches identifiers, not meanings"
# With its reply started, like a run's requests: a model that reasons first is then already past that.
_QUESTION = Request("Be brief.", "Count to three.", "One, two,", max_tokens=4)


def writer(settings: Settings, home: Home) -> Finding:
    if settings.model == "none":
        return Finding("model", "ok", _NO_MODEL)
    try:
        model = open_model(settings.model, settings, home, None)
        if model is None:
            return Finding("model", "warning", _NO_MODEL, "Run `jstc setup`, or `jstc models add FILE`.")
        with closing(model):
            model.complete(_QUESTION)
            return Finding("model", "ok", f"{model.name} answers")
    except JstcError as error:
        return Finding.from_error("model", error, "Choose another with --model, or pass `--model none`.")


def embedder(settings: Settings, home: Home) -> Finding:
    if settings.embedder == "none":
        return Finding("embedder", "ok", _NO_EMBEDDER)
    fix = "Check the --embedder that you chose." if settings.embedder else "Run `jstc setup`."
    try:
        check_models(settings, home)
        with closing(open_embedder(settings, home)) as opened:
            [vector] = opened.embed(["Hello"])
            if opened.identity == HashedEmbedder().identity:
                return Finding("embedder", "warning", _NO_EMBEDDER, fix)
            return Finding("embedder", "ok", f"answers with {len(vector)} dimensions")
    except JstcError as error:
        return Finding.from_error("embedder", error, fix)


def size(settings: Settings, home: Home) -> int:
    """In bytes, of the model that a run would load on this machine."""
    folder = ModelFolder(home.models)
    try:
        parts = read_header(folder.locate(settings.model or folder.in_use() or "none")).parts
    except JstcError:  # none, a server, or one that is reported as missing or damaged
        return 0
    return sum(part.stat().st_size for part in parts)
