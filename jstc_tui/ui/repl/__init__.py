"""The line mode, in the manner of pdb: for serial consoles, screen readers and scripts."""

import sys

from jstc_tui.engine.session import Session
from jstc_tui.ui.repl.shell import Shell
from jstc_tui.ui.signals import INTERRUPTED, raising_on_signals
from jstc_tui.ui.views.status import farewell, greeting


def run(session: Session) -> int:
    """Returns the exit code, which for commands from a pipe is that of the first one that failed."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        from jstc_tui.ui.repl.terminal import Terminal

        shell: Shell = Terminal(session)
        shell.say(greeting(shell.ui))
    else:
        shell = Shell(session)
    try:
        with raising_on_signals():
            code = shell.loop()
    except KeyboardInterrupt:
        code = INTERRUPTED
    print(farewell(session), end="")
    return code
