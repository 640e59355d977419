"""Signatures of a library's classes, read from its jar by javap."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.code import Library, Signature
from jstc_tui.languages.java.host import JVM_OPTIONS, Host

_SECONDS = 30
_CLASS = re.compile(r"^\S.*?(?:class|interface) (\S+?)[< ]")
_MEMBER = re.compile(r"^ +public ((?:[a-z]+ )*?)(?:<.*?> )?(?:([\w.$<>\[\]?, ]+) )?([\w$]+)\((.*)\)(?: throws (.*))?;")


def library(host: Host, package: str, names: list[str]) -> Library:
    """`names` are the classes of the package that the project imports."""
    jar = _holding(host, f"{package}.{names[0]}".replace(".", "/") + ".class") if names else None
    if jar is None:
        return Library(package, "", problem="no jar on the classpath holds it")
    command = [str(host.tools.program("javap")), *(f"-J{option}" for option in JVM_OPTIONS), "-public", "-cp", str(jar)]
    done = host.sandbox.run([*command, *(f"{package}.{name}" for name in names)], host.jail(), _SECONDS)
    version = re.search(r"-(\d.*)$", jar.stem)
    return Library(package, version[1] if version else "", tuple(_signatures(done.stdout)))


def _holding(host: Host, entry: str) -> Path | None:
    for path in map(Path, host.build.classpath):
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as jar:
            if entry in jar.namelist():
                return path
    return None


def _signatures(listing: str) -> Iterator[Signature]:
    owner = ""
    for line in re.sub(r"\b([a-z_]\w*\.)+(?=[A-Z])", "", listing).splitlines():
        if heading := _CLASS.match(line):
            owner = heading[1]
        elif member := _MEMBER.match(line):
            _, returns, name, params, throws = member.groups()
            listed = tuple(filter(None, re.split(r", (?![^<]*>)", params)))
            constraints = (f"throws {throws}",) if throws else ()
            returns = re.sub(r"^((static|final|abstract|default|synchronized|native) )+", "", returns or "")
            if name == owner:
                yield Signature(owner, "class", listed, constraints=constraints)
            elif " static " in line:
                yield Signature(f"{owner}.{name}", "static method", listed, returns, constraints=constraints)
            else:
                yield Signature(f"{owner}.{name}", "instance method", listed, returns, constraints=constraints)
