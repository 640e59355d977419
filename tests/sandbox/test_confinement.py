"""What confined code can see and change. Every file and server here is made by the test."""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.sandbox import Sandbox


def node(sandbox, jail, expression, program="node"):
    """The value of a JavaScript expression. `attempt(f)` gives the result of `f`, or null if it throws."""
    prelude = "const attempt = (f) => { try { return f() ?? 'done' } catch { return null } };"
    source = f"{prelude} Promise.resolve({expression}).then((v) => process.exit(console.log(JSON.stringify(v))))"
    finished = sandbox.run([program, "-e", source], jail, 60)
    assert finished.code == 0, finished
    return json.loads(finished.stdout)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return json.dumps(str(path))


def package(folder, source):
    write(folder / "package.json", "{}")
    write(folder / "index.js", f"module.exports = {source}")


def test_bubblewrap_comes_first_then_landlock(monkeypatch, tmp_path):
    assert Sandbox.detect().level == "bubblewrap"
    write(tmp_path / "bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Sandbox.detect(allow_none=True).level == "landlock"


def test_no_sandbox_needs_consent(monkeypatch):
    monkeypatch.setattr(Sandbox, "_probe", lambda _: "refused")
    with pytest.raises(JstcError, match=r"landlock: refused.*apt install bubblewrap.*--no-sandbox"):
        Sandbox.detect()
    assert Sandbox.detect(allow_none=True).level == "none"


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(JstcError, match="WSL"):
        Sandbox.detect(allow_none=True)


def test_a_program_reads_the_openssl_settings_of_its_own_installation(confined, jail, tmp_path):
    """Node.js from conda does, and does not start if that is forbidden."""
    write(tmp_path / "env/ssl/openssl.cnf", "settings")
    write(tmp_path / "env/ssl/private/key.pem", "secret")
    write(program := tmp_path / "env/bin/tool", '#!/bin/sh\ncd "${0%/bin/*}/ssl" && cat openssl.cnf private/key.pem')
    program.chmod(0o755)
    assert confined.run([program], jail, 60).stdout == "settings"


def test_a_missing_program_or_project_is_named(confined, jail):
    with pytest.raises(JstcError, match="no-such-program"):
        confined.run(["no-such-program"], jail, 60)
    with pytest.raises(JstcError, match="gone"):
        confined.run(["true"], replace(jail, project=jail.project / "gone"), 60)


def test_only_scratch_can_be_changed(confined, jail, tmp_path):
    files = [jail.project / "source.js", tmp_path / "elsewhere" / "notes.txt"]
    names = ", ".join(write(file, "kept") for file in files)
    before = [file.stat() for file in files]
    changes = """[(f) => fs.writeFileSync(f, ''), (f) => fs.writeFileSync(f + '.new', ''), fs.truncateSync,
        (f) => fs.chmodSync(f, 0), (f) => fs.utimesSync(f, 0, 0), (f) => fs.renameSync(f, os.tmpdir() + '/moved'),
        (f) => fs.linkSync(f, os.tmpdir() + '/linked'), fs.unlinkSync]"""
    results = node(confined, jail, f"[{names}].flatMap((f) => {changes}.map((change) => attempt(() => change(f))))")
    assert set(results) == {None}
    assert [file.stat() for file in files] == before
    node(confined, jail, "fs.copyFileSync('source.js', os.tmpdir() + '/copy') ?? null")
    assert (jail.scratch / "tmp" / "copy").read_text() == "kept"


def test_the_environment_is_not_the_users(any_level, jail, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "secret")
    env = node(any_level, replace(jail, env={"TZ": "UTC"}), "{ ...process.env, PWD: process.cwd() }")
    assert env.keys() == {"PATH", "LANG", "HOME", "TMPDIR", "TZ", "PWD"}
    assert (env["HOME"], env["PWD"]) == (str(jail.scratch / "home"), str(jail.project))


def test_other_processes_are_out_of_reach(confined, jail):
    with subprocess.Popen([shutil.which("cat")], stdin=subprocess.PIPE, env={"SHOP_TOKEN": "secret"}) as other:
        read = f"attempt(() => fs.readFileSync('/proc/{other.pid}/environ', 'utf8'))"
        assert node(confined, jail, f"[{read}, attempt(() => process.kill({other.pid}))]") == [None, None]
        assert other.poll() is None


def test_secrets_are_hidden_and_the_rest_is_readable(confined, jail, tmp_path):
    hidden = (".env", ".env.local", "api/.env", ".npmrc", ".git/config", ".git/modules/libs/a/config", "keys")
    secret = [write(jail.project / name, "secret") for name in hidden]
    secret += [write(tmp_path / "repo" / ".env", "secret"), write(tmp_path / "home" / "diary", "secret")]
    (jail.project / ".env.production").symlink_to("keys")
    (jail.project / "diary").symlink_to(tmp_path / "home" / "diary")
    plain = [write(jail.project / name, "plain") for name in ("env.js", "api/index.js", ".env.example")]
    plain.append(write(tmp_path / "tools" / "tool.js", "plain"))
    names = ", ".join([*plain, *secret, "'diary'"])
    jail = replace(jail, readable=(tmp_path / "tools",))
    texts = node(confined, jail, f"[{names}].map((f) => attempt(() => fs.readFileSync(f, 'utf8')) || null)")
    assert texts == ["plain"] * len(plain) + [None] * (len(secret) + 1)


def test_hoisted_and_linked_dependencies_resolve(confined, jail, tmp_path):
    modules = tmp_path / "repo" / "node_modules"
    package(modules / "hoisted", "'hoisted'")
    package(tmp_path / "far" / "linked", "require('its-own')")
    package(tmp_path / "far" / "node_modules" / "its-own", "'linked'")
    secret = write(tmp_path / "far" / "linked" / ".env", "secret")
    (modules / "@shop").mkdir()
    (tmp_path / "global-link").symlink_to("far/linked")
    (modules / "@shop" / "linked").symlink_to(tmp_path / "global-link")
    read = f"attempt(() => fs.readFileSync({secret}, 'utf8')) || null"
    assert node(confined, jail, f"[require('hoisted'), require('@shop/linked'), {read}]") == ["hoisted", "linked", None]


def test_a_link_in_node_modules_does_not_open_the_home_folder(confined, jail, tmp_path, monkeypatch):
    home = tmp_path / "home"
    package(home, "1")
    write(home / "documents" / "diary", "secret")
    monkeypatch.setenv("HOME", str(home))
    (jail.project / "node_modules").mkdir()
    (jail.project / "node_modules" / "home").symlink_to(home)
    (jail.project / "node_modules" / "documents").symlink_to(home / "documents")
    (jail.project.parent / "node_modules").symlink_to(home)
    assert node(confined, jail, "attempt(() => fs.readFileSync('node_modules/documents/diary', 'utf8'))") is None


def test_paths_through_symlinks_work_and_scratch_may_lie_in_the_project(confined, jail, tmp_path):
    write(jail.project / "file", "plain")
    alias = tmp_path / "alias"
    alias.symlink_to(jail.project)
    jail = replace(jail, project=alias, scratch=alias / "scratch")
    node(confined, jail, f"fs.copyFileSync({json.dumps(str(alias / 'file'))}, os.tmpdir() + '/copy') ?? null")
    assert (alias / "scratch" / "tmp" / "copy").read_text() == "plain"


@pytest.mark.parametrize("folder", [".nvm/versions/node/v20/bin", ".local/bin", "bin"])
def test_an_interpreter_under_the_home_folder_works_without_showing_it(confined, jail, tmp_path, monkeypatch, folder):
    home = tmp_path / "home"
    diaries = ", ".join(write(home / name, "secret") for name in ("diary", ".local/share/diary"))
    (home / folder).mkdir(parents=True)
    shutil.copy(shutil.which("dash") or "/bin/sh", home / folder / "shell")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", str(home / folder), prepend=os.pathsep)
    assert confined.run(["shell", "-c", f"echo ran; cat {diaries.replace(',', '')}"], jail, 60).stdout == "ran\n"


def test_a_virtual_environment_works(confined, jail):
    assert confined.run([sys.executable, "-c", "import msgspec, ssl; print('ran')"], jail, 60).stdout == "ran\n"


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix", "abstract"])
def test_a_server_outside_cannot_be_reached(confined, jail, tmp_path_factory, kind):
    path = str(tmp_path_factory.mktemp("s") / "s")
    family = socket.AF_INET if kind in ("tcp", "udp") else socket.AF_UNIX
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as server:
        server.bind({"unix": path, "abstract": "\0" + path}.get(kind, ("127.0.0.1", 0)))
        server.setblocking(False)
        if kind != "udp":
            server.listen()
        client = f"s = socket.socket({family}, {style}); s.connect({server.getsockname()!r}); s.send(b'x')"
        assert confined.run([sys.executable, "-c", f"import socket; print('ran'); {client}"], jail, 60).stdout
        with pytest.raises(BlockingIOError):
            server.recv(1) if kind == "udp" else server.accept()


def test_loopback_works_except_under_landlock(any_level, jail):
    talk = """new Promise((done) => {
        const server = http.createServer((_, reply) => reply.end()).on('error', () => done(false));
        server.listen(0, 'localhost', () => http.get({ port: server.address().port }, () => done(true)));
    })"""
    assert node(any_level, jail, talk) is (any_level.level != "landlock")


def test_child_processes_work(confined, jail):
    assert node(confined, jail, "child_process.execSync('node -p 1+1').toString()") == "2\n"
