import pytest

from jstc_tui.domain.code import Index, SourceFile
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.language import never
from jstc_tui.domain.limits import SOURCE_BYTES
from jstc_tui.languages.source_files import SourceFiles, sha256
from tests.support import write_files


def test_a_skipped_file_has_changed_only_once_it_is_mended(tmp_path):
    texts = {"same.py": "a = 1", "edited.py": "b = 1", "removed.py": "", "large.py": " " * (SOURCE_BYTES + 1)}
    files, skipped = SourceFiles(write_files(tmp_path, texts)), []
    read = files.for_index(list(texts), skipped, never)
    index = Index("p", tuple(SourceFile(path, sha256(content), "python") for path, content in read))
    assert [one.file for one in skipped] == ["large.py"] and files.changed(index, list(texts)) == []

    write_files(tmp_path, {"edited.py": "b = 22", "large.py": "", "added.py": ""})
    now = ["same.py", "edited.py", "large.py", "added.py"]
    assert files.changed(index, now) == ["added.py", "edited.py", "large.py", "removed.py"]


def test_a_file_that_cannot_be_read_is_never_taken_for_an_empty_one(tmp_path):
    files, skipped = SourceFiles(tmp_path), []
    assert list(files.for_index(["absent.py"], skipped, never)) == [] and "cannot be read" in skipped[0].reason
    with pytest.raises(JstcError, match="absent.py cannot be read"):
        files.tests_in(tmp_path / "absent.py", ".py", lambda *_: [])
