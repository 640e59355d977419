"""Whatever a model replies, each language's reader gives cases that can be shown, or says what is wrong."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.generation.prompts import Prompts, read_review, reply_code
from tests.languages.test_conformance import ROWS
from tests.support import write_project

seeded = settings(max_examples=40, derandomize=True, database=None, deadline=None)

LINES = r"""
500)
-1);
const big = sign(500);
assert.strictEqual(sign(1), 'small');
expect(() => sign(-1)).toThrow(/negative/);
await assert.rejects(async () => sign(...[1n]), { message: `a${1}` });
it('is "big"', function (done) {
const { sign: s } = require('./lib');
import { sign } from './lib';
let n: number = sign({ a: [1, , 2], ['b']: new Date(0) } as any)!;
});
def test_sign(tmp_path):
    assert sign(n=1) == "small" and sign(*[2]) != f"{1!r}"
    with pytest.raises(ValueError, match="negative"):
        sign({1: b"\xff", **{}}, lambda x: x[1:])
@pytest.mark.parametrize("n", [1, 2j, None])
from lib import sign as s
@Test void small() throws Exception {
    assertEquals("small", Lib.sign(0x7fL));
    assertThrows(IllegalArgumentException.class, () -> Lib.sign((int) -1.5f));
    int[] all = new int[] {'\u0041', 1_000, 010};
}
```
Here is the test:
""".strip().splitlines()
SCRAPS = [
    *"()[]{}'\"`,;:.=<>\\/*#@$-!?\n\t\r\0\ufeff\u2028\ud800é😀 ",
    *("sign(", "=>", "->", "new ", "/*", "//", '"""', r"\u{110000}", r"\x", r"\N{}", "1e999", "0x", "09", "9" * 5000),
]


@st.composite
def replies(draw):
    """Lines of tests in any of the languages, with pieces cut out and scraps put in."""
    text = "\n".join(draw(st.lists(st.sampled_from(LINES), max_size=5)))
    for _ in range(draw(st.integers(0, 3))):
        at, cut = draw(st.integers(0, len(text))), draw(st.sampled_from([0, 1, 4, 1000]))
        text = text[:at] + draw(st.sampled_from(SCRAPS) | st.text(max_size=4)) + text[at + cut :]
    return text


@pytest.fixture(scope="module", params=["javascript", "typescript", "python", "java"])
def lab(request, home, tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("project"), ROWS[request.param][0])
    with closing(wiring.open_ports(project, Settings(), home, print)) as ports:
        language = ports.language()
        index = language.analyser.index()
        function = next(function for function in index.public if function.name.endswith("sign"))
        reader = language.reader(index)
        prompts = Prompts(index, reader)
        requests = {"call": prompts.call(function, ()), "test": prompts.test(function, ())}
        yield SimpleNamespace(function=function, reader=reader, suite=language.suites(index)[0][0], requests=requests)


@seeded
@given(form=st.sampled_from(["call", "test"]), reply=replies())
@example(form="call", reply="[" * 2000 + "]" * 2000 + ")")
@example(form="call", reply="-" * 2000 + "1)")
@example(form="call", reply="1" + " + 1" * 2000 + ")")
def test_a_reply_is_read_or_refused_with_a_reason(lab, form, reply):
    for snippet in lab.reader.read(reply_code(lab.requests[form], reply), lab.function):
        assert snippet.case or snippet.problems
        for case in filter(None, (snippet.case, *snippet.seeds)):
            assert isinstance(lab.suite.show(case), str)


@seeded
@given(st.sampled_from(["", "reject", "Verdict: **wrong**\n- "]), replies())
def test_a_review_gives_findings_that_say_something(verdict, reply):
    assert all(finding.message.strip() for finding in read_review(verdict + reply))
