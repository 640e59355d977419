"""What Python's tests can do. harness/values.py has a method for each fixture."""

import re
import textwrap

from jstc_tui.domain.abilities import Abilities, Syntax, Trials
from jstc_tui.domain.case import Export, Fixture, Lit, Raw, Record, Value
from jstc_tui.domain.code import Index
from jstc_tui.languages.python.fields import class_parts
from jstc_tui.languages.python.harness.kinds import TUPLE_ITEMS
from jstc_tui.languages.worker import raws

Samples = dict[str, tuple[Value, ...]]

_FIXTURES = """
    fix_clock fix_platform fix_random set_variable clear_variables enter_folder fix_arguments feed_input capture_output
    temp_file temp_folder temp_path spy writable readable path_object define_class field generic
    expect_warning read_file list_files printed
    double replace response process instance project_fixture http_client command_runner row application request_context
"""
_ENDS_THE_SOURCE = r" (\w+).*:\n(?=[^\0]*^ .*\Z)"
_SYNTAX = Syntax(
    receiver=re.compile(r"\bself\."),
    names_tests=True,
    special=re.compile(r"__\w+__"),
    nouns=(
        (re.compile(f"^(?:async )?def{_ENDS_THE_SOURCE}", re.MULTILINE), "function"),
        (re.compile(f"^class{_ENDS_THE_SOURCE}", re.MULTILINE), "class"),
    ),
    regexp=lambda pattern: Raw(f"re.compile({pattern!r})", "regexp"),
)
_TRIALS = Trials(
    append="append",
    hash=Export("builtins", ("hash",), external=True),
    long={
        "string": Raw('"a" * 3000', "string"),
        "string array": Raw('["a"] * 3000', "array"),
        "number array": Raw("[1] * 3000", "array"),
    },
    deep={
        "array": Raw("functools.reduce(lambda inner, _: [inner], range(3000), [])", "array"),
        "object": Raw('functools.reduce(lambda inner, _: {"inner": inner}, range(3000), {})', "object"),
    },
)


def _defined(type: str, source: str) -> tuple[Value, ...]:
    """Two blank lines part one sample from the next."""
    return raws(type, *textwrap.dedent(source).strip().split("\n\n\n"))


_PATHS = (
    Fixture("temp_file", (Lit("notes.txt"), Lit("hello\n"))),
    Fixture("temp_folder", (Lit("docs"), Record((("readme.md", Lit("hello\n")),)))),
    Fixture("temp_path", (Lit("new.txt"),)),
)
_DATES = ("datetime.date(2020, 1, 15)", "datetime.datetime(2020, 1, 15, 10, 30)")
_MOMENT = "datetime.datetime(2020, 1, 15, tzinfo=datetime.timezone.utc)"
_UUID = "12345678-1234-5678-1234-567812345678"
_POINT = "@dataclasses.dataclass\nclass Point:\n    x: int\n    y: int = 0"
_COLOUR = "class Colour(enum.Enum):\n    RED = 1\n    GREEN = 2"

