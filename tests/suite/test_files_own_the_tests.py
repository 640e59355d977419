"""What a team does to generated files, in every language."""

import re

from jstc_tui.suite import record
from tests.support import write_files


def is_within(old, new):
    """Whether every line of `old` but its imports stands in `new`, in order."""
    lines = iter(new.splitlines())
    return all(line in lines for line in old.splitlines() if "import" not in line and "require" not in line)


def test_new_tests_join_a_file_as_people_have_saved_it(team):
    first = [team.test("shipping", number) for number in (10, 50, 70)]
    (path,) = team.suite.save(first).files
    theirs = f"{team.row.reformat(path.read_text())}{team.row.comment}"
    mark = "" if path.suffix == ".java" else "\ufeff"  # which javac refuses
    path.write_bytes((mark + theirs).replace("\n", "\r\n").encode())
    records = path.with_name(record.NAME)
    records.write_bytes(f"\ufeff<<<<<<< ours\n\n{records.read_text()}".replace("\n", "\r\n").encode())
    assert team.suite.planned(first).changes == []

    later = [team.test("tip", 30), team.test("shipping", 20)]
    assert team.suite.failures([*first, *later]) == {}
    plan = team.suite.save([*first, *later])
    saved = path.read_bytes().decode()
    assert (plan.files, set(plan.added)) == ((path,), {test.id for test in later})
    assert saved.startswith(mark) and saved.count("\n") == saved.count("\r\n") and is_within(mark + theirs, saved)
    on_disk = team.suite.on_disk()
    assert (on_disk.passed, on_disk.failing, len(on_disk.unedited)) == (5, (), 5)


def test_a_failing_test_is_reported_and_a_deleted_one_stays_deleted(team):
    cheap, free, other = team.test("shipping", 10), team.test("shipping", 50), team.test("tip", 30)
    (path,) = team.suite.save([cheap, free, other]).files
    team.price.write_text(team.price.read_text().replace(">= 50", ">= 500"))
    (failing,) = team.pull().on_disk().failing
    assert (failing.id, failing.functions) == (free.id, (free.function,))
    assert team.suite.planned([]).changes == []

    team.suite.save([], revised=[other.id])
    assert "tip" not in path.read_text() and team.suite.planned([other]).changes == []
    on_disk = team.suite.on_disk()
    assert [team.suite.is_declined(team.test("tip", number), on_disk) for number in (99, 1)] == [True, False]

    renamed = path.rename(path.with_name(path.name.replace("rice", "rice2")))
    assert team.suite.on_disk().declined == on_disk.declined
    renamed.rename(path)

    path.unlink()
    assert team.suite.save([other]).added == (other.id,)


def test_tests_follow_a_source_that_moved_and_changed_and_are_not_found_again(team):
    tests = [team.test("shipping", 10), team.test("shipping", 50), team.test("tip", 30), team.test("greeting", 1)]
    before = set(team.suite.save(tests).files)
    team.price.unlink()
    write_files(
        team.project, {name: text.replace("? 3", "? 4").replace("n 3", "n 4") for name, text in team.row.moved.items()}
    )
    on_disk = team.pull().on_disk()
    assert [(one.source, one.tests) for one in on_disk.followed] == [(*team.row.moved, 3)]
    assert all(path.exists() for path in before)
    assert [team.suite.is_declined(team.test("shipping", total), on_disk) for total in (10, 11)] == [True, False]

    (new,) = set(team.suite.save([]).files) - before
    assert "fees" in new.name.lower() and sum(path.exists() for path in before) == 1
    on_disk = team.pull().on_disk()
    assert (on_disk.passed, [test.id for test in on_disk.failing], on_disk.followed) == (3, [tests[2].id], ())


def test_only_unedited_tests_go_with_their_source(team):
    tests = [team.test("shipping", 10), team.test("tip", 30), team.test("greeting", 1)]
    prices, texts = team.suite.save(tests).files
    prices.write_text(team.row.reformat(prices.read_text().replace("tip(30)", "tip(31)")))
    texts.write_text(team.row.reformat(texts.read_text()))
    team.price.unlink()
    team.text.unlink()
    unrelated = {name: text.replace("shipping", "toll").replace("tip", "rate") for name, text in team.row.moved.items()}
    write_files(team.project, unrelated)

    on_disk = team.pull().on_disk()
    assert ([(one.source, one.tests) for one in on_disk.followed], len(on_disk.failing)) == ([("", 1), ("", 1)], 1)
    assert team.suite.save([]).files == (prices,) and not texts.exists()
    assert "tip(31)" in prices.read_text() and "shipping" not in prices.read_text()


def test_a_function_that_moves_to_another_file_takes_its_tests_even_if_they_all_fail_there(team):
    team.suite.save([team.test("shipping", 10), team.test("tip", 30)])
    team.price.write_text(team.price.read_text().replace("tip", "rate"))
    ((name, text),) = team.row.moved.items()
    write_files(team.project, {name: text.replace("shipping", "toll").replace("? 3", "? 4").replace("n 3", "n 4")})
    assert [(one.source, one.tests) for one in team.pull().on_disk().followed] == [(name, 1)]

    assert len(team.suite.save([]).files) == 2
    on_disk = team.pull().on_disk()
    assert (on_disk.passed, len(on_disk.unedited), on_disk.followed) == (1, 2, ())
    assert [test.functions for test in on_disk.failing] == [(team.test("tip", 30).function,)]


def test_a_test_stays_while_its_code_may_exist_or_someone_has_commented_on_it(team):
    prices, texts = team.suite.save([team.test("shipping", 10), team.test("greeting", 1)]).files
    texts.write_text(re.sub(r"(?m)^( *)(\S.*greeting\(1)", rf"\1{team.row.comment}\n\1\2", texts.read_text()))
    team.text.unlink()
    write_files(team.project, {f"examples/{team.price.name}": team.price.read_text()})
    team.price.unlink()
    write_files(team.project, {name: text.replace("shipping", "toll") for name, text in team.row.moved.items()})
    on_disk = team.pull().on_disk()
    assert (on_disk.followed, len(on_disk.failing), team.suite.planned([]).changes) == ((), 2, [])
