"""Code that the model or the documentation wrote is indented like the test around it."""

import pytest

from jstc_tui.languages.javascript.suite import foreign
from jstc_tui.languages.javascript.suite.layout import Style, call


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("(text) => {\nreturn text.trim();}", "  spy((text) => {\n    return text.trim();\n  });"),
        (
            "function (stream) {\n        stream.on('end', () => {\n done();\n\n\n });\n}",
            "  spy(function (stream) {\n    stream.on('end', () => {\n      done();\n\n    });\n  });",
        ),
        ("() => {\nreturn `a\n b`;\n}", "  spy(() => {\n    return `a\n b`;\n  });"),
        ("(a: number) => {\nreturn a;}", "  spy(\n    (a: number) => {\nreturn a;},\n  );"),
    ],
)
def test_a_function_is_indented_by_its_brackets_unless_it_cannot_be_parsed(written, printed):
    assert Style().statements((call("spy", foreign.expression(written)),), depth=1) == printed
