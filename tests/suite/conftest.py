"""One small project in each language, with the same functions. A language joins with a row."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import pytest

from jstc_tui import wiring
from jstc_tui.domain.case import Call, Case, Lit
from jstc_tui.domain.settings import Settings
from jstc_tui.oracle import Keeper
from tests.saving import Saving
from tests.support import write_files


@dataclass(frozen=True)
class Row:
    files: dict  # the first holds `shipping` and `tip`, and the second `greeting`
    moved: dict  # the first, in another folder and under another name
    comment: str
    reformat: object


JS_PRICE = "exports.shipping = (total) => (total >= 50 ? 0 : 5);\nexports.tip = (total) => (total > 20 ? 3 : 1);\n"
PY_PRICE = """\
def shipping(total):
    return 0 if total >= 50 else 5


def tip(total):
    if total > 20:
        return 3
    return 1
"""
JAVA_TEXT = 'package till;\nclass Text { static String greeting(int n) { return "Hello " + n; } }\n'
JAVA_PRICE = """package {};
public class {} {{
    static int shipping(int total) {{ return total >= 50 ? 0 : 5; }}
    public static int tip(int total) {{ return total > 20 ? 3 : 1; }}
}}
"""
ROWS = {
    "javascript": Row(
        {"src/price.js": JS_PRICE, "src/text.js": "exports.greeting = (n) => `Hello ${n}`;\n", "package.json": "{}"},
        {"src/money/fees.js": JS_PRICE},
        "// mine",
        lambda text: text.replace("'", '"').replace(";", "").replace("  ", "\t").replace("), ", "),\n"),
    ),
    "python": Row(
        {"till/price.py": PY_PRICE, "till/text.py": "def greeting(n):\n    return f'Hello {n}'\n", "setup.cfg": ""},
        {"till/money/fees.py": PY_PRICE},
        "# mine",
        lambda text: text.replace('"', "'").replace("    ", "  ").replace("\n\n\n", "\n\n").replace(" == ", "=="),
    ),
    "java": Row(
        {
            "src/main/java/till/Price.java": JAVA_PRICE.format("till", "Price"),
            "src/main/java/till/Text.java": JAVA_TEXT,
        },
        {"src/main/java/till/money/Fees.java": JAVA_PRICE.format("till.money", "Fees")},
        "// mine",
        lambda text: text.replace("    ", "  ").replace("@Test\n", "@Test ").replace(", Price", ",\nPrice"),
    ),
}


class Team:
    """A checkout with no session."""

    def __init__(self, name, project, language):
        self.name, self.row, self.project, self._language = name, ROWS[name], project, language
        self.price, self.text, *_ = (project / name for name in self.row.files)
        self.pull()

    def pull(self):
        """Reads the sources again, as a new run would."""
        self.index = self._language.analyser.index()
        self._language.runner.prepare(self.index)
        self.suite = Saving.of(self._language, self.index, self.project)
        return self.suite

    def test(self, name, number):
        (function,) = (one for one in self.index.public if one.name.endswith(name))
        case = Case((Call("result", function.access, (Lit(number),)),))
        test = Keeper(self.index, self._language.runner).keep(case, function.id, "user", frozenset(), force=True)
        return replace(test, title=f"takes {number}")


@pytest.fixture(params=ROWS)
def team(request, home, bare_python, tmp_path):
    row = ROWS[request.param]
    project = write_files(tmp_path.resolve() / "till", row.files)
    with ExitStack() as stack:
        ports = stack.enter_context(closing(wiring.open_ports(project, Settings(python=bare_python), home, print)))
        yield Team(request.param, project, ports.language())
