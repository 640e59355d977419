"""How people call special methods. The harness runs these very expressions, and tests show them."""

import datetime

BINARY = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@",
    "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>",
}  # fmt: skip
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
BUILTINS = ("len", "str", "repr", "bool", "int", "float", "abs", "round", "iter", "next", "reversed", "bytes", "hash")

# {0} is the receiver.
EXPRESSIONS = {
    **{f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in {**BINARY, **COMPARISONS}.items()},
    **{f"__r{name}__": f"{{1}} {sign} {{0}}" for name, sign in BINARY.items()},
    **{f"__{name}__": f"{name}({{0}})" for name in BUILTINS},
    "__hash__": "hash({0}) == hash({0})",  # the number itself differs between runs
    "__neg__": "-{0}",
    "__pos__": "+{0}",
    "__invert__": "~{0}",
    "__getitem__": "{0}[{1}]",
    "__contains__": "{1} in {0}",
    "__format__": "format({0}, {1})",
    "__getattr__": "getattr({0}, {1})",
    "__setattr__": "setattr({0}, {1}, {2})",
}
STATEMENTS = {"__setitem__": "{0}[{1}] = {2}", "__delitem__": "del {0}[{1}]"}
ENTER = "__enter__"  # the rest of the case is the body of a `with`
EXIT = "__exit__"  # of what such a call gave: that body ends here
CALLABLE = frozenset({*EXPRESSIONS, *STATEMENTS, ENTER, "__call__", "__copy__", *(f"__i{name}__" for name in BINARY)})
SETTER = "="  # "name=" is the member that assigns to a property
KEYWORD = "="  # ends each key of the record that holds a recorded call's keyword arguments, after the others
PROGRAM = "program"  # the first word of a command line
CLOCKS = tuple(name + unit for name in ("time", "monotonic", "perf_counter", "process_time") for unit in ("", "_ns"))
SYSTEMS = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}  # `platform.system()`, by `sys.platform`
ENDLESS_ITEMS = 5  # how many a test takes of a generator that may never end


def reading(clock: str, iso_time: str) -> float:
    """What a clock of the module `time` shows when a test has fixed it."""
    seconds = _moment(iso_time).timestamp()
    return int(seconds) * 10**9 if clock.endswith("_ns") else seconds


def date_reading(form: str, iso_time: str) -> datetime.date:
    """What `now` or `today` gives then: a "date", or a moment that is "naive" or in "utc"."""
    moment = _moment(iso_time)
    return moment.date() if form == "date" else moment if form == "utc" else moment.replace(tzinfo=None)


def clock_target(clock: str) -> tuple[str, str, str]:
    """The dotted name to patch. For a class of dates, also its method and the form of that method's result."""
    name, _, form = clock.partition(" ")
    owner, _, method = name.rpartition(".")
    return (owner, method, form) if form else (name if owner else f"time.{name}", "", "")


def _moment(iso_time: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(iso_time.replace("Z", "+00:00"))


def template(member: str, arguments: int) -> str:
    """Empty where a plain call is the way."""
    if member.endswith(SETTER):
        return f"{{0}}.{member[:-1]} = {{1}}" if arguments == 1 else ""
    found = EXPRESSIONS.get(member) or STATEMENTS.get(member, "")
    return found if f"{{{arguments}}}" in found and f"{{{arguments + 1}}}" not in found else ""


def is_statement(member: str) -> bool:
    return member in STATEMENTS or member.endswith(SETTER)
