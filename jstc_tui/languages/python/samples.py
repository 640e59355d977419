"""Natural values of the types that have no literal. The first of each is the plainest."""

import textwrap

from jstc_tui.domain.case import Fixture, ListOf, Lit, Raw, Record, Statement, Value, children, with_children
from jstc_tui.domain.literals import from_plain
from jstc_tui.languages.worker import raws

Samples = dict[str, tuple[Value, ...]]


def _defined(type: str, source: str) -> tuple[Value, ...]:
    """Two blank lines part one sample from the next."""
    return raws(type, *textwrap.dedent(source).strip().split("\n\n\n"))


def _field(annotation: str, plain: object, value: str = "") -> Value:
    data = from_plain(plain)
    return ListOf((Raw(annotation, "type"), Raw(value) if value else data, data))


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
_FRAME = """
    def frame_of(*args, count=2, names=("a", "b")):
        return inspect.currentframe()
    frame_of()
"""

# By name: the annotation, a value of that type, and that value as JSON would hold it.
_FIELDS = {
    "name": _field("str", "Ada"),
    "age": _field("int", 36),
    "height": _field("float", 1.7),
    "is_active": _field("bool", True),
    "tags": _field("list[str]", ["a", "b"]),
    "nickname": _field("typing.Optional[str]", "Al"),
    "scores": _field("dict[str, int]", {"maths": 3}),
    "position": _field("tuple[int, int]", [1, 2], "(1, 2)"),
    "history": _field("tuple[int, ...]", [1, 2, 3], "(1, 2, 3)"),
    "roles": _field("set[str]", ["admin"], '{"admin"}'),
    "items": _field("list", [1, 2]),
    "code": _field("typing.Union[int, str]", 7),
    "extra": _field("typing.Any", {"a": 1}),
    "settings": _field("dict[typing.Any, typing.Any]", {"a": 1}),
    "counts": _field("collections.Counter[str]", {"a": 2}, "collections.Counter(a=2)"),
    "created_at": _field("datetime.datetime", 1579046400, _MOMENT),
    "birthday": _field("datetime.date", "2020-01-15", _DATES[0]),
    "balance": _field("decimal.Decimal", "1.5", 'decimal.Decimal("1.5")'),
    "key": _field("uuid.UUID", _UUID, f'uuid.UUID("{_UUID}")'),
    "status": _field("http.HTTPStatus", 200, "http.HTTPStatus.OK"),
}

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
    "promise": raws("tuple", "(1, 2)"),
    "Iterator": raws("Iterator", "iter([1, 2, 3])", 'iter(["a", "b"])', "iter([])"),
    "Decimal": raws("Decimal", 'decimal.Decimal("1.5")', 'decimal.Decimal("0")'),
    "UUID": raws("UUID", f'uuid.UUID("{_UUID}")'),
    "slice": raws("slice", "slice(1, 3)"),
    "frame": _defined("frame", _FRAME),
    "Path": tuple(Fixture("path_object", (path,)) for path in _PATHS),
    "function": (*raws("function", "lambda a, b: a + b", "lambda n: n > 1", "str"), *_defined("function", _FUNCTIONS)),
    "object": raws("object", "object()", 'types.SimpleNamespace(name="Ada")', f"{_POINT}\nPoint(1, 2)"),
    "module": raws("module", "string"),
    "type": (
        *raws(
            "type", "int", "str", _POINT, _COLOUR, "float", "bool", "list", "dict", "ValueError", "datetime.datetime"
        ),
        *_defined("type", _CLASSES),
        *raws("type", "list[int]", "typing.Optional[int]", "dict[str, int]", "typing.Union[int, str]", "typing.Any"),
    ),
    "(fields)": (Record(tuple(_FIELDS.items())),),
    "(generics)": raws("type", "list", "typing.Optional"),
    "(arguments)": (ListOf(),),
    "(variables)": (),
    "(working folder)": (),
}
_UNIONS: dict[str, Value] = {
    "typing.Optional": Lit(None),
    "typing.Optional[str]": Raw("str | None", "type"),
    "typing.Optional[int]": Raw("int | None", "type"),
    "typing.Union[int, str]": Raw("int | str", "type"),
}


def samples_for(version: tuple[int, ...]) -> Samples:
    """Linters want unions written with a bar wherever the interpreter allows that."""

    def modern(value: Value) -> Value:
        if isinstance(value, Raw):
            return _UNIONS.get(value.source, value)
        rebuilt = with_children(value, tuple(map(modern, children(value))))
        assert not isinstance(rebuilt, Statement)
        return rebuilt

    return {type: tuple(map(modern, values)) for type, values in _SAMPLES.items()} if version >= (3, 10) else _SAMPLES
