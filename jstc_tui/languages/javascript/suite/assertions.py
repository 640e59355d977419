"""Checks in the two dialects: node:assert, and the `expect` of Jest and Vitest."""

import math
import re
from collections.abc import Callable

from jstc_tui.domain.case import TOLERANCE, Check, Lit, Raw, Record, Value
from jstc_tui.languages.javascript.suite.layout import Block, Code, Group, Style, arrow, call, flat

_PRIMITIVE = re.compile(r"undefined|NaN|-?Infinity|-0|-?\d+n")
_NO_PROTOTYPE = "{ __proto__: null, "  # node:assert compares prototypes, and `toEqual` does not
_CLASS = re.compile(r"(\w*Error|Map|Set|Date|RegExp|Buffer|URL)")


def _is_primitive(value: Value) -> bool:
    return isinstance(value, Lit) or (isinstance(value, Raw) and _PRIMITIVE.fullmatch(value.source) is not None)


def _is_pattern(value: Value) -> bool:
    return isinstance(value, Raw) and (value.type == "regexp" or value.source.startswith("/"))


def _says_nothing(expected: Value) -> bool:
    return expected in (Record(), Lit(None))


def _decimals(expected: Value) -> int:
    """How many decimal places two numbers that are close share, at the least."""
    size = abs(expected.value) if isinstance(expected, Lit) and isinstance(expected.value, int | float) else 1
    return math.floor(1e-9 - math.log10(TOLERANCE * max(TOLERANCE, size))) if size < math.inf else 0


class Assert:
    """`code` renders a value."""

    def __init__(self, code: Callable[[Value], Code], style: Style) -> None:
        self.code, self.style = code, style

    def check(self, check: Check, subject: Code, receiver: Code) -> Code:
        """`receiver` is the subject in a form that a member can follow."""
        expected = check.expected
        match check.op:
            case "equals" if not _is_primitive(expected):
                return self.equal(subject, self.code(expected))
            case "close":
                return self.close(subject, self.code(expected), _decimals(expected))
            case "length":
                return self.same((receiver, ".length"), self.code(expected))
            case "type" if expected == Lit("array"):
                return self.ok(call("Array.isArray", subject))
            case "type":
                return self.same(("typeof ", receiver), self.code(expected))
            case "instance" if isinstance(expected, Lit):
                return self.named_instance(subject, receiver, str(expected.value))
            case "instance":
                return self.instance(subject, self.code(expected))
            case "matches":
                return self.matches(subject, self._pattern(expected))
            case "ok":
                return self.ok(subject)
            case "throws":
                return self.throws(arrow(subject), expected)
            case "rejects":
                return ("await ", self.rejects(subject, expected))
        return self.same(subject, self.code(expected))

    def _pattern(self, expected: Value) -> Code:
        if not (isinstance(expected, Lit) and isinstance(text := expected.value, str)):
            return self.code(expected)
        if not text or not text.isprintable():
            return call("new RegExp", self.code(expected))
        return "/" + re.sub(r"\\.|/", lambda found: "\\/" if found[0] == "/" else found[0], text) + "/"

    def same(self, subject: Code, expected: Code) -> Code:
        return call("assert.strictEqual", subject, expected)

    def equal(self, subject: Code, expected: Code) -> Code:
        return call("assert.deepStrictEqual", subject, expected)

    def close(self, subject: Code, expected: Code, decimals: int) -> Code:
        text = flat(expected)
        difference = f" + {text[1:]}" if re.fullmatch(r"-[\d.e-]+", text) else (" - ", expected)
        return self.ok((call("Math.abs", (subject, difference)), f" < 1e{-decimals}"))

    def instance(self, subject: Code, expected: Code) -> Code:
        return self.ok((subject, " instanceof ", expected))

    def named_instance(self, subject: Code, receiver: Code, name: str) -> Code:
        if name == "Error" or (_CLASS.fullmatch(name) and not name.endswith("Error")):
            return self.instance(subject, name)
        return self.same((receiver, ".constructor.name"), self.style.string(name))

    def matches(self, subject: Code, pattern: Code) -> Code:
        return call("assert.match", subject, pattern)

    def ok(self, subject: Code) -> Code:
        return call("assert.ok", subject)

    def throws(self, function: Code, expected: Value) -> Code:
        return call("assert.throws", function, *self._validator(expected))

    def rejects(self, promise: Code, expected: Value) -> Code:
        return call("assert.rejects", promise, *self._validator(expected))

    def survives(self, function: Code, awaits: bool) -> Code:
        return call("await assert.doesNotReject" if awaits else "assert.doesNotThrow", function)

    def _validator(self, expected: Value) -> tuple[Code, ...]:
        if _says_nothing(expected):
            return ()
        code = self.code(expected)
        if isinstance(expected, Record) or _is_pattern(expected):
            return (code,)
        if _is_primitive(expected) and flat(code) != "NaN":
            return (arrow(("thrown === ", code), "thrown"),)
        return (arrow(Block((self.equal("thrown", code), "return true")), "thrown"),)


