"""Where new tests go: places are proposed, the likeliest first, and the project's runner says which it finds."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice, product
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.own_runner import config_file
from jstc_tui.languages.javascript.suite import places, support
from jstc_tui.languages.javascript.suite.conventions import TEST_FOLDERS, Conventions
from jstc_tui.languages.javascript.suite.habits import Arrangement, Naming, habits
from jstc_tui.languages.javascript.suite.listing import Listing
from jstc_tui.languages.project_files import text_of

_PROBE = "example"  # the stem of the files that the runner is asked about
_USUAL = Naming("", ".test")
# Of sources, in one question. `node --test` starts a process for each file that it finds.
_MOST_FOLDERS = {"node": 1}
_MANY_FOLDERS = 30
_PATH = re.compile(r"(?<![\w.*/-])(?:\./|(?<=>)/)?(\w[\w-]*(?:/[\w-]+)*)(?=/|['\"\s]|$)")
_MARK = re.compile(r"\*([._-][\w.-]+?)\.(?:[cm]?[jt]s|[{\[?(@])")


class Placing:
    def __init__(self, index: Index, conventions: Conventions, listing: Listing, own: Mapping[Path, str]) -> None:
        self._index, self._conventions, self._listing, self._own = index, conventions, listing, own
        self._fixture_folders = conventions.out, conventions.project / "jstc"

    def places(self, source: str, extension: Callable[[Path], str]) -> Iterator[Path]:
        """`extension` gives that of the file in a folder."""
        conventions = self._conventions
        arrangement, folder, naming = Arrangement(conventions.out), conventions.out, _USUAL
        if not conventions.is_out_given and self._listing.can_ask:
            options = {
                option[1] / option[2].of(_PROBE, extension(option[1])): option for option in self._options(source)
            }
            found = self._found(list(options))
            # Under an interface that we cannot write for, a file that it found would break the project's command.
            fitting = (option for probe, option in options.items() if (probe in found) == self.is_writable)
            arrangement, folder, naming = next(fitting, (arrangement, folder, naming))
        stem = places.stem_for(source, self._index, among_siblings=arrangement.sources is not None)
        return places.numbered(folder, naming.prefix + stem, naming.mark + extension(folder))

    def finds(self, paths: list[Path]) -> bool:
        """Whether the project's command runs them all."""
        probes = (path.with_name(places.with_stem(path.name, _PROBE)) for path in paths)
        asked = {probe if self._listing.knows(probe) else path for path, probe in zip(paths, probes, strict=True)}
        return self._found(list(asked)) == asked and self.is_writable

    @property
    def interface(self) -> tuple[str, ...] | None:
        """The functions that Mocha defines under the project's settings. None if that is not known."""
        if self._conventions.runner == "mocha":
            self._found([])
        return self._listing.latest.globals

    @property
    def is_writable(self) -> bool:
        return self.interface is None or not {"it", "test"}.isdisjoint(self.interface)

    def fixtures_for(self, folder: Path) -> Path:
        """The folder of the fixtures for tests in `folder`. The runner must not take them for a test."""
        if self._conventions.is_out_given or support.is_in(folder):
            return folder
        taken = self._found([one / support.NAME for one in self._fixture_folders])
        return next((one for one in self._fixture_folders if one / support.NAME not in taken), folder)

    def _found(self, probes: list[Path]) -> set[Path]:
        """A question takes seconds, so it also covers what is likely to be asked next."""
        wanted = [*probes, *(folder / support.NAME for folder in self._fixture_folders)]
        if self._listing.can_ask and not all(map(self._listing.knows, wanted)):
            most = _MOST_FOLDERS.get(self._conventions.runner, _MANY_FOLDERS)
            unknown = (likely for likely in self._likely() if not all(map(self._listing.knows, likely)))
            wanted += (probe for likely in islice(unknown, most) for probe in likely)
        return self._listing.found(wanted) & set(probes)

    def _likely(self) -> Iterator[list[Path]]:
        samples = {(Path(path).parent, is_typescript(path)): path for path in self._index.by_path}
        for (_, typed), source in () if self._conventions.is_out_given else samples.items():
            yield [folder / naming.of(_PROBE, ".ts" if typed else ".js") for _, folder, naming in self._options(source)]

    def _options(self, source: str) -> Iterator[tuple[Arrangement, Path, Naming]]:
        for arrangement, naming in self._ways:
            if folder := arrangement.folder_for((self._conventions.root / source).parent):
                yield arrangement, folder, naming

    @cached_property
    def _ways(self) -> list[tuple[Arrangement, Naming]]:
        project, out = self._conventions.project, self._conventions.out
        folders = {(self._conventions.root / path).parent for path in self._index.paths}
        own = habits(project, self._own, {folder for folder in folders if folder.is_relative_to(project)})
        # A project without tests may still name a folder or a pattern. These are guesses like the others.
        config = config_file(project, self._conventions.runner)
        said = f"{self._conventions.test_script} {text_of(config) if config else ''}"
        marks = (Naming("", mark) for mark in _MARK.findall(said))
        namings = [*(naming for _, naming in own if any(naming)), _USUAL, Naming("", ".spec"), *marks]
        named = (project / path for path in _PATH.findall(said) if "/" in path or (project / path).is_dir())
        arrangements = [
            *map(Arrangement, (out, out.parent)),
            *(Arrangement(project, project, inner) for inner in ("", "__tests__")),
            *(Arrangement(project / name) for name in TEST_FOLDERS),
            *map(Arrangement, dict.fromkeys(path.parent for path in self._own)),
            *(Arrangement(folder) for folder in named if "node_modules" not in folder.parts),
        ]
        so_far = [(Arrangement(out), _USUAL)] * any(out.glob("*.test.*"))
        return list(dict.fromkeys([*so_far, *own, *product(arrangements, namings)]))
