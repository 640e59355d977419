"""The parts of a scenario, and the helpers that supply them.

    environment, files, doubles        driver                     readings
    arrange                            act                        assert

The core reads these rows, and proposes only the kinds that an adapter lists in its `Abilities`. So a new double or
driver is one row here, and an implementation in the one language that has it.
"""

from dataclasses import dataclass
from typing import Literal

Part = Literal[
    "environment",  # stands first, in a `Let` with no name, and lasts until the test ends
    "file",  # a path in the one temporary folder that the test creates. One name is one file
    "double",  # stands in for a collaborator
    "set-up",  # what the project's own tests are given
    "driver",  # acts, or listens to the act, in another way than by a call
    "reading",  # what the act left outside any variable
]
_ALL = 99


@dataclass(frozen=True)
class Kind:
    part: Part
    gives: str = ""  # one of code.TYPES
    noun: str = ""  # in a title
    variable: str = ""  # what a test calls it
    fixed: int = 1  # so many of its first arguments say what it is, and search and shrinking leave them alone
    is_recorder: bool = False  # what the code does to it can be asserted
    has_entries: bool = False  # a test calls the project's entry points as its methods


KINDS = {
    "fix_clock": Kind("environment", fixed=_ALL),  # (ISO time, clocks that are set singly). Once more: time passes
    "fix_random": Kind("environment"),  # (first value)
    "fix_platform": Kind("environment", fixed=_ALL),  # (one of surroundings.PLATFORMS, what the code asks for it, ...)
    "set_variable": Kind("environment"),  # (name, text or null)
    "clear_variables": Kind("environment"),
    "enter_folder": Kind("environment"),  # (path)
    "fix_arguments": Kind("environment", fixed=0),  # (), or (ListOf words): the command line
    "feed_input": Kind("environment", fixed=0),  # (ListOf lines): what the user types
    "capture_output": Kind("environment"),
    "expect_warning": Kind("environment", fixed=_ALL),  # (class, words): one that the runner would make an error
    "trap_exit": Kind("environment"),  # exiting the process throws instead
    "restore_globals": Kind("environment"),  # changes to built-in types are undone
    "stub": Kind("environment", fixed=2),  # (dependency, member, Func). Only in stored sessions: see "replace"
    #
    "temp_file": Kind("file", "path", "a file", "file"),  # (name, content)
    "temp_folder": Kind("file", "path", "a folder", "folder", fixed=2),  # (name, Record of relative name to content)
    "temp_path": Kind("file", "path", "a path", "target"),  # (name): nothing is created
    #
    "spy": Kind(
        "double", "function", "a function", "callback", fixed=0, is_recorder=True
    ),  # (reply, ...), with "calls"
    "double": Kind("double", "object", "an object", "collaborator", is_recorder=True),  # (class or null, Record)
    "replace": Kind("double", fixed=2),  # (owner, member, reply, ...), in a named `Let`, with "calls"
    "replace_import": Kind("double", fixed=2),  # the same, for code that takes its own copy as it loads
    "response": Kind("double", "", "a response", "response", fixed=2),  # (HTTP client, status, body)
    "process": Kind("double", "", "a process", "child", fixed=2),  # (what starts it, exit code, output)
    "instance": Kind("double", "", "an object", "instance"),  # (class, Record): a real model, with those fields
    "error_with": Kind("double", "error", "an error", "error"),  # (error, Record of more members)
    "writable": Kind("double", "stream", "a stream", "output", is_recorder=True),
    "readable": Kind("double", "stream", "a stream", "input"),  # (ListOf chunks)
    "server": Kind("double", "url", "a URL", "url"),  # (status, body), on the loopback
    "inherit": Kind("double", "object", "an object", "instance"),  # (prototype, Record): a receiver
    "open_file": Kind("double", "number", "an open file", "fd", fixed=0),  # (file): its descriptor
    "path_object": Kind("double", "Path"),  # (file): the same path, where a language has a class for paths
    "define_class": Kind("double", "type"),  # (name, ListOf bases, Record of members), in a `Let`. A Func is a method
    "field": Kind("double"),  # (type), or (type, default): a member of such a class, which it takes by name
    "generic": Kind("double", "type"),  # (type, argument, ...), as "list of that class". After null: an optional one
    #
    "project_fixture": Kind("set-up", fixed=_ALL),  # (name, a file in its language)
    "row": Kind(
        "set-up", noun="a row", variable="row", fixed=2
    ),  # (model, session or null, Record): in a test database
    "joined": Kind("set-up", "string", "a text", "text", fixed=_ALL),  # (part, ...): a text, of values that a run gives
    "application": Kind("set-up", variable="app"),  # (framework): one that has nothing in it
    "request_context": Kind("set-up", variable="context"),  # (application, Record of a Record for each of its groups)
    #
    "http_client": Kind("driver", variable="client", fixed=_ALL, has_entries=True),  # (framework, application)
    "command_runner": Kind("driver", variable="runner", fixed=_ALL, has_entries=True),  # (framework, program)
    "component": Kind(
        "driver", variable="view", fixed=_ALL, has_entries=True
    ),  # (framework, it, its optional texts...)
    "hook": Kind("driver", variable="result", fixed=_ALL, has_entries=True),  # (framework, it), with its "current"
    "request": Kind("driver", variable="exchange"),  # (handler, method, path, Record of headers), with its "reply"
    "watch_events": Kind("driver", variable="events"),  # (emitter): a growing list of [name, *arguments]
    "watch_stream": Kind("driver", variable="chunks"),  # (stream): a growing list of chunks
    #
    "read_file": Kind("reading", "string", variable="content"),  # (name)
    "list_files": Kind("reading", "array", variable="files"),  # sorted relative names. Folders end in "/"
    "on_screen": Kind("reading", fixed=_ALL),  # (role or "text", name, "count" or a state such as "disabled")
    "printed": Kind("reading", "string", variable="output"),  # it ends the capture
}
