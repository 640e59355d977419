"""Values for the variables without which a project's modules do not load."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from dotenv import dotenv_values

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.machines import MACHINES
from jstc_tui.domain.safety import ALL
from jstc_tui.sandbox.checkout import Checkout

FILES = (".env.test", ".env.example", ".env.sample")  # the best first
_NAME = re.compile(r"[A-Za-z_]\w*")
# Tests never take these from a file: they belong to the machine or the runner.
_NOT_SETTINGS = {
    "PATH",
    "HOME",
    "TMPDIR",
    "TZ",
    "NODE_OPTIONS",
    *(name for one in MACHINES for name in one.environment),
}
# By a name's words, the first that fits. Servers are under .invalid, which never resolves.
_FITTING = {
    r"(^|_)(POSTGRES|PG|DATABASE|DB)\w*_(URL|URI|DSN)$": "postgresql://test:test@db.invalid/test",
    r"MONGO\w*_(URL|URI)$": "mongodb://db.invalid/test",
    r"REDIS\w*_(URL|URI)$": "redis://cache.invalid:6379",
    r"(^|_)(URLS?|URI|ENDPOINT|ORIGINS?)$": "https://example.invalid",
    r"(^|_)(HOSTS?|HOSTNAME|DOMAIN|SERVER)$": "example.invalid",
    r"(^|_)(EMAIL|FROM|SENDER)$": "ada@example.com",
    r"(^|_)PORT$": "8080",
    r"(^|_)(SECRET|TOKEN|KEY|PASSWORD|SALT)$": "test-value-that-is-not-a-real-secret",
    r"(^|_)(DEBUG|ENABLED?|DISABLED?|USE|IS)(_|$)": "false",
    r"(^|_)(TIMEOUT|TTL|LIMIT|MAX|MIN|SIZE|COUNT|SECONDS|MINUTES|DAYS|MS|RETRIES|WORKERS)(_|$)": "10",
    r"(^|_)LEVEL$": "INFO",
    r"": "test",
}


class LoadSettings:
    """The runner's own set-up comes first, so ask only about variables that were still unset."""

    def __init__(self, project: Path, given: Iterable[str] = ()) -> None:
        self._project = project
        self.given = dict(setting.partition("=")[::2] for setting in given)  # by the user, for any module that reads it

    def more(self, unset: Iterable[str], error: str, supplied: Mapping[str, str]) -> dict[str, str]:
        """What to try next for a module that read the `unset` variables, or ALL, and then failed. Empty if nothing.

        Values from the project's files come before any that is made up, and those that the error names before others.
        """
        read = list(unset)
        said = _NAME.findall(error)
        if ALL in read:  # a library checks them against a schema, and its message names what is missing
            read += [*self._from_files, *(word for word in said if word.isupper() and "_" in word)]
        wanted = [
            name for name in dict.fromkeys(read) if _NAME.fullmatch(name) and name not in {*supplied, *_NOT_SETTINGS}
        ]
        blamed = [name for name in wanted if name.upper() in map(str.upper, said)]
        names = blamed or [name for name in wanted if name in self._from_files] or wanted[-1:]
        return {name: self._from_files.get(name) or _fitting(name) for name in names}

    @cached_property
    def _from_files(self) -> dict[str, str]:
        """Saved tests will hold these, so a file that Git ignores, or a link, is passed over."""
        files = [file for name in FILES if (file := self._project / name).is_file() and not file.is_symlink()]
        checkout = Checkout(self._project) if files else None
        values: dict[str, str] = {}
        for file in (file for file in reversed(files) if checkout and not checkout.hides(file)):
            try:
                found = dotenv_values(file, interpolate=False, encoding="utf-8-sig")
            except UnicodeError as error:
                raise JstcError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from error
            values |= {name: value for name, value in found.items() if value}
        return values


def _fitting(name: str) -> str:
    return next(value for pattern, value in _FITTING.items() if re.search(pattern, name.upper()))
