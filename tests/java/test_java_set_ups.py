"""The project's own JUnit, processors, names and tests."""

import json
import re
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from jstc_tui.domain.case import Call, Case, Export, Fixture, Func, Lit, Record
from jstc_tui.domain.language import never
from jstc_tui.domain.tests import Test
from jstc_tui.generation.search import Search
from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.build_tool import Module
from jstc_tui.languages.java.junit import Dialect, can_launch, dialect_of, missing_to_run
from jstc_tui.languages.java.suite.building import advice
from jstc_tui.languages.java.tools import download
from jstc_tui.oracle import Keeper
from tests.saving import Saving
from tests.support import jstc, write_files

MAIN, TESTS = "src/main/java/inn/", "src/test/java/inn/"
INN = {
    f"{MAIN}Stay.java": """package inn;
@lombok.Value @lombok.Builder
public class Stay {
    @lombok.NonNull String guest;
    int nights;
    public boolean isLong() { return nights >= 7; }
}""",
    f"{MAIN}Guest.java": """package inn;
@lombok.Data
public class Guest {
    private int age;
    public boolean isAdult() { return age >= 18; }
}""",
    f"{MAIN}Exception.java": "package inn; public class Exception {}",
    f"{MAIN}List.java": "package inn; public class List {}",
    f"{MAIN}metric/Size.java": "package inn.metric; public record Size(int metres) {}",
    f"{MAIN}imperial/Size.java": "package inn.imperial; public record Size(int feet) {}",
    f"{MAIN}Desk.java": """package inn;
import inn.metric.Size;
import java.nio.file.*;
public class Desk {
    public interface Rooms { int free(); int all(); }
    public static int both(Size a, inn.imperial.Size b, java.util.List<String> extras) {
        return a.metres() + b.feet() + extras.size();
    }
    public static double half(int n) { return n / 2.0; }
    public static Integer boxed(int n) { return n; }
    public static void check(int n) { if (n < 0) throw new IllegalArgumentException("negative"); }
    public static long size(Path file) throws java.io.IOException { return Files.size(file); }
    public static int free(Rooms rooms) { return rooms.free(); }
    public static int digits(int n) {
        int count = 0;
        while (n != 0) {
            n = n / 10;
            count++;
        }
        return count;
    }
    public static int fee(int n) { return n * 3; }
    public static int leave(int n) { if (n < 0) System.exit(1); return n; }
}""",
    f"{TESTS}DeskTests.java": """package inn;
import static org.junit.Assert.*;
public class DeskTests {
    @org.junit.Test public void leaves() { assertEquals(5, Desk.leave(5)); }
    @org.junit.Test public void countsNothing() { lombok.val count = Desk.digits(0); assertEquals(0, count); }
    @org.junit.Test public void callsFee() { Desk.fee(4); }
    @org.junit.Test public void failsAnyway() { assertEquals(0, Desk.fee(4)); }
}""",
}


@pytest.fixture(scope="module")
def inn(open_java, tmp_path_factory):
    """JUnit 4.12 has no assertThrows, and this Lombok does not mark what it generates."""
    folder, jars = tmp_path_factory.mktemp("java"), []
    for coordinates in ("junit:junit:4.12", "org.hamcrest:hamcrest-core:1.3", "org.projectlombok:lombok:1.18.32"):
        jars.append(folder / f"{'-'.join(coordinates.split(':')[1:])}.jar")
        jars[-1].write_bytes(download(coordinates))
    project = write_files(folder / "inn", INN)
    module = Module("", "17", "", tuple(jar.name for jar in jars))
    with closing(open_java(project, Build("maven", tuple(map(str, jars)), modules=(module,), is_plain=False))) as java:
        java.runner.prepare(index := java.analyser.index())
        ((adapter, _),) = java.suites(index)
        suite = Saving.around(adapter, project)
        yield SimpleNamespace(project=project, index=index, runner=java.runner, suite=suite, adapter=adapter)


def function(inn, name):
    return next(one for one in inn.index.public if one.name == name)


def kept(inn, case, name):
    test = Keeper(inn.index, inn.runner).keep(case, function(inn, name).id, "user", frozenset(), force=True)
    assert isinstance(test, Test), test
    return test


def at_desk(inn, member, value):
    return kept(inn, Case((Call("v0", Export(f"{MAIN}Desk.java", ("Desk", member)), (value,)),)), f"Desk.{member}")


def searched(inn, name):
    found = Search(inn.index, inn.runner, 0).explore(function(inn, name), 60, frozenset()).found
    return [kept(inn, case, name) for case in found if not case.fixtures("file")]  # search may wander to Desk.size


def test_generated_members_are_neither_targets_nor_goals(inn):
    assert {one.name for one in inn.index.public if one.file.endswith("Stay.java")} == {"Stay.isLong"}
    assert {goal.line for goal in inn.runner.goals.within(f"{MAIN}Stay.java")} == {6}


