import os
import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.store import DiskSessions

WRITER = """
import itertools, os, sys
from pathlib import Path
from jstc_tui.store import DiskSessions
journal = DiskSessions(Path(sys.argv[1])).open(sys.argv[2], write=True)
for number in itertools.count(len(journal.read())):
    journal.append(b"%d " % number * 500)
    os.write(1, b"%d\\n" % number)
"""


@pytest.fixture
def sessions(tmp_path):
    return DiskSessions(tmp_path)


def saved(sessions, *entries, project=Path("/shop")):
    with closing(sessions.create(project)) as journal:
        for entry in entries:
            journal.append(entry)
    return journal.id


def test_a_reopened_session_carries_on(sessions):
    entries = [b"one", b"", os.urandom(3 << 20)]
    id = saved(sessions, *entries)
    with closing(sessions.open(id[:5], write=True)) as journal:
        journal.append(b"four")
        assert journal.id == id
        assert journal.read() == [*entries, b"four"]
        assert journal.read(3) == [b"four"]
        assert journal.read(9) == []


def test_list_is_newest_first_and_by_project(sessions):
    odd = Path(os.fsdecode(b"/d\xc3\xa9j\xe0 100%"))
    first, other = saved(sessions, b"a", b"b"), saved(sessions, project=odd)
    with closing(sessions.create(Path("/shop"))) as live:
        found = [(info.id, info.entries, info.live) for info in sessions.list()]
    assert found == [(live.id, 0, True), (other, 0, False), (first, 2, False)]
    assert [info.project for info in sessions.list(odd)] == [odd]
    assert sessions.list()[-1].updated > sessions.list()[-1].created


def test_a_missing_folder_has_no_sessions(tmp_path):
    assert DiskSessions(tmp_path / "none").list() == []


@pytest.mark.parametrize("id", ["", "zzz", "..", "*", "../x"])
def test_an_unknown_id_is_refused(sessions, id):
    saved(sessions)
    with pytest.raises(JstcError, match="no session"):
        sessions.remove(id)


def test_an_ambiguous_prefix_names_the_choices(sessions, tmp_path):
    for name in ("ab1", "ab2"):
        (tmp_path / saved(sessions)).rename(tmp_path / name)
    with pytest.raises(JstcError, match="ab1, ab2"):
        sessions.open("ab", write=False)


def test_one_writer_and_any_readers(sessions):
    writer = sessions.create(Path("/shop"))
    reader = sessions.open(writer.id, write=False)
    writer.append(b"live")
    assert reader.read() == [b"live"]
    for action in (lambda: sessions.open(writer.id, write=True), lambda: sessions.remove(writer.id)):
        with pytest.raises(JstcError, match="in use by another jstc"):
            action()
    with pytest.raises(JstcError, match="reading only"):
        reader.append(b"no")
    writer.close()
    with pytest.raises(JstcError, match="closed"):
        writer.append(b"no")
    sessions.remove(writer.id)
    assert sessions.list() == []


def test_threads_lose_no_entry(sessions):
    entries = [b"%03d" % number for number in range(100)]
    with closing(sessions.create(Path("/shop"))) as journal, ThreadPoolExecutor(4) as pool:
        list(pool.map(journal.append, entries))
        assert sorted(journal.read()) == entries


def test_twenty_kills_lose_nothing(sessions, tmp_path):
    id, chance = saved(sessions), random.Random(1)
    follower = sessions.open(id, write=False)
    for _ in range(20):
        with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, id], stdout=subprocess.PIPE) as writer:
            try:
                confirmed = [int(writer.stdout.readline()) for _ in range(chance.randint(1, 40))]
                assert sessions.list()[0].live
                assert follower.read(confirmed[-1])
            finally:
                writer.kill()
            confirmed += map(int, writer.stdout)
        entries = follower.read()
        assert len(entries) > confirmed[-1]
        assert entries == [b"%d " % number * 500 for number in range(len(entries))]
        assert not sessions.list()[0].live


