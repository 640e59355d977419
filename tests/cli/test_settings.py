"""Flags, the environment, jstc.toml and the user's file."""

import codecs
import sys
from dataclasses import fields

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.ui.cli import cli, layers


@pytest.fixture
def user_file(tmp_path, monkeypatch, home):
    monkeypatch.setenv("JSTC_HOME", str(tmp_path))
    return tmp_path / "settings.toml"


@pytest.fixture
def chosen(project, user_file):
    """What `jstc run` is given, with this text as the project's file."""

    def parse(text, *flags):
        (project / "jstc.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return cli.get_command(None, "run").make_context("run", [*flags, str(project)]).params

    return parse


def test_flags_beat_the_environment_then_the_project_then_the_user(chosen, user_file, monkeypatch):
    user_file.write_text("seed = 1\nsteps = 1\nbudget = 1\nprompt_tokens = 1000\nreview = true\nno-sandbox = true")
    for name, value in {"SEED": "3", "STEPS": "3", "ONLY": "cart, stock", "BUDGET": ""}.items():
        monkeypatch.setenv(f"JSTC_{name}", value)
    given = chosen("seed = 2\nsteps = 2\nbudget = 2.5\nfail-under = 80", "--seed", "4", "--no-review")
    expected = {"seed": 4, "steps": 3, "budget": 2.5, "prompt_tokens": 1000, "fail_under": 80}
    assert given.items() >= {**expected, "only": ("cart", "stock"), "review": False, "no_sandbox": True}.items()


def test_variables_come_from_a_table_unless_flags_give_them(chosen):
    table = '[env]\nURL = "a=b, c"\nPORT = 8080\nDEBUG = false\nEMPTY = ""'
    assert chosen(table)["env"] == ("URL=a=b, c", "PORT=8080", "DEBUG=false", "EMPTY=")
    assert chosen(table, "--env", "A=1", "--env", "B=x=y")["env"] == ("A=1", "B=x=y")


@pytest.mark.parametrize("word", ["PORT", "=1", "1ST=a", "MY PORT=1"])
def test_a_variable_needs_a_name_and_a_value(call, project, word):
    code, _, err = call("run", project, "--env", word)
    assert code == 2 and "--env" in err and "is not a variable's name" in err


@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [(b"", "utf-8", "\n"), (codecs.BOM_UTF8, "utf-8", "\r\n"), (b"", "utf-8", "\r")],
)
def test_files_as_people_save_them(chosen, project, mark, encoding, ending):
    given = chosen(mark + f'out = "mes tests/été"{ending}without = "search"{ending}'.encode(encoding))
    assert (given["out"], given["without"]) == (str(project / "mes tests/été"), ("search",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budjet = 5", "budjet is not a setting. Did you mean budget?"),
        ("[jstc]\nseed = 1", "with no [jstc] heading"),
        ('budget = "5"', "budget must be a number, with no quotes"),
        ("seed = true", "seed must be a whole number"),
        ("only = [1]", "only must be a list of texts"),
        ('out = ""', "out is empty"),
        ("[env]\nPORTS = [1]", 'env must hold lines such as PORT = "8080"'),
        ('[env]\n"MY-PORT" = "1"', "env is not valid: 'MY-PORT' is not a variable's name"),
        ('[env]\n"A=B" = "1"', "env is not valid: 'A=B' is not a variable's name"),
        ('[env]\nPORT = "\\u0000"', "env must be a list of texts"),
        ("budget = nan", "budget is not valid"),
        ('runner = "tape"', "runner is not valid: 'tape' is not one of"),
        ('without = ["serch"]', "without is not valid: 'serch'"),
        ("fail-under = 1\nfail_under = 2", "set twice"),
        ("seed = 1\nsteps =\n", "line 2"),
        (b"# caf\xe9", "not UTF-8"),
        ("seed = 1".encode("utf-16"), "not UTF-8 text. Save it again as UTF-8"),
        ("only = " + "[" * 5000, "not valid TOML"),
        ("no-sandbox = true", "cannot be set by a project"),
        ("allow_build = true", "cannot be set by a project"),
        ('python = "./evil"', "cannot be set by a project"),
        ('embedder = "http://127.0.0.1:1"', "cannot be set by a project"),
        ('judge = "http://127.0.0.1:1"', "cannot be set by a project"),
        ('markdown = "index.js"', "cannot be set by a project"),
        ('editor = "./evil"', "not a setting"),
        ('model = "http://127.0.0.1:1"', "cannot name a server"),
        ('model = "index.js"', "not installed"),
        ("offline = false", "cannot be turned off"),
        ('out = "../elsewhere"', "inside the project"),
        ('out = "link/tests"', "inside the project"),
        ('templates = "~"', "inside the project"),
        ('templates = "."', "inside the project"),
        ('use-cases = ".env"', "inside the project"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_or_forbidden_setting_is_refused_with_its_file(chosen, project, text, message):
    (project / "link").symlink_to(project.parent)
    with pytest.raises(JstcError, match="jstc.toml") as refusal:
        chosen(text)
    assert message in str(refusal.value)


def test_a_bad_variable_is_named_unless_a_flag_overrides_it(chosen, monkeypatch):
    monkeypatch.setenv("JSTC_SEED", "many")
    with pytest.raises(JstcError, match="JSTC_SEED: seed is not valid"):
        chosen("")
    assert chosen('model = "absent"', "--seed", "1", "--model", "none")["seed"] == 1


def test_the_user_may_forbid_downloads_everywhere(call, user_file):
    user_file.write_text("offline = true")
    code, _, error = call("models", "pull", "smollm2-360m")
    assert (code, "forbids downloads" in error) == (2, True)


def test_every_lasting_choice_is_a_setting():
    parameters = {layers.Setting(key, None, "").parameter for key in layers.KINDS}
    assert {field.name for field in fields(Settings)} - parameters == {
        "fresh",
        "from_nothing",
        "changed",
        "measures_all",
    }


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("jstc ru", "plain,run"),
        ("jstc exam", "dir,exam"),
        ("jstc run . --bud", "plain,--budget"),
        ("jstc . --runner vi", "plain,vitest"),
    ],
)
def test_completion(call, capsys, monkeypatch, line, offered):
    assert all("_JSTC_COMPLETE" in call("completion", shell)[1] for shell in ("bash", "zsh", "fish"))
    for name, value in {"_JSTC_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": line.count(" ")}.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(SystemExit):
        call()
    assert offered in capsys.readouterr().out.split()


def test_windows_is_pointed_to_wsl(call, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    code, _, error = call("run")
    assert (code, "wsl --install" in error) == (2, True)
