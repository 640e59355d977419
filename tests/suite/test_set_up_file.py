import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.set_ups import FILE, SetUp
from jstc_tui.suite import disk
from jstc_tui.suite.set_up_file import adding, kept_set_ups


def test_set_ups_are_added_after_what_people_wrote_and_read_back_as_they_were(tmp_path):
    own = "\ufeff# ours\r\n[[set-up]]\r\nfile = 'src\\a.py'\r\ncode = '''\r\n  a = 1\r\n  b = 2\r\n'''"
    (tmp_path / FILE).write_bytes(own.encode())
    new = [SetUp('note = "café\\n"\nlog_in(note)', "src/b.py"), SetUp("text = '''x'''", "src/b.py")]
    disk.apply([adding(tmp_path, new)])

    assert kept_set_ups(tmp_path) == [SetUp("a = 1\nb = 2", "src/a.py"), *new]
    assert (tmp_path / FILE).read_bytes().startswith(own.encode() + b"\r\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[[set-up]]\ncode = 'a", "not valid TOML"),
        (b"[[setup]]\nfile = 'a.py'\ncode = 'a'", "has `setup`"),
        (b"[[set-up]]\ncode = 'a'", "Set-up 1 in"),
        ("[[set-up]]".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / FILE).write_bytes(content)
    with pytest.raises(JstcError, match=message):
        kept_set_ups(tmp_path)
