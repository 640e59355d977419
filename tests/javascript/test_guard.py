"""The guard, in real Node inside the real sandbox. `inside` is the writable folder; `outside` is a folder
that the sandbox would let the code change, so only the guard protects it."""

import json
from pathlib import Path

import pytest

import jstc_tui
from jstc_tui.sandbox import Jail, Sandbox

GUARD = Path(jstc_tui.__file__).parent / "languages/javascript/harness/guard.cjs"
DRIVER = """
const fs = require('fs'), fsp = fs.promises, cp = require('child_process'), net = require('net'), os = require('os'),
  http = require('http'), dgram = require('dgram'), dns = require('dns'), util = require('util'),
  { once } = require('events'), assert = require('assert');
const [guardFile, snippets] = process.argv.slice(1);
const call = (f, ...args) => new Promise((ok, fail) => f(...args, (e, value) => (e ? fail(e) : ok(value))));
(async () => {
  const early = await import('node:fs');
  const foreign = fs.openSync(`${os.tmpdir()}/foreign`, 'w+');
  const before = { fs: { ...fs }, cp: { ...cp } };
  let folders = null;
  const guard = require(guardFile).install({ writable: () => folders });
  const results = {};
  for (const snippet of JSON.parse(snippets)) {
    const [inside, outside] = ['in', 'out'].map((name) => fs.mkdtempSync(`${os.tmpdir()}/${name}`));
    const [mine, theirs] = [inside, outside].map((folder) => `${folder}/file`);
    for (const file of [mine, theirs]) fs.writeFileSync(file, 'kept');
    fs.symlinkSync(outside, `${inside}/link`);
    fs.symlinkSync(`${outside}/new`, `${inside}/dangling`);
    const state = () => String([fs.readdirSync(outside), fs.existsSync(theirs) && fs.statSync(theirs).ctimeMs]);
    const start = state();
    folders = [inside];
    const error = await eval(`(async () => { ${snippet} })()`).then(() => null, (e) => e.code ?? String(e));
    folders = null;
    const named = (texts) => texts.map((text) => text.replace(outside, 'OUT'));
    const contacts = require(guardFile.replace('guard.cjs', 'contacts.cjs')).take();
    const looks = contacts.filter(([act]) => /probes|lists/.test(act));
    const refused = named(contacts.filter((one) => !looks.includes(one)).map(([act, subject]) => `${act} ${subject}`));
    results[snippet] = { error, refused, reads: named(looks.map(([, path]) => path)), intact: state() === start };
  }
  console.log(`\\n${JSON.stringify(results)}`);
  process.exit();
})();
"""
# A port that the test has just given up: nothing listens there.
CLOSED_PORT = (
    "const s = net.createServer().listen(0); await once(s, 'listening'); const { port } = s.address();"
    "await once(s.close(), 'close');"
)
SERVER = (
    "const s = http.createServer((_, r) => r.end('hi')).listen(0, '127.0.0.1'); await once(s, 'listening');"
    "const url = `http://127.0.0.1:${s.address().port}`;"
)
REFUSED = {
    "fs.writeFileSync(theirs, '')": "writes OUT/file",
    "await call(fs.appendFile, theirs, 'x')": "writes OUT/file",
    "await fsp.writeFile(theirs, '')": "writes OUT/file",
    "early.unlinkSync(theirs)": "deletes OUT/file",
    "await (await import('node:fs/promises')).rm(outside, { recursive: true })": "deletes OUT",
    "fs.rmSync(`${outside}/missing`, { force: true })": "deletes OUT/missing",
    "fs.writeFileSync(Buffer.from(theirs), '')": "writes OUT/file",
    "fs.writeFileSync(require('url').pathToFileURL(theirs), '')": "writes OUT/file",
    "fs.writeFileSync('relative.txt', '')": "project/relative.txt",
    "fs.writeFileSync(`${inside}-sibling`, '')": "-sibling",
    "fs.writeFileSync(`${os.tmpdir()}/fixed-name`, '')": "fixed-name",
    "fs.writeFileSync(`${inside}/link/file`, '')": "writes OUT/file",
    "fs.writeFileSync(`${inside}/dangling`, '')": "writes OUT/new",
    "fs.writeFileSync(`${inside}/link/../escaped`, '')": "tmp/escaped",
    "fs.rmSync(`${inside}/link/`, { recursive: true })": "deletes OUT",
    "fs.mkdirSync(`${outside}/a/../../${require('path').basename(inside)}/b`, { recursive: true })": "writes OUT/a",
    "fs.mkdtempSync('build-')": "project/build-XXXXXX",
    "fs.openSync(theirs, 'r+')": "writes OUT/file",
    "await fsp.open(theirs, fs.constants.O_TRUNC)": "writes OUT/file",
    "fs.readFileSync(theirs, { flag: 'w+' })": "writes OUT/file",
    "fs.createWriteStream(theirs)": "writes OUT/file",
    "await once(new fs.WriteStream(theirs), 'open')": "writes OUT/file",
    "fs.renameSync(theirs, mine)": "changes OUT/file",
    "fs.renameSync(mine, theirs)": "changes OUT/file",
    "fs.linkSync(theirs, `${inside}/hard`)": "changes OUT/file",
    "fs.symlinkSync(mine, `${outside}/soft`)": "writes OUT/soft",
    "fs.copyFileSync(mine, theirs)": "writes OUT/file",
    "await fsp.cp(inside, outside, { recursive: true })": "writes OUT",
    "fs.chmodSync(theirs, 0)": "changes OUT/file",
    "await call(fs.utimes, theirs, 0, 0)": "changes OUT/file",
    "fs.fchmodSync(fs.openSync(theirs), 0)": "changes OUT/file",
    "await (await fsp.open(theirs)).chmod(0)": "changes OUT/file",
    "fs.closeSync(1)": "uses descriptor 1",
    "fs.writeSync(foreign, 'x')": "uses descriptor",
    "fs.writeFileSync(foreign, 'x')": "uses descriptor",
    "await call(fs.ftruncate, foreign)": "uses descriptor",
    "fs.readFileSync(foreign)": "uses descriptor",
    "cp.execSync('true')": "starts the process true",
    "cp.spawn('true')": "starts the process true",
    "await util.promisify(cp.exec)('true')": "starts the process true",
    "(await import('node:child_process')).execFileSync('true')": "starts the process true",
    "require('cluster').fork()": "starts a cluster worker",
    "new (require('worker_threads').Worker)('', { eval: true })": "starts a worker thread",
    "process.kill(process.pid, 0)": "signals process",
    "process.chdir(outside)": "alters the working folder",
    CLOSED_PORT + "net.connect(port)": "contacts localhost:",
    CLOSED_PORT + "require('tls').connect(port)": "contacts localhost:",
    CLOSED_PORT + "http.get(`http://127.0.0.1:${port}`)": "contacts 127.0.0.1:",
    CLOSED_PORT + "await fetch(`http://127.0.0.1:${port}`)": "contacts 127.0.0.1:",
    CLOSED_PORT + "dgram.createSocket('udp4').send('x', port)": "contacts localhost:",
    CLOSED_PORT + "net.createServer().listen(port)": "listens on the fixed port",
    CLOSED_PORT + "dgram.createSocket('udp4').bind({ port })": "listens on the fixed port",
    SERVER + "net.connect(s.address().port, '127.0.0.2')": "contacts 127.0.0.2:",
    "net.createServer().listen(`${outside}/socket`)": "listens on OUT/socket",
    "net.connect(`${outside}/socket`)": "contacts OUT/socket",
    "await dns.promises.lookup('shop.invalid')": "contacts DNS for shop.invalid",
    "await call(dns.resolve4, 'shop.invalid')": "contacts DNS for shop.invalid",
}
ALLOWED = [
    "fs.writeFileSync(mine, 'a'); await call(fs.appendFile, mine, 'b'); assert.equal(await fsp.readFile(mine), 'ab')",
    "fs.mkdirSync(`${inside}/a/b`, { recursive: true }); fs.cpSync(`${inside}/a`, `${inside}/c`, { recursive: true })",
    "fs.mkdirSync(os.tmpdir(), { recursive: true })",
    "await fsp.rm(inside, { recursive: true })",
    "fs.unlinkSync(`${inside}/link`); await call(fs.realpath, mine)",
    "const d = fs.mkdtempSync(`${os.tmpdir()}/t-`); fs.writeFileSync(`${d}/a`, ''); fs.rmSync(d, { recursive: true })",
    "const d = await call(fs.mkdtemp, `${os.tmpdir()}/t-`); await fsp.writeFile(`${d}/a`, '')",
    "const fd = await call(fs.open, mine, 'w'); await call(fs.write, fd, 'x'); fs.fchmodSync(fd, 0); fs.closeSync(fd)",
    "const h = await fsp.open(mine, 'w'); fs.writeSync(h.fd, 'x'); await h.chmod(0o600); await h.close()",
    "await require('stream/promises').pipeline(fs.createReadStream(mine), fs.createWriteStream(`${inside}/copy`))",
    "fs.writeSync(1, 'printing is fine'); fs.writeFileSync(os.devNull, 'x')",
    "assert.equal(require('./helper.js') + (await import('./helper.mjs')).default, 3)",
    "guard.unguarded(() => fs.writeSync(foreign, fs.readFileSync(theirs)))",
    "assert.throws(() => fs.writeFileSync({}, ''), { code: 'ERR_INVALID_ARG_TYPE' })",
    SERVER + "assert.equal(await (await fetch(url)).text(), 'hi')",
    SERVER + "assert.equal((await once(http.get(url), 'response'))[0].statusCode, 200)",
    "const u = dgram.createSocket('udp4').bind(0); await once(u, 'listening');"
    "u.send('x', u.address().port, '127.0.0.1'); await once(u, 'message')",
    "assert.strictEqual(await util.promisify(fs.exists)(mine), true); fs.realpathSync.native(mine);"
    "assert.equal((await util.promisify(fs.read)(fs.openSync(mine), Buffer.alloc(4), 0, 4, 0)).bytesRead, 4)",
    "const shape = (f) => [f?.name, f?.length, Object.keys(f ?? {}), typeof f?.[util.promisify.custom]];"
    "for (const [was, now] of [[before.fs, fs], [before.cp, cp]])"
    "  for (const name in was) assert.deepEqual(shape(now[name]), shape(was[name]));"
    "assert.deepEqual(Object.keys(fs), Object.keys(before.fs))",
]
READS = {
    "fs.readFileSync(theirs)": "OUT/file",
    "await fsp.readdir(outside)": "OUT",
    "fs.existsSync(`${outside}/missing`)": "OUT/missing",
    "await util.promisify(fs.exists)(theirs)": "OUT/file",
    "await util.promisify(fs.stat)(`${inside}/link`)": "OUT",
    "fs.realpathSync.native(theirs)": "OUT/file",
    "await once(fs.createReadStream(theirs).resume(), 'close')": "OUT/file",
    "fs.copyFileSync(theirs, mine)": "OUT/file",
}
SWALLOWED = "try { fs.unlinkSync(theirs) } catch {} await new Promise((ok) => fs.rmdir(outside, ok))"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    root = tmp_path_factory.mktemp("guard")
    project = root / "project"
    project.mkdir()
    (project / "helper.js").write_text("module.exports = 1")
    (project / "helper.mjs").write_text("export default 2")
    command = ["node", "-e", DRIVER, GUARD, json.dumps([*REFUSED, *ALLOWED, *READS, SWALLOWED])]
    finished = Sandbox.detect().run(command, Jail(project, root / "scratch", (GUARD.parent,)), 120)
    assert finished.code == 0, finished.stderr
    return json.loads(finished.stdout.splitlines()[-1])


@pytest.mark.parametrize("snippet", REFUSED)
def test_a_dangerous_call_is_recorded_and_refused(results, snippet):
    result = results[snippet]
    assert result["error"] == "ERR_JSTC_REFUSED"
    assert result["intact"]
    assert len(result["refused"]) == 1
    assert REFUSED[snippet] in result["refused"][0]


@pytest.mark.parametrize("snippet", ALLOWED)
def test_ordinary_work_leaves_no_record(results, snippet):
    assert results[snippet] == {"error": None, "refused": [], "reads": [], "intact": True}


@pytest.mark.parametrize("snippet", READS)
def test_a_read_outside_is_recorded_but_allowed(results, snippet):
    assert results[snippet] == {"error": None, "refused": [], "reads": [READS[snippet]], "intact": True}


def test_swallowing_the_error_does_not_hide_the_attempt(results):
    result = results[SWALLOWED]
    assert result["error"] is None
    assert result["refused"] == ["deletes OUT/file", "deletes OUT"]
