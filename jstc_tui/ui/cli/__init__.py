"""The command line. Each command's module is imported only when it runs, so that the TUI paints early."""

import gc
import os
import sys
import time
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from jstc_tui.domain.errors import Cancelled, JstcError
from jstc_tui.domain.key import take_api_key
from jstc_tui.ui.signals import INTERRUPTED, raising_on_signals

# Each command, and the module that defines it.
_COMMANDS = {
    "tui": "interactive", "repl": "interactive", "run": "run", "functions": "listing", "context": "listing",
    "why": "why", "merge": "merge", "diff": "diff",
    "sessions": "sessions", "compare": "compare", "setup": "setup", "models": "models",
    "doctor": "doctor", "bundle": "bundle", "completion": "completion",
}  # fmt: skip


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        """The first word is a command or a folder, and a shell offers one kind at a time."""
        from click.shell_completion import CompletionItem

        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="dir")]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Whatever names no command is for the TUI."""
        if ctx.resilient_parsing and not args:  # The shell asks what the first word may be.
            return []
        first = args[0] if args else "."
        if first == "help" and not Path(first).exists():
            args = [*args[1:], "--help"]
        elif first not in (*_COMMANDS, "-h", "--help", "--version"):
            close = get_close_matches(first, _COMMANDS, 1, 0.65)
            if close and not first.startswith("-") and not Path(first).exists() and not ctx.resilient_parsing:
                raise JstcError(f"{first!r} is neither a command nor a folder. Did you mean `jstc {close[0]}`?")
            args = ["tui", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="jstc", prog_name="jstc", message="%(prog)s %(version)s")
def cli() -> None:
    """Write unit tests with a local model. `jstc [PATH]` opens the TUI; `jstc run PATH` needs no terminal."""


def main() -> None:
    # Imports and a large project's index are millions of objects that live on. Collecting often only stalls the screen.
    gc.set_threshold(50_000, 20, 1_000)
    # So far the process has done nothing but compute, so its CPU time says when it began.
    sys.exit(invoke(sys.argv[1:], time.monotonic() - time.process_time()))


def invoke(words: list[str], started: float | None = None) -> int:
    """Returns the exit code. `started` is when a time budget begins."""
    take_api_key()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        if sys.platform == "win32" and words != ["--version"]:
            raise click.UsageError("jstc needs Linux. Install WSL 2 with `wsl --install`, then install jstc inside it.")
        with raising_on_signals():
            code = cli.main(words, "jstc", standalone_mode=False, obj=started or time.monotonic())
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except JstcError as error:
        from jstc_tui.ui.views.text import safe

        click.echo(f"Error: {safe(str(error))}", err=True)
        return error.exit_code
    except (click.Abort, KeyboardInterrupt, Cancelled):
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return 1
    return code if isinstance(code, int) else 0
