"""Sets the stage for a worker that believes it is on another machine.

No test can set what a module reads as it loads, nor the machine's name. So such a worker finds the variables set, the
missing files present and the machine different, and a test is saved only as far as it runs the same there.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.domain.machines import MACHINES, names_a_path
from jstc_tui.domain.safety import Contact, needs_rehearsal
from jstc_tui.sandbox import Jail

_ANYTHING = "1"  # passes for a flag, a number, a name and a path
_MAX_WORDS = 3000
_CAREFUL_RETRIES = 6  # each costs a new worker, so later ones give up several pretences at once
_NAMES_A_SERVER = re.compile(r"UR[LI]|DSN|ENDPOINT")
_SERVER = "https://app.invalid/data"
_WORD = re.compile(r"(?<![\w$])[A-Za-z]\w+")
_CALLED = re.compile(r"(\w+)\(")
_PROTOCOL = frozenset({"then", "default", "length", "constructor", "prototype"})
_COMPARED = (
    re.compile(r"""\b(?P<name>[A-Z][A-Z\d_]+)\b[^\n=!;]{0,24}?(?:[=!]==?|\.equals\w*\() *['"](?P<value>[\w.-]+)['"]"""),
    re.compile(r"""['"](?P<value>[\w.-]+)['"](?: *[=!]==? *|\.equals\w*\()[\w.(\['"]*?\b(?P<name>[A-Z][A-Z\d_]+)\b"""),
)


class Vocabulary:
    """What the project's sources may look for in a variable or a file of settings."""

    def __init__(self, project: Path, index: Index) -> None:
        self._paths = [project / file.path for file in index.files]

    @cached_property
    def _text(self) -> str:
        paths = filter(Path.is_file, self._paths)
        return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)

    @cached_property
    def keys(self) -> list[str]:
        words = set(_WORD.findall(self._text)) - set(_CALLED.findall(self._text)) - _PROTOCOL
        return sorted(words, key=lambda word: (not word.isupper(), word))[:_MAX_WORDS]

    @cached_property
    def compared(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for match in (match for pattern in _COMPARED for match in pattern.finditer(self._text)):
            found.setdefault(match["name"], []).append(match["value"])
        return found


class Stage:
    def __init__(self, variation: int) -> None:
        self.variation = variation
        self._machine = MACHINES[(variation - 1) % len(MACHINES)]
        self._spared: set[str] = set()  # inputs that stay as they are, since the project does not load otherwise

    def set_up(self, jail: Jail, vocabulary: Vocabulary) -> Jail:
        """Its variable JSTC_MACHINE names the file that tells the harness what to pretend."""
        folder, machine = jail.scratch / "elsewhere", self._machine
        for made in (folder / "folder", folder / machine.user):
            made.mkdir(parents=True)
        (folder / "checkout").symlink_to(jail.project)
        for suffix, text in _settings(vocabulary.keys).items():
            (folder / f"file{suffix}").write_text(text, encoding="utf-8")
        description = {
            **asdict(machine),
            "variation": self.variation,
            "folder": str(folder),
            "variables": self._tempting(folder, vocabulary),
            "otherwise": _ANYTHING if machine.sets_all else None,
            "spared": sorted(self._spared),
        }
        (folder / "machine.json").write_text(json.dumps(description))
        usual = {name: value for name, value in machine.environment.items() if name not in self._spared}
        paths = {"HOME": str(folder / machine.user), "JSTC_MACHINE": str(folder / "machine.json")}
        return replace(jail, env={**jail.env, **usual, **paths})

    def _tempting(self, folder: Path, vocabulary: Vocabulary) -> dict[str, str | None]:
        """What the project's modules find in variables that are not set."""
        names = [word for word in vocabulary.keys if word.isupper()]
        values: dict[str, str | None] = dict.fromkeys(filter(names_a_path, names), str(folder / "data"))
        values |= dict.fromkeys(filter(_NAMES_A_SERVER.search, names), _SERVER)
        values |= {name: found[-1 if self._machine.sets_all else 0] for name, found in vocabulary.compared.items()}
        return values | {name: None for machine in MACHINES for name in machine.environment}

    def spare(self, contacts: Sequence[Contact], error: str) -> bool:
        """Gives up the pretence that most likely made loading fail. False if there is none left."""
        suspects = [one for one in reversed(contacts) if needs_rehearsal(one) and one.subject not in self._spared]

        def innocence(one: Contact) -> tuple[bool, bool]:
            """Variables that name paths go last: they show the most harm."""
            return one.subject not in error, one.act == "reads" and names_a_path(one.subject)

        least = min(map(innocence, suspects), default=None)
        likeliest = [one.subject for one in suspects if innocence(one) == least]
        self._spared.update(likeliest[: 1 if len(self._spared) < _CAREFUL_RETRIES else None])
        return bool(suspects)


def _settings(keys: Sequence[str]) -> dict[str, str]:
    """By suffix, a file that overrides every setting."""
    as_json = json.dumps(dict.fromkeys(keys, _ANYTHING))
    lines = {key: f'{key}="{_ANYTHING}"\n' for key in keys}
    as_ini = "[DEFAULT]\n" + "".join({key.lower(): line for key, line in lines.items()}.values())
    constants = "".join(line for key, line in lines.items() if key.isupper())
    as_module = (
        f'{constants}def __getattr__(name):\n    if name[0] == "_": raise AttributeError(name)\n    return "1"\n'
    )
    return {
        "": "".join(lines.values()),
        ".py": as_module,
        **dict.fromkeys((".json", ".yaml", ".yml"), as_json),
        **dict.fromkeys((".ini", ".cfg"), as_ini),
    }