def test_junit_4_tests_use_generated_members_and_full_names_and_pass_under_the_projects_version(inn):
    first = [test for name in ("Stay.isLong", "Guest.isAdult", "Desk.both") for test in searched(inn, name)]
    first += [at_desk(inn, member, Lit(number)) for member, number in (("half", 3), ("boxed", 3), ("check", -1))]
    later = [at_desk(inn, "size", Fixture("temp_file", (Lit("a.txt"), Lit("hi")))), at_desk(inn, "check", Lit(1))]
    inn.suite.save(first)
    assert inn.suite.failures([*first, *later]) == {}
    plan = inn.suite.save([*first, *later])
    texts = {path.name: path.read_text() for path in plan.files}
    assert (plan.advice, inn.suite.runner_name) == ((), "JUnit 4")
    assert (inn.project / TESTS / "DeskTests.java").read_text() == INN[f"{TESTS}DeskTests.java"]
    assert "Stay.builder().guest(" in texts["StayTests.java"] and "guest.setAge(" in texts["GuestTests.java"]
    for expected in ("catch (IllegalArgumentException", "@Rule", "java.lang.Exception"):
        assert expected in texts["DeskJstcTests.java"]
    assert any(f"new inn.{unit}.Size(" in texts["DeskJstcTests.java"] for unit in ("metric", "imperial"))
    inn.suite.save([], revised=[later[0].id])
    assert "Rule" not in (inn.project / TESTS / "DeskJstcTests.java").read_text()
    for path in plan.files:
        path.unlink()


def test_nothing_is_mocked_in_a_build_without_mockito(inn):
    rooms = Record((("free", Func("returns", (Lit(1),))),))
    (outcome,) = inn.runner.probe([Case((Call("v0", function(inn, "Desk.free").access, (rooms,)),))])
    assert outcome.status == "accident"


def test_the_tests_on_disk_are_tried_against_mutants(inn):
    def mutants(name):
        one = function(inn, f"Desk.{name}")
        return [goal.id for goal in inn.runner.goals.within(one.file, one.line, one.end_line) if goal.kind == "mutant"]

    own = inn.suite.own()
    assert (own.passed, own.failed, own.problem) == (3, 1, "")
    ending, endless, weak, half = mutants("leave")[0], mutants("digits")[0], mutants("fee"), mutants("half")
    test = at_desk(inn, "half", Lit(3))
    saved = {(path := next(inn.adapter.places([test]))): inn.adapter.draft([test], path, set(), False).text}
    unreached = mutants("boxed")
    assert inn.adapter.kills(saved, [ending, endless, *weak, *half, *unreached], never) == {
        **dict.fromkeys([ending, endless, *half], True),
        **dict.fromkeys([*weak, *unreached], False),
    }


def test_a_weakly_tested_method_gets_the_test_that_it_lacks_and_the_printed_command_runs_it(home, tmp_path):
    files = {
        "src/main/java/Fees.java": "public class Fees { public interface Rates { int low(); int high(); }\n"
        "public static int weak(Rates rates) { return rates.low() * 3; }\n"
        "public static int strong(int n) { return n + 3; } }",
        "src/test/java/FeesTest.java": "import org.junit.jupiter.api.*; class FeesTest { @Test void calls() {"
        "Fees.weak(new Fees.Rates() { public int low() { return 2; } public int high() { return 3; } }); "
        "Assertions.assertEquals(5, Fees.strong(2)); } }",
    }
    project = write_files(tmp_path / "my fees", files)
    done = jstc("run", project, "--model", "none", "--steps", 20, "--json")
    assert done.returncode == 0, done.stderr
    saved = (project / "src/test/java/FeesJstcTest.java").read_text()
    assert "Fees.weak(" in saved and "mock(" in saved and "strong" not in saved
    command = json.loads(done.stdout.splitlines()[-1])["command"]
    ran = subprocess.run(command, shell=True, cwd=project, capture_output=True, text=True)
    assert ran.returncode == 0 and re.search(r" [1-9] tests successful", ran.stdout), ran.stdout + ran.stderr


JUNIT_4, JUPITER = "import org.junit.Test;", "import org.junit.jupiter.api.Test;"


@pytest.mark.parametrize(
    ("jars", "tests", "dialect"),
    [
        (["junit-4.13.2.jar"], [JUPITER], Dialect.JUNIT_4),
        (["junit-4.12.jar"], [], Dialect.OLD_JUNIT_4),
        (["junit-4.13.2.jar", "junit-jupiter-api-5.9.0.jar"], [JUNIT_4], Dialect.JUNIT_4),
        (["junit-4.13.2.jar", "junit-jupiter-api-5.9.0.jar"], [JUNIT_4, JUPITER], Dialect.JUPITER),
        (["junit-jupiter-api-6.0.1.jar"], [], Dialect.JUPITER),
        ([], [JUNIT_4], Dialect.OLD_JUNIT_4),
        ([], [], Dialect.JUPITER),
    ],
)
def test_the_jars_and_then_the_tests_decide_which_junit_is_written(jars, tests, dialect):
    assert dialect_of(jars, tests) == dialect


def test_the_launcher_has_the_version_of_the_projects_platform():
    jars = ["junit-jupiter-api-5.9.0", "junit-jupiter-engine-5.9.0", "junit-platform-commons-1.9.0"]
    jars.append("junit-platform-engine-1.9.0")
    assert missing_to_run(f"/m/{jar}.jar" for jar in jars) == ["org.junit.platform:junit-platform-launcher:1.9.0"]
    assert can_launch([*jars, "junit-platform-launcher.jar"]) and not can_launch(["junit-jupiter-api.jar"])


def test_advice_for_junit_5_files_keeps_junit_4_tests_running():
    assert "junit-vintage-engine" in advice("maven", ["junit-4.13.2.jar"], JUPITER)[0]


def test_no_test_rests_on_the_size_of_a_folder(inn):
    size = next(one for one in inn.index.public if one.name == "Desk.size")
    folder = Fixture("temp_folder", (Lit("docs"), Record()))
    (outcome,) = inn.runner.probe([Case((Call("v0", size.access, (folder,)),))])
    assert (outcome.status, outcome.error) == ("unsafe", "it depends on the size of a folder")
