"""Whatever a project or a model writes stays text, wherever it is shown."""

import json
import random
import unicodedata
from io import StringIO
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from jstc_tui.domain import events as ev
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index, Skipped
from jstc_tui.domain.facts import Evidence
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.domain.tests import Suspect, Test
from jstc_tui.domain.text import markdown_code, markdown_text, safe
from jstc_tui.oracle.suspects import report
from jstc_tui.session import reports
from jstc_tui.ui.cli.output import event_data, print_json, say, table
from jstc_tui.ui.views.text import code_rows, line, paragraph

PIECES = [
    *"\\`*_[]<>|&~$#@!:-+=.()\"' \n\r\t\0\a\b\x1b\x7f\x85\x9b\u2028\u202e\ufeff\uffff\ud800é日😀a1",
    "\x1b[2J", "\x1b]0;title\a", "\x1b]8;;https://example.com\x1b\\", "\x1bP", "[bold red]", "[/]", "[link=x]",
    ":smile:", "<b>", "</testcase>", "<!--", "]]>", "&amp;", "&#27;", "```", "\n```\n", "~~~", "**", "1. ", "\n# ",
    "\n---\n", "    ", "![a](b)", "https://example.com", "www.example.com", "\nend_of_record\n",
]  # fmt: skip
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(params=range(3))
def texts(request):
    chance = random.Random(request.param)
    drawn = ("".join(chance.choices(PIECES, k=chance.randint(1, 8))) for _ in range(120))
    return [text for text in drawn if safe(text).strip()]


def is_inert(text):
    obeyed = (char for char in text if char != "\n" and unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp"))
    return not any(obeyed) and "\u202e" not in text


def one_line(text):
    return " ".join(safe(text).split())


def project_with(text):
    function = Function("id", text, text, 1, 2, "")
    index = Index(text, functions=(function,), skipped=(Skipped(text, text),))
    goals = Goals([Goal(0, "function", text, 1), Goal(1, "statement", text, 1)])
    suspect = Suspect("s", "id", "crash", text, Case(()), Evidence(text, 1), votes=((text, True),))
    return index, goals, [Test("t", "id", text, Case(()), "search")], [suspect]


def outline(markdown):
    """Its blocks and inline markup, without the text."""
    tokens = MARKDOWN.parse(markdown)
    return [[token.type, *(child.type for child in token.children or () if child.type != "text")] for token in tokens]


def test_junit_reads_back(texts):
    for text in texts:
        index, _, tests, suspects = project_with(text)
        root = ElementTree.fromstring(reports.junit(index, tests, suspects, {"t": text}).encode())
        assert [one.tag for one in root.iter()] == [
            "testsuites",
            "testsuite",
            "testcase",
            "failure",
            "testcase",
            "skipped",
        ]
        assert root.find(".//testcase").get("name") == root.find(".//failure").get("message") == safe(text)


def test_lcov_keeps_one_record_a_file(texts):
    for text in texts:
        trace = reports.lcov(*project_with(text)[:2], {0})
        assert is_inert(trace) and len(trace.splitlines()) == 12


def test_markdown_renders_text_as_it_reads(texts):
    for text in texts:
        for frame in ("{}", "- {}", "# {}"):
            (inline,) = (token for token in MARKDOWN.parse(frame.format(markdown_text(text))) if token.children)
            assert [(child.type, child.content) for child in inline.children] == [("text", one_line(text))]
        (block,) = MARKDOWN.parse(markdown_code(safe(text)))
        assert block.content == safe(text).strip("\n") + "\n"


def test_text_adds_no_markup_to_a_summary_or_a_bug_report(texts):
    def documents(text):
        index, goals, tests, suspects = project_with(text)
        return reports.markdown(index, goals, {0}, tests, suspects), report(suspects[0], index.functions[0], text)

    plain = [outline(document) for document in documents("plain")]
    for text in texts:
        assert [outline(document) for document in documents(text)] == plain, text
        assert all(map(is_inert, documents(text)))


def test_json_is_one_line_that_reads_back(texts, capsys):
    for text in texts:
        print_json(event_data(ev.Notice(text)))
    out = capsys.readouterr().out
    assert is_inert(out) and [json.loads(one)["text"] for one in out.splitlines()] == texts


def test_the_terminal_obeys_none_of_it(texts, capsys):
    console = Console(file=StringIO(), width=400, color_system=None)  # with markup and emoji codes on
    for text in texts:
        say(text)
        for row in (*paragraph(text), *code_rows(text, "a.js")):
            console.print(row.text)
        with console.capture() as printed:
            console.print(line(text), end="")
        assert printed.get() == safe(text).replace("\n", " ")
    assert is_inert(console.file.getvalue()) and is_inert(capsys.readouterr().out)
    table(["File", "Tests"], [[text, 1] for text in texts])
    out = capsys.readouterr().out
    assert is_inert(out) and len(out.splitlines()) == len(texts) + 1


def test_ordinary_text_is_left_alone():
    text = "returns [bold]déjà vu[/] for <b> & 日本語 😀\nsecond line"
    assert (
        safe(text) == text and markdown_text("src/my-cart.js: total (in cents)") == "src/my-cart.js: total (in cents)"
    )
