"""What JavaScript's tests can do. harness/support.cjs has a function for each fixture."""

import re

from jstc_tui.domain.abilities import Abilities, Streams, Syntax
from jstc_tui.domain.case import Raw
from jstc_tui.languages.javascript.frameworks import node_http
from jstc_tui.languages.worker import raws

_FIXTURES = """
    fix_clock fix_random set_variable clear_variables fix_arguments capture_output trap_exit restore_globals stub
    double replace replace_import response process instance error_with
    temp_file temp_folder temp_path spy writable readable server inherit watch_events watch_stream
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
ABILITIES = Abilities(frozenset(_FIXTURES.split()), _SAMPLES, _SYNTAX, (node_http.DRIVER,), streams=_STREAMS)
