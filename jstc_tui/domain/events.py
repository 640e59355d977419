"""Everything that happens in a session. The journal is these events, and the state is their fold."""

from __future__ import annotations

from typing import Literal

from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Skipped
from jstc_tui.domain.facts import Fact, Scenario
from jstc_tui.domain.obstacles import Obstacle
from jstc_tui.domain.records import record
from jstc_tui.domain.set_ups import SetUp
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.tests import Feedback, OnDisk, Origin, Suspect, Test

FORMAT = 3  # raise it when an older release could not read a new journal

Stage = Literal["index", "context", "plan", "generate", "validate", "execute", "refine", "keep", "save"]
STAGES: tuple[Stage, ...] = ("index", "context", "plan", "generate", "validate", "execute", "refine", "keep", "save")

# Where an attempt gets its candidates. "simple" is a few plain calls, for runs without search.
# "model values" has none: its reply serves search, and the tests kept so far.
Strategy = Literal["examples", "simple", "search", "relations", "model call", "model test", "model values"]
MODEL_STRATEGIES: tuple[Strategy, ...] = ("model call", "model test")  # those in which it writes code

Task = Literal[
    "",
    "earlier session", "sources", "existing tests", "stale tests",  # index
    "deep", "inquire",  # context: all that parsing and retrieval show, not only types; what the model adds
    "reply",  # generate and refine: takes up the reply to a request that ran beside other steps
    "vote",  # keep
    "checkpoint", "exports", "prune", "confirm", "write",  # save; "exports" is only in stored sessions
]  # fmt: skip

# changed: it fails since a source edit, and awaits the user.   insisted: the user keeps it although it fails.
# postponed: it could not be confirmed, and waits for the next run.   released: only its file knows it now.
TestStatus = Literal["kept", "accepted", "changed", "insisted", "rejected", "dropped", "postponed", "released"]


@record
class Step:
    stage: Stage
    function: str = ""  # an id
    task: Task = ""
    strategy: Strategy | None = None  # of a generate step, and of the steps that follow it up
    subject: str = ""  # the id of the scenario that it aims at, or of the suspect that it votes on
    effort: int = 0  # what search may spend
    mends: tuple[int, int] | None = None  # the attempt and the candidate that the user wants repaired

    @property
    def asks_model(self) -> bool:
        """Or follows up a step that did."""
        return self.strategy in (*MODEL_STRATEGIES, "model values")


@record
class Breakpoint:
    """A run pauses before a stage or a function, and after a failure or a suspect."""

    on: Literal["stage", "function", "failure", "suspect"]
    value: str = ""  # the stage, or the function's id


@record
class Outline:
    """A function, as much of it as a view needs without the project's index."""

    id: str
    name: str
    file: str
    line: int
    end_line: int
    kind: str = "function"
    public: bool = True
    handler: str = ""  # its name in the source, where `name` is a route or a command
    takes_input: bool = True


@record
class FileGoals:
    """A file's goals in brief. `kinds` holds the first letter of each one's kind."""

    path: str
    digest: str
    ids: tuple[int, ...] = ()
    lines: tuple[int, ...] = ()
    kinds: str = ""


@record
class Candidate:
    """A test on its way: new, then valid or invalid, then passed or failed, then kept or dropped."""

    number: int  # its position in the attempt
    text: str
    case: Case | None
    origin: Origin
    status: Literal["new", "valid", "invalid", "passed", "failed", "kept", "dropped"] = "new"
    title: str = ""
    scenario: str = ""
    repairs: tuple[Feedback, ...] = ()
    problems: tuple[Feedback, ...] = ()
    reason: str = ""  # why it failed or was dropped
    failure: str = ""  # the class of its failure
    test: str = ""  # the id of the test that it became
    written: str = ""  # the model's own code, where `text` has a working call's set-up too


class Event:
    """Made by a step, and taken back with it, unless it is `Lasting`."""


class Lasting(Event):
    """Outlives a step back: it concerns the world, or the user said it."""


class Edit(Lasting):
    """Something that the user did, and can undo."""


@record
class Opened(Lasting):
    """First in a journal, and again each time that it is resumed."""

    format: int
    project: str
    settings: Settings
    model: str = ""  # its name; empty without one


@record
class Imported(Lasting):
    project: str


@record
class Carried(Lasting):
    """What an earlier session hands on."""

    session: str
    events: tuple[Event, ...] = ()


@record
class Indexed(Lasting):
    name: str
    functions: tuple[Outline, ...]  # all but nested ones
    files: tuple[FileGoals, ...]
    targets: tuple[str, ...]  # the ids of the functions to work on, in order
    skipped: tuple[Skipped, ...] = ()
    unread: tuple[tuple[str, int], ...] = ()  # sources that have no goals since they were skipped, with their lines
    scope: tuple[str, ...] | None = None  # the sources that a narrowed run answers for


@record
class Baselined(Lasting):
    """What the tests on disk reach. The counts are of those that jstc did not generate."""

    passed: int
    failed: int
    covered: frozenset[int]
    generated: OnDisk | None = None  # format 1 has none
    killed: frozenset[int] = frozenset()
    survived: frozenset[int] = frozenset()  # mutants that they were tried against in vain
    left: frozenset[int] = frozenset()  # goals outside the scope, in sources that have tests which were not run


@record
class Shelved(Event):
    """Tests that an earlier session had set aside as outside its scope, with the goals whose ids they hold."""

    tests: tuple[str, ...]
    files: tuple[FileGoals, ...]


@record
class SourcesChanged(Lasting):
    files: tuple[str, ...]


@record
class StepStarted(Event):
    step: Step


