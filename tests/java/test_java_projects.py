import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.maven import fetch, maven
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.settings import Settings
from jstc_tui.languages.java.build import Build, BuildFinder
from jstc_tui.languages.java.build_tool import Module
from jstc_tui.languages.java.tools import compile_harness, find_jdk, java_tools, pinned_jars
from jstc_tui.oracle import Keeper
from jstc_tui.store.cache import DiskCache
from tests.saving import Saving
from tests.support import jstc, write_files

EXAMPLE = Path(__file__).parents[2] / "examples/lending"
POM = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><version>1</version>{}</project>"
COMPILER = (
    "<properties><maven.compiler.release>11</maven.compiler.release></properties><build><plugins><plugin>"
    "<artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin></plugins></build>"
)
QUICK = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
LOMBOK = "<groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><version>1.18.48</version>"
STYLED = {
    "pom.xml": POM.format(f"""<artifactId>styled</artifactId>
<properties><maven.compiler.release>17</maven.compiler.release></properties>
<dependencies><dependency>{LOMBOK}</dependency><dependency><groupId>org.junit.jupiter</groupId>
  <artifactId>junit-jupiter-api</artifactId><version>6.0.1</version></dependency></dependencies>
<build><plugins>
  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version><configuration>
    <annotationProcessorPaths><path>{LOMBOK}</path></annotationProcessorPaths></configuration></plugin>
  <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version></plugin>
  <plugin><groupId>com.diffplug.spotless</groupId><artifactId>spotless-maven-plugin</artifactId>
    <version>2.46.1</version><configuration><java><googleJavaFormat/>
    <licenseHeader><content>/* Ours. */</content></licenseHeader></java></configuration></plugin>
</plugins></build>"""),
    "src/main/java/inn/Stay.java": """/* Ours. */
package inn;

@lombok.Value
class Stay {
  int nights;

  boolean isLong() {
    return nights >= 7;
  }
}
""",
}


def test_the_example_gets_mockito_tests_that_pass_under_maven(home, tmp_path):
    project = Path(shutil.copytree(EXAMPLE, tmp_path / "lending", ignore=shutil.ignore_patterns("test")))
    before = set(project.rglob("*"))
    refused = jstc("run", project, "--model", "none")
    assert refused.returncode == 2 and "--allow-build" in refused.stderr
    done = jstc("run", project, "--model", "none", "--allow-build", "--steps", 120, "--only", "LendingService*")
    assert done.returncode == 0, done.stderr
    assert all(path.is_relative_to(project / "src/test") for path in set(project.rglob("*")) - before)
    saved = (project / "src/test/java/com/example/lending/LendingServiceTest.java").read_text()
    assert "mock(BookRepository.class)" in saved and "verify(bookRepository)" in saved
    fetch(project, pit=False)
    output = maven(project, tmp_path / "maven", "test")
    assert "BUILD SUCCESS" in output and "LendingServiceTest" in output, output


def test_modules_share_one_classpath_and_missing_libraries_are_named(open_java, tmp_path):
    def module(name, needs):
        parent = "<parent><groupId>a</groupId><artifactId>all</artifactId><version>1</version></parent>"
        group, artifact, version = needs.split(":")
        dependency = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
        needed = f"<dependencies><dependency>{dependency}</dependency></dependencies>"
        return POM.format(f"{parent}<artifactId>{name}</artifactId>{needed}")

    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    files = {
        "pom.xml": POM.format(f"<artifactId>all</artifactId>{modules}{COMPILER}"),
        "core/pom.xml": module("core", "commons-codec:commons-codec:1.17.1"),
        "core/src/main/java/core/Ids.java": "package core; import org.apache.commons.codec.binary.Hex; "
        "public class Ids { public static String of(byte[] data) { return Hex.encodeHexString(data); } }",
        "app/pom.xml": module("app", "a:core:1"),
        "app/src/main/java/app/App.java": "package app; class App { static String id() "
        "{ return core.Ids.of(new byte[] {1}); } }",
    }
    project = write_files(tmp_path / "all", files)
    with closing(DiskCache(tmp_path / "cache")) as cache:
        finder = BuildFinder(project, cache, tmp_path / "kept")
        build = finder.resolve(Settings(allow_build=True), find_jdk(), print)
        assert finder.known(None) == build
    assert ([Path(jar).name for jar in build.classpath], build.release) == (["commons-codec-1.17.1.jar"], "11")
    with closing(open_java(project, build)) as java:
        index = java.analyser.index()
        java.runner.prepare(index)
        (snippet,) = java.reader(index).read('assertEquals("01", App.id());', None)
        test = Keeper(index, java.runner).keep(snippet.case, "", "user", frozenset())
        suite = Saving.of(java, index, project)
        assert [change.path for change in suite.changes([test])] == [project / "app/src/test/java/app/AppTest.java"]
        assert "<artifactId>junit-jupiter</artifactId>" in suite.planned([test]).advice[0]
        signatures = java.analyser.library("org.apache.commons.codec.binary", "").signatures
    assert ("Hex.encodeHexString", ("byte[]",), "String") in [(s.name, s.params, s.returns) for s in signatures]


