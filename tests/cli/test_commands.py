import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jstc_tui.domain import key
from tests.support import PASSWORD, saved_files, write_files, write_project

# Exported by release 0.1.0, from a run on tests.support.GRADES. Every later release must open it as it is.
FORMAT_1 = Path(__file__).parent / "session-format-1.json"


def test_version_help_and_mistakes(call, project):
    assert call("--version")[1].startswith("jstc 0.")
    assert all(name in call("--help")[1] for name in ("run", "repl", "compare", "sessions", "setup", "models"))
    assert call("help") == call("--help") and "...\n" not in call("--help")[1].partition("Commands:")[2]
    assert "Did you mean `jstc sessions`" in call("sesions")[2]
    code, _, err = call(project)
    assert code == 2 and "needs a terminal" in err


def test_opening_a_session_loads_no_parser_and_no_model(home, project):
    script = (
        "import sys, pathlib, jstc_tui.ui.cli.interactive as cli;"
        "cli.wiring.open_session(pathlib.Path(sys.argv[1])).close();"
        "print(*{'tree_sitter', 'esprima', 'llama_cpp', 'hnswlib', 'numpy', 'jinja2'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, project], text=True) == "\n"


def test_functions_and_context(call, project):
    listed = json.loads(call("functions", project, "--json")[1])
    assert [(f["name"], f["file"], f["line"]) for f in listed] == [("grade", "index.js", 9), ("unlock", "index.js", 14)]

    context = json.loads(call("context", project, "grade", "--json", "--model", "none")[1])
    assert "semantic" in {fact["agent"] for fact in context["facts"]} and "function grade" in context["prompt"]
    _, out, _ = call("context", project, "grade", "--without", "semantic", "--model", "none")
    assert "\nsemantic\n" not in out and "function grade" in out
    code, _, err = call("context", project, "grad", "--model", "none")
    assert code == 2 and "Did you mean grade" in err
    assert call("sessions", "list", project, "--json")[1].strip() == "[]"


def test_a_larger_prompt_has_room_for_the_users_template(call, project, tmp_path):
    template = tmp_path / "style.test.js"
    template.write_text("it('grades in our house style', () => { assert.equal(grade(1), 'B'); });\n")
    words = ("context", project, "grade", "--json", "--model", "none", "--templates", template, "--prompt-tokens")
    small, large = (json.loads(call(*words, tokens)[1]) for tokens in (150, 2000))
    assert small["room"] < large["room"]
    assert [fact["used"] for fact in large["facts"] if "our house style" in fact["text"]] == [True]


def test_compare_saves_nothing(call, project):
    code, out, _ = call("compare", project, "--model", "none", "--without", "search", "--steps", 12)
    assert code == 0 and [line[:19].strip() for line in out.splitlines()[1:]] == ["none", "none without search"]
    assert not saved_files(project)


def test_a_session_of_the_first_format_replays_and_resumes_elsewhere(call, project, tmp_path):
    id = call("sessions", "import", FORMAT_1, "--project", project)[1].strip()
    shown = json.loads(call("sessions", "show", id[:6], "--json")[1])
    assert shown["tested"] == ["grade", "unlock"] and shown["notes"][0]["text"] == "Ask Ali Baba."
    assert "=== user ===" in call("sessions", "show", id, "--steps")[1]
    assert PASSWORD in call("sessions", "watch", id)[1]
    assert not saved_files(project)

    assert call("sessions", "export", id, tmp_path / "again.json")[0] == 0
    assert json.loads((tmp_path / "again.json").read_text())["events"][-1]["_"] == "Imported"
    assert "belongs to" in call("run", write_project(tmp_path / "other"), "--session", id)[2]

    call("run", project, "--model", "none", "--without", "search")
    assert PASSWORD not in saved_files(project)["index.test.js"]  # nobody has asked for the imported tests
    call("run", project, "--model", "none", "--without", "search", "--session", id)
    assert PASSWORD in saved_files(project)["index.test.js"]

    assert call("sessions", "rm", id, "absent")[0] == 2 and id in call("sessions")[1]
    assert call("sessions", "rm", id)[0] == 0 and id not in call("sessions")[1]


def events(change):
    data = json.loads(FORMAT_1.read_text())
    return json.dumps({**data, "events": change(data["events"])})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: FORMAT_1.read_text()[:500], "not a whole JSON file"),
        (lambda: "[" * 100_000, "limit of 200 levels"),
        (lambda: events(lambda all: [*all, json.loads("[" * 199 + "]" * 199)]), "limit of 200 levels"),
        (lambda: "[]", "not a jstc session"),
        (lambda: FORMAT_1.read_text().replace('"format":1', '"format":99'), "newer jstc"),
        (lambda: events(lambda all: all[1:]), "does not start"),
        (lambda: events(lambda all: [*all, {"_": "Lit", "value": 1}]), "damaged"),
        (lambda: events(lambda all: [*all, {"_": "Rewound", "step": 9999}]), "do not fit"),
    ],
)
def test_a_bad_session_file_is_refused_and_leaves_nothing(call, project, tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text())
    code, _, err = call("sessions", "import", tmp_path / "bad.json", "--project", project)
    assert code == 2 and message in err and "bad.json" in err
    assert call("sessions", "list", project, "--json")[1].strip() == "[]"


def test_a_huge_session_file_is_refused_unread(call, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(1 << 34)  # a hole, which takes no room
    code, _, err = call("sessions", "import", tmp_path / "huge.json")
    assert code == 2 and "limit of 256 MB" in err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_session_that_passed_through_windows_is_imported(call, project, tmp_path, encoding):
    (tmp_path / "séance 1.json").write_text(FORMAT_1.read_text(), encoding, newline="\r\n")
    id = call("sessions", "import", tmp_path / "séance 1.json", "--project", project)[1].strip()
    assert json.loads(call("sessions", "show", id, "--json")[1])["tested"] == ["grade", "unlock"]


def test_no_command_passes_the_api_key_on(call, project, monkeypatch):
    monkeypatch.setattr(key, "_key", "")
    monkeypatch.setenv("JSTC_API_KEY", "secret")
    assert call("functions", project)[0] == 0 and "JSTC_API_KEY" not in os.environ


def test_one_cause_is_reported_once_and_generated_code_is_not_listed(call, tmp_path):
    files = {f"lib/user{n}.js": "require('./broken.js');\nexports.f = () => 1;\n" for n in range(5)}
    files |= {"lib/broken.js": "require('absent');\n", "lib/made.js": "// @generated\nexports.made = () => 1;\n"}
    files |= {"lib/own.js": "require('./made.js');\nexports.own = () => 1;\n"}
    _, output, errors = call("functions", write_files(tmp_path / "causes", files))
    assert (
        errors.count("absent") == 1 and "6 files (lib/broken.js:1, lib/user0.js:1, lib/user1.js:1 and 3 more)" in errors
    )
    assert "own" in output and "made" not in output
