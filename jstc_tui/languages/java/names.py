"""Turns the harness's marked names of classes and static methods into simple names and imports."""

import re
from collections.abc import Iterable

from jstc_tui.languages.java.junit import Dialect

QUOTED = re.compile(r"""["]{3}(?s:\\.|.)*?["]{3}|["](?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
_MARKED = re.compile(rf"{QUOTED.pattern}|`([\w.]*)[|#]([\w$]+)([\w$.]*)`")  # what is in quotes is only text
_HEAD = re.compile(r"^(?:package|import) [^;\n]+;\n?", re.MULTILINE)
_ASSERTIONS = (
    "assert(Equals|NotEquals|ArrayEquals|IterableEquals|True|False|Null|NotNull"
    "|Same|NotSame|Throws|ThrowsExactly|DoesNotThrow|InstanceOf|All|LinesMatch)|fail"
)
_STATICS = {
    "org.mockito.Mockito": "mock|spy|when|verify|verifyNoInteractions|verifyNoMoreInteractions|times|never|atLeastOnce"
    "|do(Throw|Return|Answer|Nothing)",
    "org.mockito.ArgumentMatchers": "any(Int|Long|Double|Float|Short|Byte|Char|Boolean|String|List|Map|Set)?"
    "|eq|isNull|nullable",
}


class Imports:
    """Those of one file. The first class to use a simple name keeps it."""

    def __init__(self, package: str = "", neighbours: Iterable[str] = (), dialect: Dialect = Dialect.JUPITER) -> None:
        self._package, self._statics = package, {dialect.assertions: _ASSERTIONS, **_STATICS}
        self._owners = dict.fromkeys(neighbours, package)
        self._written: set[str] = set()

    def resolved(self, code: str) -> str:
        """Opaque code brings its own imports, which move to the top of the file."""
        self._written.update(line.strip() for line in _HEAD.findall(code) if line.startswith("import"))
        code = _MARKED.sub(self._name, _HEAD.sub("", code))
        for owner, names in self._statics.items():
            for call in re.finditer(rf"(?<![\w.])({names})\(", QUOTED.sub("", code)):
                self._written.add(f"import static {owner}.{call[1]};")
        return code

    def _name(self, match: re.Match[str]) -> str:
        package, outer, nested = match.groups()
        if outer is None:
            return match[0]
        if "#" in match[0]:
            self._written.add(f"import static {package}.{outer};")
            return outer
        if self._owners.setdefault(outer, package) != package:
            return f"{package}.{outer}{nested}".lstrip(".")
        if package not in ("", "java.lang", self._package):
            self._written.add(f"import {package}.{outer};")
        return outer + nested

    def text(self) -> str:
        statics = sorted(line for line in self._written if line.startswith("import static"))
        return "\n\n".join(filter(None, map("\n".join, (statics, sorted(self._written - {*statics})))))


def plain(lines: Iterable[str]) -> str:
    return Imports().resolved("\n".join(lines))


def uses_mockito(code: str) -> bool:
    imports = Imports()
    return "org.mockito" in imports.resolved(code) + imports.text()
