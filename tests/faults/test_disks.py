"""Full and read-only disks are real ones, mounted in a namespace of the test's own."""

import json
import shlex
import subprocess
from contextlib import closing

import pytest

from benchmarks.kills import JSTC, PATIENCE, decisions
from jstc_tui import wiring
from jstc_tui.domain import events as ev
from jstc_tui.domain.records import dumps
from jstc_tui.domain.settings import Settings
from jstc_tui.domain.store import DiskError
from tests.support import saved_files

QUICK = Settings(model="none", without=("search",))


def run_with_mount(rig, mount, before="", after=""):
    """`before` and `after` are shell commands, which see the mount too."""
    run = shlex.join([*JSTC, "run", str(rig.project), "--model", "none", "--steps", "12", "--json"])
    script = f"{before}\n{run}; code=$?\n{after}\nexit $code"
    command = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", *mount, "sh", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, env=rig.environment, timeout=PATIENCE)
    assert "Traceback" not in done.stderr
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def run_on_small_disk(rig, folder, free):
    """`folder` is on a disk with so many KiB free while it runs, and is copied back afterwards."""
    aside = folder.rename(rig.home.root / "aside")
    folder.mkdir()
    inside, outside = shlex.quote(str(folder)), shlex.quote(str(aside))
    fill = f"cp -a {outside}/. {inside}; head -c 9M /dev/zero > {inside}/filler; truncate -s -{free}K {inside}/filler"
    save = f"rm -r {inside}/filler {outside}; cp -a {inside} {outside}"
    results = run_with_mount(rig, ["--size", str(8 << 20), "--tmpfs", folder], f"({fill}) 2> /dev/null", save)
    aside.replace(folder)
    return results


def test_the_store_fills_up_in_mid_run(rig):
    done, printed = run_on_small_disk(rig, rig.home.sessions, 700)
    assert done.returncode == 2 and "no space left" in done.stderr and "--resume" in done.stderr
    assert any(event["event"] == "kept" for event in printed)
    assert list(rig.harm(printed)) == []


def test_a_full_project_disk_changes_no_file(rig):
    before = saved_files(rig.project)
    done, printed = run_on_small_disk(rig, rig.saved, 0)
    assert done.returncode == 2 and "No space left" in done.stderr and str(rig.saved) in done.stderr
    assert saved_files(rig.project) == before and not list(rig.saved.glob(".*"))
    assert list(rig.harm(printed)) == []


def test_no_function_is_blamed_for_a_full_temporary_folder(rig):
    done, printed = run_on_small_disk(rig, rig.temporary, 64)
    assert done.returncode == 2 and "TMPDIR" in done.stderr and not list(rig.temporary.iterdir())
    assert not any(event.get("error") or event.get("skipped") for event in printed)


def test_a_read_only_store_is_named(rig):
    done, _ = run_with_mount(rig, ["--ro-bind", rig.home.sessions, rig.home.sessions])
    assert done.returncode == 2 and "read-only" in done.stderr and "JSTC_HOME" in done.stderr


def test_a_damaged_cache_is_named_once_and_costs_only_time(rig):
    (rig.home.cache / "results" / "cache.db").write_bytes(b"not a database" * 1000)
    with closing(wiring.open_session(rig.project, QUICK, home=rig.home)) as session:
        session.machine.prepare()
        (notice,) = session.state.notices
        assert "cache" in notice.text and "damaged" in notice.text and session.index.public


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b'"_":"Indexed"', b'"_":"Indexes"'),
        lambda data: data[:-4096],
    ],
)
def test_a_new_session_saves_what_a_damaged_one_still_holds(rig, damage):
    (info,) = wiring.open_sessions(rig.home).list()
    before = wiring.follow_session(info.id, rig.home).state
    with closing(wiring.open_sessions(rig.home).open(info.id, True)) as writer:
        for _ in range(20):  # so that the end of the file holds nothing of value
            writer.append(dumps(ev.Notice("." * 1000)))
    journal = rig.home.sessions / info.id / "cache.db"
    journal.write_bytes(damage(journal.read_bytes()))
    with pytest.raises(DiskError, match=f"{info.id} .* damaged .* A new session carries over"):
        wiring.open_session(rig.project, QUICK, True, rig.home)

    with closing(wiring.open_session(rig.project, QUICK, home=rig.home)) as session:
        session.machine.prepare()
        assert decisions(session.state) == decisions(before) and "damaged" in session.state.notices[0].text
        assert session.state.coverage().statements[0] >= before.coverage().statements[0] > 0
