import subprocess

import pytest

from tests.support import write_files


@pytest.fixture
def repository(tmp_path):
    """Commits the first files, and then writes the others. None deletes one."""

    def make(committed, edited):
        root = write_files(tmp_path.resolve() / "repository", committed)
        for words in (["init", "-qb", "main"], ["add", "-f", "."], ["commit", "-qm", "first"]):
            subprocess.run(
                ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *words], cwd=root, check=True
            )
        for name in (name for name, text in edited.items() if text is None):
            (root / name).unlink()
        return write_files(root, {name: text for name, text in edited.items() if text is not None})

    return make
