"""What the user chose for one run."""

from __future__ import annotations

from jstc_tui.domain.records import record

PARTS = ("library", "structural", "semantic", "search", "values")  # what `without` may name
LONGEST_RUN = 600.0  # seconds, when no budget is given


@record
class Settings:
    """From flags, the environment and settings files. A journal records them, but never supplies them."""

    model: str | None = None  # a name, a file, a URL or "none"; None is the model in use
    judges: tuple[str, ...] = ()  # further models that vote on suspects
    embedder: str | None = None  # a name, a file, a URL or "none"; None is the installed one
    lora: str | None = None  # a GGUF adapter for the model that writes
    model_timeout: float | None = None  # seconds of silence after which a server is given up; None is the default
    out: str | None = None  # the folder for tests; None follows the project
    runner: str | None = None
    python: str | None = None  # the interpreter; None is the project's .venv, else the active one
    env: tuple[str, ...] = ()  # "NAME=VALUE", for variables that modules read as they load
    seed: int = 0
    budget: float | None = None  # seconds
    steps: int | None = None
    only: tuple[str, ...] = ()  # patterns for function names and files
    changed: str | None = None  # a git revision: work only on functions that differ from it
    measures_all: bool = False  # even with those two, the whole project is indexed and all its tests run
    shard: str | None = None  # "I/N": work only on that share of the files
    jobs: int = 1
    without: tuple[str, ...] = ()
    use_cases: str | None = None  # a text file of scenarios
    templates: str | None = None  # tests to take as models of style
    prompt_tokens: int | None = None  # what a prompt should take in all; None suits a small model
    form: str | None = None  # the model writes only a "call" or only a whole "test"; None follows what pays
    review: bool = False  # the model reviews whole tests before they run
    fresh: bool = False
    from_nothing: bool = False  # generated files do not count: for a run that saves nothing
    offline: bool = False
    no_sandbox: bool = False
    allow_build: bool = False  # Maven or Gradle may run, to give the classpath
    classpath: str | None = None  # Java's jars, instead of asking the build

    @property
    def narrowed(self) -> bool:
        return bool(self.only) or self.changed is not None
