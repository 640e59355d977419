"""The level for macOS: a profile for `sandbox-exec`. It has never run on a Mac."""

from jstc_tui.sandbox.view import View

PROGRAM = "/usr/bin/sandbox-exec"

_SYSTEM = (
    "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/private/var/db/dyld",
    "/private/var/db/timezone", "/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
    "/opt/homebrew", "/opt/local", "/dev/fd", "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom",
)  # fmt: skip
# Nothing allows the network: a Mac has one loopback, which every local service listens on.
_BASE = """\
(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read* (literal "/"))
(allow file-write-data (literal "/dev/null"))"""


def confine(view: View) -> list[str]:
    """Paths go in as parameters, so no name can end a rule. Of two rules that match, the later counts."""
    rules = [("allow file-read*", path) for path in _SYSTEM]
    for path in sorted(view.readable | view.hidden):
        rules.append(("allow file-read*" if path in view.readable else "deny file-read*", str(path)))
    rules += [("allow file-read* file-write*", str(view.scratch))]
    lines = [f'({rule} (subpath (param "PATH_{number}")))' for number, (rule, _) in enumerate(rules)]
    parameters = [f"-DPATH_{number}={path}" for number, (_, path) in enumerate(rules)]
    return [PROGRAM, "-p", "\n".join([_BASE, *lines]), *parameters, "--"]
