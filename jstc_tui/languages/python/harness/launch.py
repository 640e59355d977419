"""`python launch.py ROLE ARGUMENT...` runs `main` of one harness module, under a package name that no project has."""

import importlib
import json
import os
import sys
import types
from importlib.machinery import FileFinder
from typing import Any


def _pass_over_hidden_modules() -> None:
    """Where the sandbox can only make one unreadable, `except ImportError` would not work as it does in a clone."""
    find_spec, open_file, close = FileFinder.find_spec, os.open, os.close

    def find_readable(finder: FileFinder, *arguments: Any) -> Any:
        spec = find_spec(finder, *arguments)
        try:
            if spec and spec.origin:
                close(open_file(spec.origin, os.O_RDONLY))
        except PermissionError:
            return None
        return spec

    FileFinder.find_spec = find_readable  # type: ignore[assignment]


if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
    package = sys.modules["_jstc"] = types.ModuleType("_jstc")
    package.__path__ = [folder]
    _pass_over_hidden_modules()
    importlib.import_module("_jstc.bytecode").install()
    if "JSTC_MANIFEST" in os.environ:
        with open(os.environ["JSTC_MANIFEST"], encoding="utf-8") as manifest:
            sys.path += json.load(manifest)["extra"]
    role, *arguments = sys.argv[1:]
    sys.argv[:] = ["program"]
    importlib.import_module(f"_jstc.{role}").main(*arguments)
