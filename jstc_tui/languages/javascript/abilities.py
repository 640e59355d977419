"""What JavaScript's tests can do. harness/support.cjs has a function for each fixture."""

import re

from jstc_tui.domain.abilities import Abilities, Streams, Syntax, Trials
from jstc_tui.domain.case import ListOf, Lit, Raw
from jstc_tui.languages.javascript.frameworks import node_http
from jstc_tui.languages.worker import raws

_FIXTURES = """
    fix_clock fix_random set_variable clear_variables enter_folder fix_arguments capture_output trap_exit
    restore_globals stub double replace replace_import response process instance error_with
    temp_file temp_folder temp_path open_file spy writable readable server inherit watch_events watch_stream
    read_file list_files printed request http_client component hook on_screen
"""
_SAMPLES = {
    "undefined": raws("undefined", "undefined"),
    "number": raws("number", "NaN", "Infinity"),
    "bigint": raws("bigint", "10n"),
    "error": raws("error", "new Error('boom')", "new TypeError('wrong type')"),
    "date": raws("date", "new Date('2020-01-15T10:30:00Z')", "new Date(0)"),
    "regexp": raws("regexp", "/a/", "/\\.txt$/", "/^\\d+$/g", "/./"),
    "buffer": raws("buffer", "Buffer.from('hello')", "new Uint8Array([1, 2, 3])", "new Uint8Array([1, 2]).buffer"),
    "promise": raws("promise", "Promise.resolve(1)", "new Promise(() => {})"),
    "map": raws("map", "new Map([['a', 1]])", "new Map()"),
    "set": raws("set", "new Set(['a', 'b'])", "new Set()"),
    "function": raws(
        "function",
        "(a, b) => a + b",
        "(n) => n > 1",
        "(n) => n * 2",
        "function* () { return yield Promise.resolve(1); }",
        "class Sample {}",
    ),
    "object": raws("object", "Object.create(null)", "Symbol.iterator", "new String('text')", "new Number(1)"),
}
_SYNTAX = Syntax(
    receiver=re.compile(r"\bthis\."),
    borrows_receiver=re.compile(r"this\.|= this"),
    callback=re.compile(r"function ?\(|.{0,38}=>", re.DOTALL),
    special=re.compile("__proto__"),
    exit=re.compile(r"process\.exit\((\d+)\)"),
    nouns=((re.compile(r"^(?:new )?([A-Z]\w+)(?:\.from)?\("), ""),),
    regexp=lambda pattern: Raw("/" + pattern.replace("/", "\\/") + "/", "regexp"),
)
_STREAMS = Streams(("write", "end"), "on", "emit", ("error", "data", "end", "close"))
_POLLUTING = '{"__proto__":{"polluted":true}}'
_TRIALS = Trials(
    append="push",
    long={
        "string": Raw("'a'.repeat(20000)", "string"),
        "string array": Raw("Array(20000).fill('a')", "array"),
        "number array": Raw("Array(20000).fill(1)", "array"),
    },
    deep={
        "array": Raw("Array(20000).fill().reduce((inner) => [inner], [])", "array"),
        "object": Raw("Array(20000).fill().reduce((inner) => ({ inner }), {})", "object"),
    },
    inherited=("constructor",),
    intrusions=(
        *map(Lit, ("__proto__.polluted", "__proto__", "__proto__/polluted", "constructor.prototype.polluted")),
        *map(Lit, ("__proto__.polluted=yes", "__proto__[polluted]=yes", "[__proto__]\npolluted=yes", _POLLUTING)),
        ListOf((Lit("__proto__"), Lit("polluted"))),
        Raw(f"JSON.parse('{_POLLUTING}')", "object"),
        Raw("{ '__proto__.polluted': true }", "object"),
    ),
    shared_members=Raw("Object.keys(Object.prototype)", "array"),
    variable=lambda name: Raw(f"globalThis.{name}"),
)
ABILITIES = Abilities(
    frozenset(_FIXTURES.split()), _SAMPLES, _SYNTAX, (node_http.DRIVER,), streams=_STREAMS, trials=_TRIALS
)
