"""One archive that installs jstc on a machine with no network and no compiler.

`making` gathers its `contents` and writes the `archive`. `installer` travels inside it, and runs on the other side.
"""