# For code that decorates or inspects what it is given.
_FUNCTIONS = '''
    def double(number):
        return number * 2


    def greet(name: str, greeting: str = "Hello") -> str:
        """Greets someone.

        >>> greet("Ada")
        """
        return f"{greeting}, {name}"


    def total(*numbers: int, start: int = 0, **options) -> int:
        return sum(numbers, start)


    def scale(length, *, factor=2):
        """Scales a length.

        :param length: The length.
        :param int factor: By how much.
        :returns: The new length.
        """
        return length * factor


    def count_up(*args):
        yield 1
        yield 2


    async def fetch(*args):
        return "done"
'''
_CLASSES = '''
    class Account:
        """A bank account.

        Its balance starts at zero.
        """

        currency: str = "EUR"
        """Of every amount."""

        def __init__(self, balance: int = 0):
            """Opens it."""
            self.balance = balance

        @property
        def is_empty(self):
            return not self.balance

        @classmethod
        def with_bonus(cls):
            return cls(10)

        @staticmethod
        def fee():
            return 1


    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self) -> float:
            """In square metres."""


    class Box(typing.Generic[typing.AnyStr]):
        """Holds a text."""
'''
_SAMPLES: Samples = {
    "undefined": (Lit(None),),
    "bigint": raws("bigint", "10**20"),
    "number": raws("number", 'float("inf")'),
    "error": raws("error", 'ValueError("boom")', 'KeyError("name")', 'TypeError("wrong type")'),
    "date": raws("date", *_DATES, "datetime.time(10, 30)"),
    "datetime": raws("datetime", _DATES[1], _MOMENT),
    "time": raws("time", "datetime.time(10, 30)"),
    "timedelta": raws("timedelta", "datetime.timedelta(hours=1)", "datetime.timedelta(days=-2, seconds=30)"),
    "regexp": raws("regexp", 're.compile("a")', r're.compile(r"^\d+$")'),
    "buffer": raws("buffer", 'b"hello"', 'b""', r'b"\xff\x00"', "b'{\"a\": 1}'"),
    "tuple": raws("tuple", "(1, 2)", '("a", "b")', "()", '("a", 1)', "(1, 2, 3)", '("a",)', "(int, str)"),
    "set": raws("set", "{1, 2}", '{"a"}', "set()", "frozenset({1})"),
    "map": raws("map", '{1: "a", 2: "b"}', "collections.OrderedDict(a=1)"),
    "Iterator": raws("Iterator", "iter([1, 2, 3])", 'iter(["a", "b"])', "iter([])"),
    "Decimal": raws("Decimal", 'decimal.Decimal("1.5")', 'decimal.Decimal("0")'),
    "UUID": raws("UUID", f'uuid.UUID("{_UUID}")'),
    "slice": raws("slice", "slice(1, 3)"),
    "Path": tuple(Fixture("path_object", (path,)) for path in _PATHS),
    "function": (*raws("function", "lambda a, b: a + b", "lambda n: n > 1", "str"), *_defined("function", _FUNCTIONS)),
    "object": raws("object", "object()", 'types.SimpleNamespace(name="Ada")', f"{_POINT}\nPoint(1, 2)"),
    "module": raws("module", "string"),
    "type": (
        *raws(
            "type", "int", "str", _POINT, _COLOUR, "float", "bool", "list", "dict", "ValueError", "datetime.datetime"
        ),
        *_defined("type", _CLASSES),
        *raws("type", "list[int]", "dict[str, int]", "typing.Any"),
    ),
}
_ARRAYS = {
    "ndarray": (
        "[1.0, 2.0, 4.0]",
        "[[1.0, 2.0], [3.0, 5.0]]",
        "[3.0, -1.0, 0.0, 2.0, 2.0]",
        "[2.0]",
        "[]",
        "[[1.0, 2.0, 3.0]]",
    ),
    "int ndarray": ("[1, 2, 4]", "[[1, 2], [3, 5]]", "[0, 1, 1, 0]", "[3, -1, 0]"),
    "bool ndarray": ("[True, False, True]", "[[True, False], [False, False]]", "[False, False, False]"),
}


def _tuples(type: str) -> tuple[Value, ...]:
    """Each sample starts one item further on, so that its members differ."""
    columns = [TUPLE_ITEMS[member] for member in type.split()[:-1]]
    rows = (tuple(items[(start + at) % len(items)] for at, items in enumerate(columns)) for start in range(5))
    return raws(type, *dict.fromkeys(repr(row).replace("'", '"') for row in rows))


def abilities(version: tuple[int, ...], own: Samples, index: Index) -> Abilities:
    """`own` holds the values that the project defines, such as the members of its enums."""
    writes_bars = version >= (3, 10)
    unions = ("int | None", "int | str") if writes_bars else ("typing.Optional[int]", "typing.Union[int, str]")
    usual = _SAMPLES | {"type": (*_SAMPLES["type"], *raws("type", *unions))}
    if any("numpy" in file.libraries for file in index.files):
        usual |= {type: raws(type, *(f"np.array({one})" for one in items)) for type, items in _ARRAYS.items()}
    declared = {clue.type for function in index.functions for param in function.params for clue in param.clues}
    usual |= {type: _tuples(type) for type in sorted(declared) if type.endswith(" tuple")}
    samples = {type: usual.get(type, ()) + own.get(type, ()) for type in (*usual, *own)}
    source = "\n".join(function.source for function in index.functions)
    return Abilities(
        frozenset(_FIXTURES.split()),
        samples,
        _SYNTAX,
        classes=class_parts(samples, source, writes_bars),
        trials=_TRIALS,
        forks=True,
    )
