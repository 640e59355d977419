"""What the usual ways out of a process answer: HTTP clients, child processes, prompts and the like."""

from __future__ import annotations

import importlib
import io
import json
import subprocess
from typing import Any

Node = dict[str, Any]

URL = "https://example.com"  # of a response, where its class wants one
BYTES = " bytes"  # ends the name of a way to start a process, where its output is not decoded
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options", "request", "send")
_OUTPUT = "hello\n"


def has_body(status: object, body: object) -> bool:
    """A test leaves out that of an error if it holds nothing."""
    return bool(body) or not (isinstance(status, int) and status >= 400)


def response(client: str, status: Any, body: Any) -> Any:
    """As suite/doubles.py spells it."""
    if type(status) is not int or not 200 <= status < (400 if client == "urllib" else 600):
        raise TypeError("no response has that status")
    content = (body if isinstance(body, str) else json.dumps(body)).encode() if has_body(status, body) else b""
    if client == "urllib":
        return importlib.import_module("urllib.response").addinfourl(io.BytesIO(content), {}, URL, status)
    library = importlib.import_module(client)
    if client == "httpx":
        sent = {"text" if isinstance(body, str) else "json": body} if content else {}
        return library.Response(status, **sent, request=library.Request("GET", URL))
    made = library.Response()
    made.status_code, made.raw = status, io.BytesIO(content) if has_body(status, body) else None
    return made


def process(api: str, code: Any, output: Any) -> Any:
    """As suite/doubles.py spells it."""
    is_checked = api.startswith("check_output")
    if type(code) is not int or not 0 <= code < (1 if is_checked else 256) or not isinstance(output, str):
        raise TypeError("no process ends like that")
    output = output.encode() if api.endswith(BYTES) else output
    return output if is_checked else subprocess.CompletedProcess([], code, output, output[:0])


def lit(value: object) -> Node:
    return {"_": "Lit", "value": value}


def fixture(kind: str, *args: Node) -> Node:
    return {"_": "Fixture", "kind": kind, "args": list(args)}


def double_of(cls: Node) -> Node:
    return fixture("double", cls, {"_": "Record", "fields": []})


def _error(source: str) -> Node:
    return {"_": "Raw", "source": source, "type": "error"}


def answers(package: str, member: str, is_text: bool, is_json: bool) -> list[Node]:
    """The usual success, and then failures. The flags say how the code reads a process's output and a response."""
    ok = fixture("response", lit(package), lit(200), {"_": "Record", "fields": []} if is_json else lit("hello"))
    failed = _error(f'subprocess.CalledProcessError(1, "program", {"b" * (not is_text)}"it failed")')
    if package == "requests" and member in _VERBS:
        return [ok, _error("requests.ConnectionError()"), _error("requests.Timeout()")]
    if package == "httpx" and member in _VERBS:
        return [ok, _error('httpx.ConnectError("refused")'), _error('httpx.ReadTimeout("timed out")')]
    if (package, member) == ("urllib", "urlopen"):
        statuses = ('404, "Not Found"', '500, "Server Error"')
        errors = [f'urllib.error.HTTPError("{URL}", {status}, {{}}, None)' for status in statuses]
        return [ok, *map(_error, errors), _error('urllib.error.URLError("refused")')]
    if package == "subprocess" and member in ("run", "check_output"):
        done = fixture("process", lit(member + BYTES * (not is_text)), lit(0), lit(_OUTPUT))
        return [done, failed, _error("FileNotFoundError()")]
    if package in ("jwt", "jose"):
        return [{"_": "Record", "fields": []}]
    if package in ("bcrypt", "werkzeug", "passlib"):
        return [lit(True), lit(False)]
    plain = {
        "check_call": [lit(0), failed],
        **dict.fromkeys(("call", "system"), [lit(0), lit(1)]),
        "which": [lit("/usr/bin/program"), lit(None)],
        "unix_getpass": [lit("secret"), lit("")],
    }
    return plain.get(member, []) if package in ("subprocess", "posix", "shutil", "getpass") else []
