"""The project as it was at a commit."""

import subprocess

import pytest

from jstc_tui import git
from jstc_tui.domain.errors import JstcError
from jstc_tui.sandbox.checkout import Checkout
from jstc_tui.sandbox.checkout.earlier import Earlier


@pytest.fixture
def earlier(tmp_path):
    def lay_out(project):
        (scratch := tmp_path / "scratch").mkdir()
        copy = Earlier(project, scratch)
        copy.lay_out(git.commit_of(project, "HEAD"))
        return copy

    return lay_out


def everything(root):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in root.rglob("*") if path.is_file()}


def test_it_has_the_old_files_and_leaves_the_repository_alone(repository, earlier):
    committed = {
        "a.js": "1\n",
        "gone.js": "2\n",
        "same.js": "3\n",
        ".gitattributes": "*.js export-ignore filter=mark\n",
    }
    root = repository(committed, {"a.js": "4\n", "gone.js": None, "same.js": "3\n", "new.js": "5\n"})
    for kind in ("clean", "smudge"):
        subprocess.run(["git", "config", f"filter.mark.{kind}", "touch filtered; cat"], cwd=root, check=True)
    before, copy = everything(root), earlier(root)
    assert {path.name: path.read_text() for path in copy.folder.glob("*.js")} == {
        name: text for name, text in committed.items() if name.endswith(".js")
    }
    assert copy.changed == {"a.js", "gone.js", "new.js"}
    assert everything(root) == before


def test_a_partial_clone_fetches_nothing_whatever_its_settings_allow(repository, tmp_path):
    def run(folder, *words):
        author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        subprocess.run(["git", *author, *words], cwd=folder, check=True)

    origin, clone = repository({"a.js": "1\n"}, {"a.js": "2\n"}), tmp_path / "clone"
    run(origin, "config", "uploadpack.allowFilter", "true")
    run(tmp_path, "clone", "-qn", "--filter=blob:none", "-c", "protocol.file.allow=always", origin.as_uri(), clone)
    run(origin, "commit", "-qam", "second")
    before = everything(clone)
    assert not git.knows(clone, git.commit_of(origin, "HEAD"))
    with pytest.raises(JstcError, match="This clone lacks object"):
        git.contents_of(clone, [git.files_at(clone, "HEAD")["a.js"][1]])
    assert everything(clone) == before


def test_line_ends_that_a_checkout_converts_are_no_change(repository, earlier):
    copy = earlier(
        repository({"same.txt": "a\nb\n", "other.txt": "a\n"}, {"same.txt": "a\r\nb\r\n", "other.txt": "c\r\n"})
    )
    assert copy.changed == {"other.txt"}
    assert [(copy.folder / name).read_bytes() for name in ("same.txt", "other.txt")] == [b"a\r\nb\r\n", b"a\r\n"]


def test_it_holds_nothing_that_git_now_ignores_but_what_is_built(repository, earlier):
    committed = {"main.py": "", "kept.log": "", "once.json": "secret", "erased.json": "secret", ".env": "secret"}
    edited = {
        ".gitignore": "*.json\n*.log\n_version.py\n",
        "local.json": "secret",
        "_version.py": "",
        "erased.json": None,
    }
    root = repository(committed, edited)
    subprocess.run(["git", "rm", "-q", "--cached", "once.json", "erased.json"], cwd=root, check=True)
    copy = earlier(root)
    assert {path.name for path in copy.folder.iterdir()} == {"main.py", "kept.log", "_version.py", ".gitignore", ".git"}
    assert copy.ignored == {"once.json", "erased.json"} and not Checkout(copy.folder).hidden


def test_a_workspace_link_leads_to_the_old_package(repository, earlier):
    committed = {".gitignore": "node_modules\n", "packages/money/index.js": "old"}
    root = repository(committed, {"packages/money/index.js": "new", "node_modules/left-pad/index.js": "installed"})
    (root / "node_modules/@shop").mkdir()
    (root / "node_modules/@shop/money").symlink_to("../../packages/money")
    modules = earlier(root).folder / "node_modules"
    assert [(modules / name / "index.js").read_text() for name in ("@shop/money", "left-pad")] == ["old", "installed"]


def test_what_lies_above_the_project_is_as_it_is_now(repository, earlier):
    committed = {"app/a.js": "old", "package.json": "old", "config/tsconfig.base.json": "{}", "other/b.js": ""}
    root = repository(committed, {"app/a.js": "new", "package.json": "new", "node_modules/dep/index.js": "installed"})
    copy = earlier(root / "app")
    above = ("package.json", "config/tsconfig.base.json", "node_modules/dep/index.js", "app/a.js")
    assert [(copy.folder.parent / name).read_text() for name in above] == ["new", "{}", "installed", "old"]
    assert copy.changed == {"a.js"} and not (copy.folder.parent / "other").exists()