def test_a_full_disk_is_named_and_loses_nothing(on_disk):
    lines = on_disk(
        "small",
        """
sessions = DiskSessions(disk)
earlier = sessions.create(disk)
earlier.append(b"earlier")
earlier.close()
journal = sessions.create(disk)
journal.append(b"kept")
fill()
print(failure(lambda: journal.append(bytes(1 << 20))))
print(failure(lambda: sessions.create(disk)))
print(journal.read(), sessions.open(earlier.id, write=False).read(), len(os.listdir(disk)))
os.remove(disk / "filler")
journal.append(b"later")
print(journal.read())
""",
    )
    assert all("no space left" in line for line in lines[:2]), lines
    assert lines[2:] == ["[b'kept'] [b'earlier'] 3", "[b'kept', b'later']"]


def test_a_read_only_store_can_be_read_and_says_why_not_written(sessions, on_disk):
    saved(sessions, b"kept")
    lines = on_disk(
        "read-only",
        """
sessions = DiskSessions(disk)
(info,) = sessions.list()
print(info.entries, sessions.open(info.id, write=False).read())
print(failure(lambda: sessions.open(info.id, write=True)))
print(failure(lambda: sessions.create(disk)))
""",
    )
    assert lines[0] == "1 [b'kept']"
    assert all("read-only" in line for line in lines[1:]), lines


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("cache.db", lambda data: b""),
        ("cache.db", lambda data: data[: len(data) // 2]),
        ("cache.db", lambda data: random.Random(1).randbytes(len(data))),
        ("cache.db", lambda data: data.replace(b"second", b"sEcond")),
    ],
)
def test_damage_is_named_and_spares_other_sessions(sessions, tmp_path, name, damage):
    broken, sound = saved(sessions, b"first", b"second"), saved(sessions, b"other")
    file = tmp_path / broken / name
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(JstcError, match=f"session {broken} .* damaged"):
        sessions.open(broken, write=True)
    assert sessions.list()[0].id == sound
    sessions.remove(broken)
    assert os.listdir(tmp_path) == [sound]


def test_a_journal_outlives_its_description(sessions, tmp_path):
    id, problems = saved(sessions, b"kept"), []
    (tmp_path / id / "session.json").write_text('{"form')
    assert DiskSessions(tmp_path, problems.append).list() == []
    assert id in problems[0] and sessions.open(id, write=False).read() == [b"kept"]


def test_what_a_kill_leaves_of_a_session_is_swept(sessions, tmp_path):
    removed = tmp_path / saved(sessions)
    (removed / "session.json").rename(removed / "session.json.new")
    (tmp_path / "0123abcd").mkdir()
    id = saved(sessions)
    assert os.listdir(tmp_path) == [id]


def test_a_gap_is_damage(sessions, tmp_path):
    id = saved(sessions, b"a", b"b", b"c")
    with closing(sqlite3.connect(tmp_path / id / "cache.db")) as database, database:
        database.execute("DELETE FROM Cache WHERE key = 1")
    with pytest.raises(JstcError, match="entries are missing"):
        sessions.open(id, write=False).read()
    assert sessions.open(id, write=False).salvage() == [b"a", None, b"c"]


def test_reading_changes_neither_a_journal_nor_its_time(sessions, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "format-1")
    os.utime(folder / "cache.db", (4e9, 4e9))
    before = (folder / "cache.db").read_bytes()
    reader = sessions.open("format-1", write=False)
    assert reader.read() == reader.salvage() == [b"first", b"second"]
    assert (folder / "cache.db").read_bytes() == before
    sessions.open("format-1", write=True).close()
    assert [(info.entries, info.updated) for info in sessions.list()] == [(2, 4e9)]


def test_a_journal_that_is_cut_short_gives_its_start(sessions, tmp_path):
    entries = [b"%04d" % number * 250 for number in range(1000)]
    file = tmp_path / saved(sessions, *entries) / "cache.db"
    os.truncate(file, file.stat().st_size * 9 // 10)
    assert sessions.open(file.parent.name, write=False).salvage()[:500] == entries[:500]


def test_a_newer_format_asks_for_an_upgrade(sessions, tmp_path):
    id = saved(sessions)
    (tmp_path / id / "session.json").write_text('{"format": 999}')
    with pytest.raises(JstcError, match="newer jstc"):
        sessions.open(id, write=False)


def test_the_first_format_still_opens(sessions, tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "format-1")
    with closing(sessions.open("format-1", write=True)) as journal:
        journal.append(b"third")
        assert journal.read() == [b"first", b"second", b"third"]
    assert sessions.list()[0].project == Path("/shop")
