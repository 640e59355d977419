"""Tables as `it.each` takes them: a list of objects, whose keys are the parameters of the test."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

from jstc_tui.domain.case import Case, Lit, Ref
from jstc_tui.domain.tables import Table, tabled
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript.suite.names import free_name
from jstc_tui.languages.javascript.suite.render import Renderer, TestFile, TitledTest
from jstc_tui.languages.javascript.suite.script import Script


def with_tables(
    renderer: Renderer, entries: Sequence[TitledTest], path: Path, taken: Set[str], apart: Set[str]
) -> Iterator[TitledTest]:
    """The tests with the ids `apart` stay single, and so do all under a runner that has no tables."""
    if not renderer.conventions.has_tables:
        yield from entries
        return
    by_id, used = {entry.test.id: entry for entry in entries}, set(taken)
    imported = renderer.imports([entry.test.case for entry in entries]).names
    for one in tabled([entry.test for entry in entries], renderer.index, lambda test: test.id not in apart):
        if isinstance(one, Test):
            yield by_id[one.id]
            continue
        table = one.named(lambda name, others: free_name([name, "value"], {*others, *imported}))
        first = by_id[table.rows[0].id]
        entry = TitledTest(replace(first.test, case=_case(table)), first.group, table.title("$"), table)
        # The names of its rows are those that reading it gives.
        names = tuple(Script(path, TestFile(renderer, [entry], path.parent).text("")).tests)
        is_template = re.search("[%$]", table.title())  # the runner would fill in these too
        if is_template or len(names) != len(table.rows) or not used.isdisjoint(names):
            yield from (by_id[row.id] for row in table.rows)
        else:
            used.update(names)
            yield replace(entry, row_names=names)


def _case(table: Table) -> Case:
    """A primitive result is compared as in a single test."""
    case, last = table.case, table.columns[-1]
    if not all(isinstance(cell, Lit) for cell in last.cells):
        return case
    checks = (replace(check, op="same") if check.expected == Ref(last.name) else check for check in case.checks)
    return replace(case, checks=tuple(checks))
