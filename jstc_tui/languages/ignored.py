"""Says so when a module does not load for lack of a file that Git ignores."""

import re
from dataclasses import replace

from jstc_tui.domain.code import Skipped
from jstc_tui.sandbox.checkout import Checkout

_NAMED = re.compile(r"""['"]([^'"\n]+)['"]|(\S*/[^\s'"():,]+)""")
_IMPLIED = re.compile(r"(/index|/__init__)?\.([cm]?[jt]sx?|json|py)$")
_ABOUT_A_FILE = re.compile(r"(?i)cannot (find|import)|no module|not installed|no such file|permission denied|\breads\b")


def needs(file: str) -> str:
    return f"needs {file}, which Git ignores"


def explained(skipped: Skipped, checkout: Checkout) -> Skipped:
    """To the runtime such a file is merely missing, so its message names it as a path or as a module."""
    names = [quoted or bare for quoted, bare in _NAMED.findall(skipped.reason) if _ABOUT_A_FILE.search(skipped.reason)]
    for name in (*names, *(module.replace(".", "/") for module in names)):
        named = _steps(name.removeprefix(f"{checkout.root}/"))
        for file in checkout.ignored_files if named else ():
            if _steps(file)[-len(named) :] == named:
                return replace(skipped, reason=needs(file))
    return skipped


def _steps(path: str) -> list[str]:
    return [step for step in _IMPLIED.sub("", path).split("/") if step.strip(".@~#")]
