"""Values in a few words, for titles."""

import re
from collections.abc import Sequence

from jstc_tui.domain.case import Check, Export, Fixture, Func, ListOf, Lit, Raw, Record, Value, fixture_of
from jstc_tui.domain.code import without_item_types

_KINDS_OF_TEXT = {
    r"\s+": "blank text",
    r"-?\d+(\.\d+)?": "a numeric string",
    r"[a-z]+://[^\s?]+\?\S+": "a URL with a query",
    r"[a-z]+://\S+": "an absolute URL",
    r"[\w.+-]+@[\w-]+(\.[\w-]+)+": "an email address",
    r"((25[0-5]|2[0-4]\d|1?\d?\d)(\.(?!$)|$)){4}": "an IPv4 address",
    r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}": "a UUID",
    r"\d{4}-(0\d|1[0-2])-[0-3]\d(T\S+)?": "an ISO date",
    r".*<(\w+)[^>]*>.*</\1>.*": "markup",
    r".*\S.*\n.*\S.*": "several lines",
    r".*[^\x00-\x7f].*": "non-ASCII text",
}
# What a text may have besides being of a kind.
_TRAITS = {
    r"[a-z]+://\S+#\S+": "a URL with a fragment",
    r"[a-z]+://[^\s/]+:\d+\S*": "a URL with a port",
    r"//\w\S+": "a URL with no scheme",
    r"\.\.?/\S+": "a relative path",
    r"v?\d+\.\d+\.\d+-\S+": "a pre-release version",
    r".*\S *\n *\n\s*\S.*": "text with a blank line",
    r".*\S\r\n.*": "Windows line ends",
    r" +\S.*\S +": "text with spaces around it",
    r"[a-z]+([A-Z][a-z]+)+": "camel case",
    r"[a-z]+(_[a-z]+)+": "snake case",
    r"[a-z]+(-[a-z]+)+": "words with dashes",
    r"[A-Z]{2,}([ _][A-Z]+)*": "upper case",
    r"[A-Za-z ]+[,!?;][A-Za-z ,!?;]*": "text with punctuation",
    r'[^{<\[]*"[^"]+".*': "text with quotes",
}
_CLASSES = {"regexp": "regular expression", "bigint": "BigInt", "ndarray": "NumPy array"}


def article(noun: str) -> str:
    if noun in ("null", "undefined", "bytes"):
        return noun
    vowel = noun[:1].lower() in "aeio" or noun.lower().startswith(("un", "up"))
    return f"{'an' if vowel else 'a'} {noun}"


def listing(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def brief(value: Value, longest: int = 24) -> str:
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


def wording_of(check: Check | None) -> str:
    """The text that it expects, as the message of an error or as output, whole or by a pattern."""
    expected = dict(getattr(check.expected, "fields", ())).get("message", check.expected) if check else None
    if isinstance(expected, Raw):
        found = re.search(r"""(?<=[/'"]).+(?=[/'"])""", expected.source)
        expected = Lit(found[0] if found else "")
    elif not (check and check.op == "matches"):
        return str(expected.value) if isinstance(expected, Lit) and isinstance(expected.value, str) else ""
    text = re.sub(r"\\+(?=\W)", "", str(getattr(expected, "value", "")))
    return text if text[:1].isalpha() else text.partition(" ")[2]  # after the end of a path


def opening(text: str) -> str:
    """Up to where its particulars begin."""
    return re.split(r"\n|\s*[.:,;] | \(", text.strip())[0].rstrip(".:' ")


def emptiness(value: Value) -> str:
    """The words for a value that holds nothing."""
    match value:
        case Lit(""):
            return "an empty string"
        case ListOf(()) | Raw("()"):
            return "an empty array"
        case Record(()) | Raw("Object.create(null)"):
            return "an empty object"
        case Lit(None) | Raw("undefined"):
            return brief(value)
        case Raw("set()" | "new Set()" | "new Map()", kind):
            return f"an empty {kind}"
        case Fixture("temp_file", (_, Lit(""))):
            return "an empty file"
        case Fixture("temp_folder", (_, Record(()))):
            return "an empty folder"
    return ""


def kind_of(value: Value) -> str:
    """What sort of thing it is. Nothing for a text of no known sort."""
    match value:
        case Lit(str(text)):
            kinds = (kind for pattern, kind in _KINDS_OF_TEXT.items() if re.fullmatch(pattern, text[:400], re.DOTALL))
            return next(kinds, "")
        case Lit(bool()):
            return "a boolean"
        case Lit(int() | float() as number):
            return "a negative number" if number < 0 else "a number"
        case ListOf(items):
            return "a nested array" if any(isinstance(item, ListOf) for item in items) else "an array"
        case Record(fields):
            return "a nested object" if any(isinstance(field, Record) for _, field in fields) else "an object"
        case Raw("NaN" | "Infinity" | "-Infinity" as source):
            return source
        case Raw(_, kind) if kind:
            noun = without_item_types(kind)
            return article(_CLASSES.get(noun, noun))
        case Fixture("temp_folder", (_, Record(files))) if any("/" in name for name, _ in files):
            return "nested folders"
        case Fixture("server", (Lit(status), *_)):
            return f"a server that answers {status}"
        case Fixture("define_class", (_, _, Record(members))):
            return f"a class with {listing([key for key, _ in members[:2]])}" if members else "a class"
        case Fixture("path_object", (path,)):
            return kind_of(path)
        case Fixture():
            return value.role.noun
        case Func():
            return "a function"
        case Export(_, (*_, name)):
            return name
    return ""


def traits_of(value: Value) -> list[str]:
    text = value.value if isinstance(value, Lit) and isinstance(value.value, str) else ""
    return [trait for pattern, trait in _TRAITS.items() if re.fullmatch(pattern, text[:400], re.DOTALL)]


def is_function(value: Value) -> bool:
    is_written = isinstance(value, Raw) and value.type == "function"
    return is_written or isinstance(value, Func) or fixture_of(value, "spy") is not None


def is_nothing(check: Check) -> bool:
    return check.op == "equals" and emptiness(check.expected) in ("null", "undefined")


def is_blank(value: Value) -> bool:
    return value in (Lit(False), Lit(0), Lit(-1)) or bool(emptiness(value))
