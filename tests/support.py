"""Helpers that several packages' tests share."""

import subprocess
import sys
from dataclasses import replace

from jstc_tui import wiring
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Case
from jstc_tui.domain.errors import Cancelled
from jstc_tui.domain.model import Reply
from jstc_tui.domain.settings import Settings
from jstc_tui.engine.session import Session
from jstc_tui.oracle.assertions import Assertions

# The last branch needs an input that no search finds, so only a model or a person can reach it.
GRADES = """\
const { createHash } = require('crypto');

/**
 * The grade for a score.
 * @param {number} score
 * @example
 * grade(95); // => 'A'
 */
function grade(score) {
  if (score >= 90) return 'A';
  return 'B';
}

function unlock(word) {
  const digest = createHash('sha1').update(String(word)).digest('hex');
  if (digest.startsWith('5bcaff7f')) {
    return 'open';
  }
  return 'shut';
}

module.exports = { grade, unlock };
"""
PASSWORD = "open sesame"


class ScriptedModel:
    """Answers with each of `replies` in turn, and then with the last one for ever.

    A reply is a text, a list of samples, an exception to raise, or a function from the request to any of those.
    """

    name = "scripted"
    context_size = 4096

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def count_tokens(self, text):
        return len(text) // 4 + 1

    def complete(self, request, on_text=None, cancelled=None):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        texts = ((reply,) if isinstance(reply, str) else tuple(reply))[: request.samples]
        for sample, text in enumerate(texts):
            if cancelled and cancelled():
                raise Cancelled
            if on_text:
                on_text(sample, text)
        return Reply(texts, self.count_tokens(request.user), sum(map(self.count_tokens, texts)))

    def close(self):
        pass


def string_call(request, text):
    """The reply that completes a call with one string, whether or not the prompt has opened its quote."""
    return f"{text}')" if request.prefill.endswith("'") else f"'{text}')"


def write_project(folder, files=None):
    """By default, a project whose index.js is GRADES."""
    return write_files(folder, {"package.json": '{"name": "sample"}', **(files or {"index.js": GRADES})})


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def scripted_session(project, home, model=None, values=False, **settings):
    """A real session, with Node.js and the sandbox, whose model is the one given. Most scripts hold only code."""
    chosen = Settings(**settings)
    chosen = chosen if values else replace(chosen, without=(*chosen.without, "values"))
    ports = wiring.open_ports(project, chosen, home, print)
    ports = replace(ports, model=lambda choice: None if choice == "none" else model)
    return Session(ports.sessions.create(project), chosen, ports)


def jstc(*words, **options):
    """Runs the command in a process of its own."""
    command = [sys.executable, "-m", "jstc_tui", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **{"input": "", **options})


def saved_files(project):
    return {path.name: path.read_text() for path in sorted((project / "test" / "jstc").glob("*js"))}


def assertions(outcome):
    """What the oracle makes of a run. Every file counts as new."""
    return Assertions(Case(()), outcome.snapshot, Syntax()).all()
