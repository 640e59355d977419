from dataclasses import replace

import pytest

from jstc_tui.domain.outcome import Outcome, Result
from jstc_tui.languages.causes import cause_of
from jstc_tui.oracle.failures import classify, is_noise


def threw(text):
    return Outcome("ok", results=(Result("threw", text=text),))


@pytest.mark.parametrize(
    ("outcome", "cause", "noise"),
    [
        (Outcome("ok", results=(Result("returned"),)), "passed", False),
        (threw("RangeError: too large"), "error", False),
        (threw("SyntaxError: Unexpected end of JSON input"), "error", False),
        (Outcome("failed", "expected 'ENOENT'", broken=(0,)), "assertion", False),
        (Outcome("accident", "TypeError: Cannot read properties of null"), "wrong input", False),
        (Outcome("accident", "ReferenceError: x is not defined"), "unknown name", False),
        (Outcome("accident", "TypeError: hex is not a function"), "unknown member", False),
        (Outcome("accident", "SyntaxError: Unexpected token"), "syntax", False),
        (Outcome("crashed", "Error: late"), "crash", False),
        (Outcome("timeout"), "timeout", False),
        (threw("Error: ENOENT: no such file or directory"), "file system", True),
        (Outcome("crashed", "Error: connect ECONNREFUSED"), "network", True),
        (Outcome("accident", "Error: Cannot find module 'left-pad'"), "import", True),
        (Outcome("accident", "ModuleNotFoundError: No module named 'yaml'"), "import", True),
        (Outcome("crashed", "Error: EMFILE: too many open files"), "resources", True),
        (Outcome("unsafe", "it writes outside its folder"), "unsafe", True),
    ],
)
def test_a_failure_has_a_cause_and_may_be_noise(outcome, cause, noise):
    outcome = replace(outcome, cause=cause_of(outcome.any_error))
    assert (classify(outcome), is_noise(outcome)) == (cause, noise)


def test_a_deliberate_error_is_found_among_the_results():
    assert threw("Error: no").any_error == "Error: no"
