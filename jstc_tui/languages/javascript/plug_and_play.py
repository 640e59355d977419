"""Yarn Plug'n'Play keeps packages in zip files outside the project, which only its own loader can read."""

from pathlib import Path

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.text import first_few
from jstc_tui.languages.javascript.manifest import Manifest
from jstc_tui.languages.project_files import project_files

_LOADERS = (".pnp.cjs", ".pnp.js")
_RUNNERS = ("jest", "mocha", "vitest")


def plug_and_play_root(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if any((up / name).is_file() for name in _LOADERS)), None)


def out_of_reach(root: Path, packages: list[str]) -> JstcError:
    return JstcError(
        f"{root} uses Yarn Plug'n'Play, from which jstc cannot load {first_few(packages)}. "
        "Run `yarn config set nodeLinker node-modules && yarn install` there."
    )


def refuse_plug_and_play(project: Path) -> None:
    """Unless neither its code nor its tests need a package from there."""
    if root := plug_and_play_root(project):
        folders = ((project / file).parent for file in project_files(project) if Path(file).name == "package.json")
        if missing := sorted({name for folder in folders for name in _missing(folder)}):
            raise out_of_reach(root, missing)


def _missing(folder: Path) -> list[str]:
    manifest = Manifest(folder)
    needed = [
        *manifest.table("dependencies"),
        *(name for name in _RUNNERS if name in manifest.table("devDependencies")),
    ]
    return [
        name for name in needed if not any((up / "node_modules" / name).is_dir() for up in (folder, *folder.parents))
    ]
