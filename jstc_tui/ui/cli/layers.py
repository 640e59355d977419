"""The settings beneath the flags: the environment, then the project's jstc.toml, then the user's file."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from jstc_tui.domain.errors import JstcError
from jstc_tui.home import Home, settings_folder

PROJECT_FILE = "jstc.toml"
USER_FILE = "settings.toml"
_LARGEST_FILE = 1 << 20

# Each setting is named after its flag.
KINDS = {
    **dict.fromkeys(("model", "embedder", "runner", "form", "python", "classpath", "shard"), "text"),
    **dict.fromkeys(("out", "templates", "use-cases", "lora", "lcov", "junit", "markdown"), "a path"),
    **dict.fromkeys(("budget", "model-timeout", "fail-under"), "a number"),
    **dict.fromkeys(("steps", "seed", "prompt-tokens", "jobs"), "a whole number"),
    **dict.fromkeys(("only", "without", "judge", "env"), "a list of texts"),
    **dict.fromkeys(("review", "offline", "allow-build", "no-sandbox"), "true or false"),
}
# A project may come from anyone, so it chooses what is tested and how hard, but never what runs or where data goes.
OPEN_TO_PROJECTS = (
    "budget", "env", "fail-under", "form", "jobs", "model", "offline", "only", "out", "prompt-tokens", "review",
    "runner", "seed", "steps", "templates", "use-cases", "without",
)  # fmt: skip
_TYPES = {"a number": (int, float), "a whole number": (int,), "true or false": (bool,)}


@dataclass(frozen=True)
class Setting:
    key: str
    value: Any
    source: str  # a variable or a file
    from_project: bool = False

    @property
    def parameter(self) -> str:
        return "judges" if self.key == "judge" else self.key.replace("-", "_")

    def refusal(self, reason: str) -> JstcError:
        return JstcError(f"{self.source}: {self.key} {reason}")

    def used(self, context: click.Context) -> Any:
        """The value, checked as its flag would be. One that a flag overrides is never asked for."""
        # A name that is not installed would be taken for a file, which the project could supply.
        named = self.from_project and self.key == "model" and self.value != "none"
        if named and not (Home.locate().models / f"{self.value}.gguf").is_file():
            raise self.refusal(f"names {self.value}, which is not installed. See `jstc models`, or pass --model.")
        option = next((each for each in context.command.params if each.name == self.parameter), None)
        try:
            return option.type_cast_value(context, self.value) if option else self.value
        except click.BadParameter as error:
            raise self.refusal(f"is not valid: {error.message}") from error


def configured(project: Path | None) -> dict[str, Setting]:
    """By parameter, the setting that holds unless a flag is given. Paths in files start from the project."""
    layers = [*_from_file(settings_folder() / USER_FILE, project or Path(), False)]
    if project:
        layers += [_permitted(setting, project) for setting in _from_file(project / PROJECT_FILE, project, True)]
    return {setting.parameter: setting for setting in (*layers, *_from_environment())}


def _variable(key: str) -> str:
    return "JSTC_" + key.upper().replace("-", "_")


def _from_environment() -> Iterator[Setting]:
    for key, kind in KINDS.items():
        if text := os.environ.get(_variable(key), "").strip():
            listed = [part.strip() for part in text.split(",") if part.strip()]
            yield Setting(key, listed if kind == "a list of texts" else text, _variable(key))


def _from_file(file: Path, project: Path, from_project: bool) -> Iterator[Setting]:
    seen = set()
    for name, value in _table(file).items():
        setting = Setting(name.replace("_", "-"), value, str(file), from_project)
        if setting.key not in KINDS:
            raise setting.refusal(f"is not a setting. {_advice(setting)}")
        if setting.key in seen:
            raise setting.refusal("is set twice.")
        seen.add(setting.key)
        yield Setting(setting.key, _typed(setting, project), setting.source, from_project)


def _advice(unknown: Setting) -> str:
    if isinstance(unknown.value, dict):
        return f"Settings stand at the top of the file, with no [{unknown.key}] heading."
    if unknown.key == "api-key":
        return "A key is read only from the variable JSTC_API_KEY."
    close = get_close_matches(unknown.key.lower(), KINDS, 1)
    return f"Did you mean {close[0]}?" if close else f"These are: {', '.join(sorted(KINDS))}."


def _table(file: Path) -> dict[str, Any]:
    if not os.path.isfile(file):
        return {}
    import tomllib

    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is larger than 1 MB")
        return tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise JstcError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeError as error:
        raise JstcError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise JstcError(f"{file} is not valid TOML: {error}.") from error


def _typed(setting: Setting, project: Path) -> Any:
    kind, value = KINDS[setting.key], setting.value
    if setting.key == "env" and isinstance(value, dict):
        if not all(isinstance(one, str | int | float) for one in value.values()):
            raise setting.refusal('must hold lines such as PORT = "8080".')
        if misnamed := next((name for name in value if "=" in name), None):
            raise setting.refusal(f"is not valid: {misnamed!r} is not a variable's name.")
        value = [f"{name}={str(one).lower() if isinstance(one, bool) else one}" for name, one in value.items()]
    items = value if kind == "a list of texts" and isinstance(value, list) else [value]
    for item in items:
        if type(item) not in _TYPES.get(kind, (str,)) or "\0" in str(item):
            raise setting.refusal(f"must be {kind}{', in quotes' if kind not in _TYPES else ', with no quotes'}.")
    if kind == "a path":
        return _path(setting, project)
    if setting.key == "python":
        inside = project.absolute() / os.path.expanduser(value)
        return str(inside) if os.path.exists(inside) else os.path.expanduser(value)
    return items if kind == "a list of texts" else value


def _path(setting: Setting, project: Path) -> str:
    try:
        if not os.fsencode(setting.value.strip()):
            raise setting.refusal("is empty. Give a path, or remove the line.")
    except UnicodeError as error:
        raise setting.refusal("has letters that this locale cannot name a file with. Set LC_ALL=C.UTF-8.") from error
    return str(project / os.path.expanduser(setting.value))


def _permitted(setting: Setting, project: Path) -> Setting:
    key, value = setting.key, setting.value
    if key not in OPEN_TO_PROJECTS:
        problem = "cannot be set by a project."
    elif key == "model" and not re.fullmatch(r"\w[\w.-]*", value):
        problem = 'must be "none" or an installed model: a project cannot name a server or a file.'
    elif key == "offline" and not value:
        problem = "cannot be turned off by a project."
    elif KINDS[key] == "a path" and not _is_plainly_inside(value, project):
        problem = "must lie inside the project, and be neither hidden nor a link to elsewhere."
    else:
        return setting
    instead = f"use the flag, {_variable(key)} or {settings_folder() / USER_FILE}"
    raise setting.refusal(f"{problem} Remove it, and if you want it, {instead}.")


def _is_plainly_inside(path: str, project: Path) -> bool:
    """Hidden files hold secrets (.env) and commands (.git)."""
    root = os.path.realpath(project)

    def is_plain(one: str | Path) -> bool:
        return not any(step.startswith(".") for step in Path(os.path.relpath(os.path.realpath(one), root)).parts)

    return is_plain(path) and all(is_plain(one) for one in Path(path).rglob("*") if one.is_symlink())
