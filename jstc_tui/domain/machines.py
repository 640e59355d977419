"""Two made-up machines, as unlike each other and the sandbox as those on which tests run."""

import re
from dataclasses import dataclass

_NAMES_A_PATH = re.compile(r"DIR|PATH|FILE|FOLDER|HOME|ROOT|CACHE", re.IGNORECASE)
_NAMES_A_CREDENTIAL = re.compile(r"(TOKEN|SECRET|PASSWORD|API_?KEY)$", re.IGNORECASE)


@dataclass(frozen=True)
class Machine:
    user: str
    host: str
    platform: str
    architecture: str
    cores: int  # its memory and the like follow from this
    newer: int  # by how many releases its runtime is ahead
    columns: int  # 0: it has no terminal
    variables: dict[str, str]
    sets_all: bool  # every variable that the project looks for is set, and not only those that name paths

    @property
    def environment(self) -> dict[str, str]:
        return {"USER": self.user, "LOGNAME": self.user, **self.variables}


_TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "FORCE_COLOR": "1", "COLUMNS": "57", "LINES": "20"}
TERMINAL_VARIABLES = (*_TERMINAL, "NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
_BUILD = {"CI": "true", "TERM": "dumb", "NO_COLOR": "1", "NODE_ENV": "test"}
LAPTOP = Machine("ada", "laptop", "darwin", "arm64", 1, 1, 57, _TERMINAL, sets_all=False)
BUILD_SERVER = Machine("runner", "build-7.example.com", "linux", "x64", 96, 2, 0, _BUILD, sets_all=True)
MACHINES = (LAPTOP, BUILD_SERVER)


def names_a_path(variable: str) -> bool:
    return _NAMES_A_PATH.search(variable) is not None


def usual_values(variable: str) -> list[str]:
    if _NAMES_A_CREDENTIAL.search(variable):
        return ["test-token"]
    return [machine.environment[variable] for machine in MACHINES if variable in machine.environment]
