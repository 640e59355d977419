"""What a saved test may touch. Harnesses report a run's contacts with the world, and this alone judges them.

A saved test runs with no sandbox, among the user's files and variables. So whatever its run looked at is an input,
which the test must supply itself.
"""

from collections.abc import Sequence
from typing import Literal

from jstc_tui.domain.records import record

Act = Literal[
    # A harness stops these, and reports them even if the code swallows the error.
    "writes",  # a path that is not the test's own, as for the next two
    "deletes",
    "changes",  # its mode, times, name or links
    "uses",  # a descriptor that the test did not open
    "starts",
    "signals",
    "contacts",
    "listens on",
    "ends",
    "alters",  # something that all tests share
    # It lets these through.
    "probes",  # a path: asks about it, reads it, or looks for a module or a resource there
    "lists",
    "reads",  # a variable, or ALL of them
    "asks for",  # a fact of the machine, or one of its clocks
]
# own: made by the test, or by its code with a random name.   installed: the runtime's and the dependencies' files.
# temporary: the rest of the folder for temporary files, which is private only in the sandbox.
Location = Literal["own", "project", "installed", "home", "temporary", "elsewhere", ""]
ALL = "*"


@record
class Contact:
    """`found` is a variable's value, or else "file", "folder", "empty folder" or "package". None: there is nothing."""

    act: Act
    subject: str
    place: Location = ""  # of the path, or of the one that the variable holds
    found: str | None = None
    loading: Literal["project", "dependency", ""] = ""  # whose module or class was being loaded


_FORBIDDEN = {
    "writes": "writes to {}, outside its temporary folder",
    "deletes": "deletes {}, outside its temporary folder",
    "changes": "changes {}, outside its temporary folder",
    "uses": "uses {}, which it did not open",
    "starts": "starts {}",
    "signals": "signals {}",
    "contacts": "contacts {}, a server that it did not start",
    "listens on": "listens on {}",
    "ends": "ends {}",
    "alters": "alters {}, which all tests share",
}
# Each run has a zone and a folder for temporary files of its own, and no fixed path in that folder is allowed.
_VARIED = ("TZ", "TMPDIR", "TMP", "TEMP")


def objection(contacts: Sequence[Contact], can_set_variables: bool) -> str:
    """Why a test that makes these contacts must not be saved. Empty if it may be."""
    for contact in contacts:
        if contact.act in _FORBIDDEN:
            return f"it {_FORBIDDEN[contact.act].format(contact.subject)}{' as it loads' * bool(contact.loading)}"
    for contact in contacts:
        if contact.loading and _is_beyond_rehearsal(contact):
            return f"it {contact.act} {contact.subject} as it loads"
        if not contact.loading and contact.act in ("probes", "lists") and not _is_alike_everywhere(contact):
            return f"it depends on {contact.subject}"
    if not can_set_variables and (read := variables(contacts)):
        what = "all variables" if read[0].subject == ALL else f"the variable {read[0].subject}"
        return f"it depends on {what}, which a test in this language cannot set"
    return ""


def variables(contacts: Sequence[Contact]) -> list[Contact]:
    """The reads of variables that the test must set."""
    return [one for one in contacts if one.act == "reads" and not one.loading and one.subject not in _VARIED]


def needs_rehearsal(contact: Contact) -> bool:
    """Whether it is an input that no test can set. Runs on other machines then show if the test depends on it."""
    if contact.act == "probes":
        return bool(contact.loading) and not _is_alike_everywhere(contact)
    return contact.act == "asks for" or (contact.act == "reads" and bool(contact.loading))


def can_destroy(contact: Contact) -> bool:
    """Whether it shows that the code may harm files, rather than that it was misled into failing."""
    return contact.act in ("writes", "deletes", "changes", "starts", "lists")


def _is_alike_everywhere(contact: Contact) -> bool:
    if contact.found is None:
        return False  # it may exist by the time the test runs
    if contact.act == "lists":
        return contact.place == "installed" or contact.found == "package"
    return contact.place in ("project", "installed") or (contact.place, contact.found) == ("temporary", "folder")


def _is_beyond_rehearsal(contact: Contact) -> bool:
    if contact.act == "reads":
        # The test's own folder would be the user's if another test had loaded the module first.
        return contact.place == "own"
    # Nobody can guess the names that the code looks for in a folder of the user's.
    is_filled = contact.place in ("project", "installed") and contact.found in ("folder", "package")
    return contact.act == "lists" and contact.loading == "project" and not is_filled
