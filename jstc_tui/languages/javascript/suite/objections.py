"""Faults of single tests that a run of their file would not show, or would lay to the whole file."""

import json
from collections.abc import Sequence

from jstc_tui.domain.case import Lit, Raw
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.settings import LONGEST_RUN
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript.host import HARNESS, Host
from jstc_tui.languages.javascript.suite.render import TestFile


def naming_this_machine(host: Host, tests: Sequence[Test]) -> dict[str, str]:
    paths = (host.project, host.project.resolve(), host.scratch)
    folders = [str(path) for path in paths if len(path.parts) > 2]

    def names_one(test: Test) -> bool:
        texts = [
            str(v.value if isinstance(v, Lit) else v.source) for v in test.case.values() if isinstance(v, Lit | Raw)
        ]
        return any(folder in text for folder in folders for text in texts)

    return {test.id: "it names a folder of this machine" for test in tests if names_one(test)}


def syntax_errors(host: Host, files: Sequence[TestFile], stop: Stop) -> dict[str, str]:
    codes = {e.test.id: "'use strict';" * file.is_module + file.show(e) for file in files for e in file.entries}
    jail = host.jail()
    request = jail.scratch / "tests.json"
    request.write_text(json.dumps(codes))
    parsed = host.sandbox.run([host.node, HARNESS / "parses.cjs", request], jail, LONGEST_RUN, stop)
    return dict(json.loads(parsed.stdout)) if parsed.code == 0 else {}
