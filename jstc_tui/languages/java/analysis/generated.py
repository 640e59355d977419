"""The constructors, factories and builders that annotation processors add, read from the compiled classes."""

import json
from dataclasses import dataclass

from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.java.compiling import Compiler, write_manifest
from jstc_tui.languages.java.host import Host

_SECONDS = 120


@dataclass(frozen=True)
class Maker:
    """harness/jstc/Generated.java explains the fields."""

    owner: str
    type: str
    member: str
    style: str
    parameters: str


@dataclass(frozen=True)
class Generated:
    makers: tuple[Maker, ...] = ()
    displaced: frozenset[str] = frozenset()  # classes that have lost their implicit constructor


def generated_members(host: Host, compiler: Compiler, written: dict[str, list[str]], stop: Stop) -> Generated:
    """Nothing for a project that does not compile, which the runner reports."""
    try:
        classes = compiler.classes(stop)
    except JstcError:
        return Generated()
    jail = host.jail(classes.parent)
    manifest = write_manifest(host, classes, jail.scratch, written=written)
    done = host.sandbox.run([*host.java(jail, "Generated"), str(manifest)], jail, _SECONDS, stop)
    if done.code != 0:
        raise JstcError(f"The JVM could not read the project's classes: {done.stderr.strip()[:300] or done.ended}")
    found = json.loads(done.stdout.splitlines()[-1])
    return Generated(tuple(Maker(**maker) for maker in found["makers"]), frozenset(found["displaced"]))