@record
class StepEnded(Event):
    effort: int = 0  # its cost, in units of about a millisecond that do not depend on the machine
    seconds: float = 0.0
    stopped: bool = False
    error: str = ""


@record
class Gathered(Event):
    function: str
    facts: tuple[Fact, ...]
    task: Task = ""
    receiver: Case | None = None


@record
class Planned(Event):
    function: str
    scenarios: tuple[Scenario, ...]


@record
class Surveyed(Event):
    """What is left in a function, and in the private ones behind it."""

    function: str
    missing: int
    survivors: int


@record
class Hindered(Event):
    """What stands in search's way, after so many calls. It is journalled only when that changes."""

    function: str
    calls: int
    obstacles: tuple[Obstacle, ...]


@record
class Prompted(Event):
    prompt: str


@record
class Sent(Event):
    """The request runs beside later steps. Its attempt is set aside until a step takes the reply up."""

    function: str


@record
class ReplyDue(Event):
    """It is to be taken up next: it has come, or the run has reached the point at which it waits for it."""

    function: str


@record
class Withdrawn(Event):
    """A request that was sent is cancelled."""

    function: str


@record
class Replied(Event):
    texts: tuple[str, ...]


@record
class Spent(Lasting):
    """One request to a model, for whatever purpose."""

    prompt_tokens: int
    completion_tokens: int
    cached: bool = False


@record
class Proposed(Event):
    """New candidates of the attempt in progress."""

    candidates: tuple[Candidate, ...]
    executions: int = 0
    errors: tuple[str, ...] = ()  # the commonest among those runs


@record
class Assessed(Event):
    """A candidate of the attempt in progress has moved on."""

    number: int
    status: Literal["valid", "invalid", "passed", "failed", "kept", "dropped"]
    reason: str = ""
    failure: str = ""
    problems: tuple[Feedback, ...] = ()
    test: str = ""


@record
class Kept(Event):
    """A new test, or a known one measured again."""

    test: Test
    code: str


@record
class Marked(Event):
    """The engine's word on tests."""

    tests: tuple[str, ...]
    status: TestStatus
    reason: str = ""


@record
class Retitled(Event):
    """Unsaved tests, now that it is known which others stand beside them."""

    tests: dict[str, tuple[str, str]]  # by id: the title and the code


@record
class Refuted(Event):
    """Tests that fail under the project's real runner, with the reasons. They are not kept again."""

    failures: dict[str, str]


@record
class Proven(Event):
    """Unsaved tests that pass together under the real runner."""

    tests: tuple[str, ...]
    isolate: bool = False


@record
class Confirmed(Event):
    """Every test that is to be written has been."""

    runner: str
    isolate: bool = False


@record
class Suspected(Event):
    """A new suspect, or a known one with its votes."""

    suspect: Suspect
    code: str = ""
    alarming: bool = True  # if not, it is listed only on request


@record
class Cleared(Event):
    """A suspect that no longer shows, since a source edit."""

    suspect: str


@record
class Notice(Event):
    text: str
    level: Literal["info", "warning"] = "info"


@record
class Streamed(Event):
    """New text of a reply. Listeners get it; the journal does not."""

    sample: int
    text: str


@record
class Rewound(Lasting):
    """Takes back the step with this number, and all later ones."""

    step: int


@record
class Undone(Lasting):
    position: int  # of the undone event in the journal


@record
class Requested(Event):
    """The user wants this step next."""

    step: Step


@record
class Focused(Lasting):
    function: str  # empty: the whole project


@record
class BreakpointSet(Lasting):
    breakpoint: Breakpoint
    on: bool


@record
class ModelChanged(Lasting):
    model: str


@record
class Writing(Lasting):
    """Only in format 1, whose sessions kept track of their files."""

    files: tuple[str, ...]


@record
class Written(Edit):
    files: tuple[str, ...]
    tests: tuple[str, ...]
    command: str
    advice: tuple[str, ...] = ()
    added: int | None = None  # how many of the tests are new; None where an earlier session wrote them


@record
class Revised(Event):
    """Saved tests that the user ruled on in an earlier session, which ended before it wrote that."""

    tests: tuple[str, ...]


@record
class FactSet(Edit):
    function: str
    fact: str  # its id
    mode: Literal["auto", "off", "pinned"]


@record
class FactAdded(Edit):
    """A hint, a fact or a corrected type. A type overrules the agents' types for its parameter."""

    function: str
    fact: Fact


@record
class AgentSwitched(Edit):
    agent: str
    on: bool


@record
class PromptEdited(Edit):
    function: str
    text: str | None  # None goes back to the built prompt


@record
class ScenarioAdded(Edit):
    scenario: Scenario


@record
class SetUpAdded(Edit):
    set_up: SetUp


@record
class SetUpDropped(Edit):
    set_up: SetUp


@record
class SetUpsShared(Edit):
    """The project's file has them now, and the last word on them."""

    set_ups: tuple[SetUp, ...]


@record
class Pasted(Edit):
    """The user's tests, saved as they were typed, in a file of their own."""

    file: str


@record
class Authored(Edit):
    """A test that the user typed, edited or approved anew."""

    test: Test
    code: str
    replaces: str = ""


@record
class Decided(Edit):
    test: str
    status: TestStatus


@record
class Renamed(Edit):
    test: str
    title: str
    code: str


@record
class Judged(Edit):
    suspect: str
    verdict: Literal["open", "bug", "intended"]
    pinned_by: tuple[str, ...] = ()  # further tests that turn out to expect it


@record
class Reported(Edit):
    """A failed candidate that the user holds to be a bug."""

    suspect: Suspect
    code: str


@record
class Noted(Edit):
    subject: str  # the id of a function or a test
    text: str
    author: str = ""
