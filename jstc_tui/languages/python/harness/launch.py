"""`python launch.py ROLE ARGUMENT...` runs `main` of one harness module, under a package name that no project has."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
    package = sys.modules["_jstc"] = types.ModuleType("_jstc")
    package.__path__ = [folder]
    role, *arguments = sys.argv[1:]
    sys.argv[:] = ["program"]
    importlib.import_module(f"_jstc.{role}").main(*arguments)
