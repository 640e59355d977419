from pathlib import Path

import pytest

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import Function, Index, SourceFile
from jstc_tui.languages.python.harness.explaining import explaining
from jstc_tui.languages.python.reading.user_code import PyUserCode
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.imports import Imports

SOURCE = "def total(order):\n    return get_rate(order) + requests.get(URL).json()"
TOTAL = Function(
    "shop/cart.py:total", "total", "shop/cart.py", 1, 2, SOURCE, public=True,
    access=Export("shop/cart.py", ("total",)), needs=("import requests",),
)  # fmt: skip
INDEX = Index("shop", (SourceFile("shop/cart.py", "", "python", "shop.cart"),), (TOTAL,), fixtures=(("client", ""),))
CODE = PyUserCode(INDEX)


def as_saved(text):
    return "\n".join(Body(CODE.set_up(text, TOTAL).case, INDEX, Imports(INDEX)).lines())


@pytest.mark.parametrize(
    ("text", "saved"),
    [
        (
            "with client.session_transaction() as session:\n    session['user'] = 1\nclient.get('/')",
            'with client.session_transaction() as session:\n    session["user"] = 1\nclient.get("/")',
        ),
        ("with client.context():\n    pass\ntotal(1)", "with client.context():\n    total(1)"),
        (
            "import jwt\ntoken = jwt.encode({}, 'key')\nclient.get(f'/{token}')",
            'token = jwt.encode({}, "key")\nclient.get(f"/{token}")',
        ),
        ("import os\nos.environ['REGION'] = 'eu'", 'monkeypatch.setenv("REGION", "eu")'),
        (
            "from unittest.mock import patch\npatch('shop.cart.get_rate', return_value=2).start()",
            'monkeypatch.setattr("shop.cart.get_rate", Mock(return_value=2))',
        ),
        (
            CODE.replacement("get_rate", "[3]", TOTAL),
            'monkeypatch.setattr("shop.cart.get_rate", Mock(return_value=[3]))',
        ),
        (
            CODE.replacement("requests.get", "TimeoutError", TOTAL),
            'monkeypatch.setattr(requests, "get", Mock(side_effect=TimeoutError()))',
        ),
    ],
)
def test_a_set_up_is_saved_with_its_meaning(text, saved):
    assert as_saved(text) == saved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("total(1)\nclinet.total()", "Line 2, `clinet.total()`: clinet is not"),
        ("while True: total(1)", "into a fixture"),
    ],
)
def test_a_line_that_has_no_form_is_named(text, message):
    snippet = CODE.set_up(text, TOTAL)
    assert snippet.case is None and message in snippet.problems[0].message


def test_typed_lines_become_a_file_with_their_imports_and_fixtures():
    text = CODE.test_file("assert total(client) == len(caplog.records)", TOTAL, Path("tests/test_cart.py"))
    assert text.startswith("from shop.cart import total\n\n\ndef test_total(caplog, client):\n    assert total(")


def test_a_failing_comparison_in_opaque_code_shows_both_values():
    with pytest.raises(AssertionError, match="expected at least 4, but got 2"):
        exec(compile(explaining("for one in [5, 2]:\n    assert one >= 4"), "<case>", "exec"), {})
