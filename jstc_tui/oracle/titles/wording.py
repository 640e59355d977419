"""Values and checks in a few words, for titles."""

from collections.abc import Sequence

from jstc_tui.domain.case import Check, Export, Fixture, Func, ListOf, Lit, Raw, Record, Ref, Value, fixture_of
from jstc_tui.domain.text import counted

Known = dict[tuple[str | int, ...], Check]  # what is asserted of each path into a variable

LONGEST = 80  # of a title
SOMETHING = "a value"  # where nothing more can be said


def article(noun: str) -> str:
    if noun in ("null", "undefined"):
        return noun
    vowel = noun[:1].lower() in "aeio" or noun.lower().startswith(("un", "up"))
    return f"{'an' if vowel else 'a'} {noun}"


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def brief(value: Value, longest: int = 28) -> str:
    """The value itself if it is short enough to read at a glance, else nothing."""
    text = ""
    match value:
        case Lit(None):
            text = "null"
        case Lit(bool(truth)):
            text = str(truth).lower()
        case Lit(str(string)):
            text = repr(string)
        case Lit(number):
            text = repr(number).removesuffix(".0")
        case Raw(source) if source.isprintable():
            text = source
        case ListOf(items) if all(parts := [brief(item, longest) for item in items]):
            text = f"[{', '.join(parts)}]"
        case Record(fields) if all(brief(item, longest) for _, item in fields):
            parts = [f"{key if key.isidentifier() else repr(key)}: {brief(item, longest)}" for key, item in fields]
            text = f"{{ {', '.join(parts)} }}" if fields else "{}"
    return text if len(text) <= longest else ""


def describe(value: Value) -> str:
    match value:
        case Lit(""):
            return "an empty string"
        case ListOf(()):
            return "an empty array"
        case Record(()):
            return "an empty object"
        case Raw(_, "function"):
            return "a function"
        case _ if text := brief(value):
            return text
        case Lit(str(string)):
            return repr(string[:22] + "...") if string[:22].isprintable() else "a string"
        case ListOf((item,)) if describe(item) != SOMETHING and not isinstance(item, ListOf):
            return f"an array holding {describe(item)}"
        case ListOf(items):
            return f"an array of {counted(len(items), 'item')}"
        case Record(fields):
            keys = listing([key for key, _ in fields])
            return f"an object with {keys if len(keys) <= 28 and keys.isprintable() else counted(len(fields), 'key')}"
        case Raw(_, kind) if kind:
            return article(kind)
        case Fixture("temp_file", (_, Lit(str()) as content)) if brief(content):
            return f"a file holding {brief(content)}" if content.value else "an empty file"
        case Fixture("server", (Lit(status), *_)):
            return f"a server that answers {status}"
        case Fixture("define_class", (_, _, Record(members))):
            return f"a class with {listing([key for key, _ in members[:3]])}" if members else "a class"
        case Fixture() if value.role.noun:
            return value.role.noun
        case Func():
            return "a function"
        case Export(_, (*_, name)):
            return name
    return SOMETHING


def expectation(check: Check) -> str:
    """What the check says its subject is."""
    match check.op, check.expected:
        case "close", Lit(int(number) | float(number)):
            return f"about {number:.4g}"
        case "length", Lit(int(length)):
            return f"a value of length {length}"
        case (("type" | "instance"), (Lit(str(name)) | Raw(name) | Export(_, (*_, name)))) if name != "default":
            return article(name)
        case "type" | "instance", _:
            return "an instance"
        case "matches", Lit(str(pattern)) if len(pattern) <= 28 and pattern.isprintable():
            return f"text matching /{pattern}/"
        case "matches", pattern:
            return f"text matching {brief(pattern) or 'a pattern'}"
        case "ok", _:
            return "a truthy value"
        case "same", Ref():
            return "the same object"
    return describe(check.expected)


def path_text(path: Sequence[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def is_function(value: Value) -> bool:
    return isinstance(value, Func) or fixture_of(value, "spy") is not None


def is_nothing(check: Check) -> bool:
    undefined = isinstance(check.expected, Raw) and "undefined" in (check.expected.type, check.expected.source)
    return check.op == "equals" and (undefined or check.expected == Lit(None))


def is_blank(value: Value) -> bool:
    return value in (Lit(None), Lit(False), Lit(""), ListOf(), Record()) or brief(value) == "undefined"


def is_error(known: Known, path: tuple[str | int, ...]) -> bool:
    if (check := known.get(path)) and isinstance(check.expected, Raw):
        return check.expected.type == "error"
    named = check is not None and check.op in ("instance", "type") and expectation(check).lower().endswith("error")
    return named or (path[-1] == 0 and any((*path, member) in known for member in ("message", "code")))


def known_length(known: Known, path: tuple[str | int, ...]) -> int | None:
    match known.get(path) or known.get((*path, "length")):
        case Check(_, "equals", ListOf(items)):
            return len(items)
        case Check(_, "equals" | "length", Lit(int(length))):
            return length
    return None