def test_gradle_gives_the_classpath_of_each_module_and_leaves_the_tree_alone(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{home.tools / 'gradle/bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "gradle"))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK["JAVA_TOOL_OPTIONS"])
    assert shutil.which("gradle"), "Gradle is not installed: run tests/install-programs"
    files = {
        "settings.gradle": "include 'core', 'app'",
        "core/build.gradle": "plugins { id 'java' }\ndependencies { implementation files('lib/asm.jar') }\n"
        "tasks.withType(JavaCompile) { options.release = level as int; options.encoding = charset }",
        "gradle.properties": "level=11\ncharset=ISO-8859-1",
        "core/src/main/java/core/Names.java": "package core; public class Names { public static String ofInt() "
        "{ return org.objectweb.asm.Type.INT_TYPE.getClassName(); } }",
        "app/build.gradle": "plugins { id 'java' }\ndependencies { implementation project(':core') }",
        "app/src/main/java/app/App.java": "package app; class App { static String id() "
        "{ return core.Names.ofInt(); } }",
        "core/lib/asm.jar": "",
    }
    project = write_files(tmp_path / "all", files)
    shutil.copy(pinned_jars(home.tools)["asm"], project / "core/lib/asm.jar")
    before = set(project.rglob("*"))
    done = jstc("run", project, "--model", "none", "--allow-build", "--offline", "--steps", 12)
    assert done.returncode == 0 and "testImplementation" in done.stdout, done.stderr
    assert all("src/test" in path.as_posix() for path in set(project.rglob("*")) - before)
    assert 'assertEquals("int"' in (project / "app/src/test/java/app/AppTest.java").read_text()
    with closing(DiskCache(home.cache / "results")) as cache:
        build = BuildFinder(project, cache, tmp_path).known(None)
    assert (build.release, build.encoding_of("core/A.java"), build.encoding_of("app/A.java")) == (
        "11",
        "ISO-8859-1",
        "",
    )


def test_maven_gives_the_release_and_the_encoding_after_parents_properties_and_profiles(tmp_path):
    parent = "<parent><groupId>a</groupId><artifactId>all</artifactId><version>1</version></parent>"
    root = (
        "<artifactId>all</artifactId><packaging>pom</packaging><modules><module>old</module><module>new</module>"
        "</modules><!-- <release>9</release> --><profiles><profile><id>ours</id><properties><level>11</level>"
        "</properties></profile></profiles>"
    ) + COMPILER.replace("11</maven.compiler.release>", "${level}</maven.compiler.release><level>17</level>")
    latin = (
        "<properties><set>Cp1252</set><project.build.sourceEncoding>${set}</project.build.sourceEncoding></properties>"
    )
    files = {
        "pom.xml": POM.format(root),
        ".mvn/maven.config": "-Pours",
        "old/pom.xml": POM.format(f"{parent}<artifactId>old</artifactId>{latin}"),
        "new/pom.xml": POM.format(f"{parent}<artifactId>new</artifactId>"),
    }
    project = write_files(tmp_path / "all", files)
    with closing(DiskCache(tmp_path / "cache")) as cache:
        build = BuildFinder(project, cache, tmp_path).resolve(Settings(allow_build=True), find_jdk(), print)
        assert (build.release, build.encoding_of("old/A.java"), build.encoding_of("new/A.java")) == ("11", "Cp1252", "")
        assert BuildFinder(project, cache, tmp_path).known("").modules == build.modules
        (project / ".mvn/maven.config").write_text("")
        assert BuildFinder(project, cache, tmp_path).known(None) is None


def test_a_build_that_is_not_run_gives_what_its_file_spells_out(tmp_path):
    encoding = "<project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>"
    project = write_files(tmp_path / "app", {"pom.xml": POM.format(COMPILER + encoding)})
    with closing(DiskCache(tmp_path / "cache")) as cache:
        build = BuildFinder(project, cache, tmp_path).known("")
    assert (build.release, build.encoding_of("A.java")) == ("11", "ISO-8859-1")


def test_a_failed_build_shows_the_error_and_no_setting_of_a_plugin(tmp_path):
    settings = "</version><configuration><compilerArgument>-Akey=a\nmade-up</compilerArgument></configuration>"
    files = {
        "pom.xml": POM.format("<artifactId>a</artifactId>" + COMPILER.replace("</version>", settings)),
        "src/main/java/A.java": "class A { Missing field; }",
    }
    with closing(DiskCache(tmp_path / "cache")) as cache, pytest.raises(JstcError, match="A.java.*cannot find") as told:
        BuildFinder(write_files(tmp_path / "app", files), cache, tmp_path).resolve(
            Settings(allow_build=True), find_jdk(), print
        )
    assert "made-up" not in str(told.value) and "DEBUG" not in str(told.value)


def test_a_source_is_read_in_the_encoding_that_the_build_states_and_in_no_other(open_java, tmp_path):
    (tmp_path / "Menu.java").write_bytes('class Menu { static String first() { return "café"; } }'.encode("cp1252"))
    with closing(open_java(tmp_path, Build(modules=(Module("", "", "Cp1252"),)))) as java:
        java.runner.prepare(index := java.analyser.index())
        assert any("café" in function.source for function in index.functions)
    for stated, cause in (("", "not UTF-8 text. Save it as UTF-8, or state"), ("x-odd", "encoding, x-odd. State")):
        with closing(open_java(tmp_path, Build(modules=(Module("", "", stated),)))) as java:
            assert cause in (index := java.analyser.index()).skipped[0].reason
            with pytest.raises(JstcError, match=f"Menu.java cannot be read: .*{cause}"):
                java.runner.prepare(index)


def test_a_project_that_does_not_compile_gets_the_cause(open_java, tmp_path):
    project = write_files(tmp_path, {"Broken.java": "class Broken { int size() { return missing; } }"})
    with closing(open_java(project, Build())) as java, pytest.raises(JstcError, match="Broken.java:1.*cannot find"):
        java.runner.prepare(java.analyser.index())


@pytest.mark.parametrize(("fallback", "generated"), [("|| echo none", ["none\n"]), ("", [])])
def test_a_build_writes_no_ignored_text_into_the_sources_that_are_kept(tmp_path, fallback, generated):
    written = "target/generated-sources"
    script = f"#!/bin/sh -e\nmkdir -p {written}; touch jstc.classpath; (cat key {fallback}) > {written}/Key.java"
    project = write_files(tmp_path / "app", {"pom.xml": "", "mvnw": script, ".gitignore": "key", "key": "made-up"})
    (project / "mvnw").chmod(0o755)
    with closing(DiskCache(tmp_path / "cache")) as cache:
        build = BuildFinder(project, cache, tmp_path / "kept").resolve(Settings(allow_build=True), find_jdk(), print)
    assert [Path(folder, "Key.java").read_text() for folder in build.generated] == generated


def test_a_classpath_entry_that_is_missing_is_named(tmp_path):
    with pytest.raises(JstcError, match="gone.jar"):
        BuildFinder(tmp_path, None, tmp_path).known("gone.jar")


def test_no_jdk_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(JstcError, match="Install JDK 17"):
        find_jdk()


def test_offline_refuses_a_jar_that_does_not_match_its_checksum(tmp_path):
    write_files(tmp_path, {"java/asm-9.11.1.jar": "damaged"})
    with pytest.raises(JstcError, match="asm-9.11.1.jar.*--offline"):
        java_tools(tmp_path, offline=True)


def test_the_harness_compiles_without_a_warning(home, tmp_path):
    # Gson's classes name annotations that it does not ship, which is all that `classfile` reports.
    compile_harness(find_jdk(), list(pinned_jars(home.tools).values()), tmp_path, "-Xlint:all,-classfile", "-Werror")
    assert (tmp_path / "jstc/Worker.class").is_file()


def test_new_tests_pass_the_projects_formatter_with_its_junit_6_and_its_processor_path(home, tmp_path):
    project = write_files(tmp_path / "styled", STYLED)
    fetched = subprocess.run(
        ["mvn", "-B", "-q", "spotless:check"], cwd=project, env=QUICK | os.environ, text=True, capture_output=True
    )
    assert fetched.returncode == 0, fetched.stdout
    done = jstc("run", project, "--model", "none", "--allow-build", "--steps", 12)
    assert done.returncode == 0, done.stderr
    saved = (project / "src/test/java/inn/StayTest.java").read_text()
    assert saved.startswith("/* Ours. */") and "// Generated by jstc" in saved and "new Stay(" in saved
    ran = subprocess.run(
        ["mvn", "-B", "spotless:check", "test"], cwd=project, env=QUICK | os.environ, text=True, capture_output=True
    )
    assert ran.returncode == 0 and "inn.StayTest" in ran.stdout, ran.stdout