class Expect(Assert):
    """Jest runs tests in a realm of their own, so nothing here compares Node's classes by identity."""

    def _expect(self, subject: Code, matcher: str, *args: Code) -> Code:
        return call((call("expect", subject), f".{matcher}"), *args)

    def same(self, subject: Code, expected: Code) -> Code:
        return self._expect(subject, "toBe", expected)

    def equal(self, subject: Code, expected: Code) -> Code:
        if isinstance(expected, str) and expected.startswith(_NO_PROTOTYPE):
            expected = expected.replace(_NO_PROTOTYPE, "{ ", 1)
        return self._expect(subject, "toEqual", expected)

    def close(self, subject: Code, expected: Code, decimals: int) -> Code:
        return self._expect(subject, "toBeCloseTo", expected, str(decimals - 1))

    def instance(self, subject: Code, expected: Code) -> Code:
        return self._expect(subject, "toBeInstanceOf", expected)

    def named_instance(self, subject: Code, receiver: Code, name: str) -> Code:
        return self.same((receiver, ".constructor.name"), self.style.string(name))

    def matches(self, subject: Code, pattern: Code) -> Code:
        return self._expect(subject, "toMatch", pattern)

    def ok(self, subject: Code) -> Code:
        return self._expect(subject, "toBeTruthy")

    def throws(self, function: Code, expected: Value) -> Code:
        match expected:
            case Record((("message", Lit(str()) | Raw() as message),)):
                return self._expect(function, "toThrow", self.code(message))
            case Record((_, *_)):
                return self._expect(function, "toThrow", call("expect.objectContaining", self._fields(expected)))
            case Lit(str()) | Raw(_, "regexp"):
                return self._expect(function, "toThrow", self.code(expected))
        return self._expect(function, "toThrow")

    def rejects(self, promise: Code, expected: Value) -> Code:
        if _says_nothing(expected):
            return self._expect(promise, "rejects.toBeDefined")
        if isinstance(expected, Record):
            return self._expect(promise, "rejects.toMatchObject", self._fields(expected))
        return self._expect(
            promise, "rejects.toThrow" if _is_pattern(expected) else "rejects.toEqual", self.code(expected)
        )

    def survives(self, function: Code, awaits: bool) -> Code:
        if awaits:
            return ("await ", self._expect(("(", function, ")()"), "resolves.toBeUndefined"))
        return self._expect(function, "not.toThrow")

    def _fields(self, expected: Record) -> Code:
        def matcher(value: Value) -> Code:
            return call("expect.stringMatching", self.code(value)) if _is_pattern(value) else self.code(value)

        return Group("{", tuple((f"{self.style.key(key)}: ", matcher(value)) for key, value in expected.fields), "}")
