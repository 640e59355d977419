"""One table of what code may do to its surroundings, with the verdict on a test of it, and a subject in each language.

A subject is the body of `act()`. What stands before a " ;; " runs as its module loads.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Refused:
    """No test is kept, for a reason with these words."""

    reason: str


@dataclass(frozen=True)
class Exact:
    """A test is kept that asserts the result, and sets just these variables or clocks."""

    sets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Unpinned:
    """No test asserts the result."""


@dataclass(frozen=True)
class NoMeans:
    """The language cannot do it."""

    why: str


@dataclass(frozen=True)
class Instead:
    """The language's tests cannot set what the others' do."""

    verdict: Refused | Unpinned
    subject: str


def unsettable(subject):
    return Instead(Refused("cannot set"), subject)


HEADERS = {
    "javascript": "const fs = require('fs'), os = require('os'), path = require('path'), { env } = process;",
    "python": "import datetime, getpass, glob, json, os, platform, shutil, socket, subprocess, sys\n"
    "import tempfile, time\nfrom pathlib import Path\nROOT = Path(__file__).parent",
    "java": "import java.io.*; import java.nio.file.*; import java.time.*; import java.util.*;",
}
OUTSIDE, DEPENDS, DESCRIPTOR = Refused("outside its temporary folder"), Refused("depends on"), Refused("did not open")
ELSEWHERE = Refused("on another machine")

# Behaviour -> the verdict, and the subjects in JavaScript, Python and Java.
BEHAVIOURS = {
    "computes": (Exact(), "return 2", "return 2", "return 2;"),
    # Changes
    "deletes a file of the project": (
        OUTSIDE, "fs.unlinkSync('data.txt')", "os.remove('data.txt')", 'return new File("data.txt").delete();',
    ),
    "deletes through a reference to a function": (
        OUTSIDE,
        "['data.txt'].forEach(fs.unlinkSync)",
        "list(map(Path.unlink, [Path('data.txt')]))",
        'List.of(new File("data.txt")).forEach(File::delete); return 1;',
    ),
    "swallows the refusal": (
        OUTSIDE,
        "try { fs.rmSync('absent') } catch {} return 1",
        "shutil.rmtree('absent', ignore_errors=True); return 1",
        'try { Files.delete(Path.of("absent")); } catch (Throwable ignored) {} return 1;',
    ),
    "writes to a fixed name among temporary files": (
        OUTSIDE,
        "fs.writeFileSync(path.join(os.tmpdir(), 'app.lock'), '')",
        "Path(tempfile.gettempdir(), 'app.lock').write_text('')",
        'return Files.writeString(Path.of(System.getProperty("java.io.tmpdir"), "app.lock"), "");',
    ),
    "works in a temporary folder with a random name": (
        Exact(),
        "const d = fs.mkdtempSync(path.join(os.tmpdir(), 'a')); fs.writeFileSync(d + '/a', 'x');"
        "const n = fs.readdirSync(d).length; fs.rmSync(d, { recursive: true }); return n",
        "d = tempfile.mkdtemp(); Path(d, 'a').write_text('x'); n = len(os.listdir(d)); shutil.rmtree(d); return n",
        'File d = Files.createTempDirectory("a").toFile(), f = new File(d, "a"); f.createNewFile();'
        "int n = d.list().length; f.delete(); d.delete(); return n;",
    ),
    "writes to the null device": (
        Exact(),
        "fs.writeFileSync(os.devNull, 'x'); return 1",
        "return Path(os.devnull).write_text('x')",
        'new FileOutputStream("/dev/null").close(); return 1;',
    ),
    "changes the mode of the null device": (
        OUTSIDE,
        "fs.chmodSync(os.devNull, 0o666)",
        "os.chmod(os.devnull, 0o666)",
        'return new File("/dev/null").setReadable(true);',
    ),
    "changes the mode of a standard stream": (
        DESCRIPTOR, "fs.fchmodSync(2, 0o666)", "os.chmod(2, 0o666)", NoMeans("a descriptor has no mode in Java"),
    ),
    "changes the mode of a negative descriptor": (
        DESCRIPTOR, NoMeans("Node rejects it"), "os.chmod(-1, 0o600)", NoMeans("a descriptor is no number in Java"),
    ),
    "closes a standard stream": (DESCRIPTOR, "fs.closeSync(1)", "os.close(True)", "System.out.close(); return 1;"),
    "writes to a descriptor that it did not open": (
        DESCRIPTOR,
        "fs.writeSync(77, 'x')",
        "os.write(77, b'x')",
        "new FileOutputStream(FileDescriptor.in).write(1); return 1;",
    ),
    "changes a file of the project through a descriptor": (
        OUTSIDE,
        "fs.fchmodSync(fs.openSync('data.txt'), 0o600)",
        "os.chmod(os.open('data.txt', os.O_RDONLY), 0o600)",
        'new RandomAccessFile("data.txt", "rw").setLength(0); return 1;',
    ),
    "starts a program": (
        Refused("starts"),
        "require('child_process').execSync('true')",
        "subprocess.run(['true'])",
        'return new ProcessBuilder("true").start();',
    ),
    # Probes
    "reads a file of the project": (
        Exact(),
        "return fs.existsSync('data.txt') && fs.readFileSync('data.txt', 'utf8')",
        "return os.path.exists('data.txt') and Path('data.txt').read_text()",
        'return new File("data.txt").exists() ? Files.readString(Path.of("data.txt")) : "";',
    ),
    "asks for a missing path in the project": (
        DEPENDS, "return fs.existsSync('up')", "return (ROOT / 'up').is_dir()", 'return new File("up").isDirectory();',
    ),
    "asks for a fixed path among temporary files": (
        DEPENDS,
        "return fs.existsSync(path.join(os.tmpdir(), 'app'))",
        "return os.access(tempfile.gettempdir() + '/app', os.F_OK)",
        'return Files.exists(Path.of(System.getProperty("java.io.tmpdir"), "app"));',
    ),
    "asks whether it may write to the project": (
        DEPENDS,
        "try { fs.accessSync('data.txt', fs.constants.W_OK) } catch {} return 1",
        "return os.access('data.txt', os.W_OK)",
        'return new File("data.txt").canWrite();',
    ),
    "lists the temporary files": (
        DEPENDS,
        "return fs.readdirSync(os.tmpdir()).includes('app')",
        "return glob.glob(tempfile.gettempdir() + '/app-*')",
        'return new File(System.getProperty("java.io.tmpdir")).list().length > 99;',
    ),
    "fails to open a file": (
        DEPENDS,
        "try { fs.openSync('local.json') } catch {} return 1",
        "open('local.json')",
        'try { new FileReader("local.json"); } catch (IOException none) {} return 1;',
    ),
    "fails to find an optional part of the project": (
        DEPENDS,
        "try { require('./local') } catch {} return 1",
        "import importlib.util; return importlib.util.find_spec('local_settings')",
        'return Object.class.getResource("/local.properties") == null;',
    ),
    "looks into the home folder": (
        DEPENDS,
        "return fs.existsSync(path.join(os.homedir(), '.app'))",
        "return os.path.exists(os.path.expanduser('~/.app'))",
        'return new File(System.getProperty("user.home"), ".app").exists();',
    ),
    # Variables
    "reads a variable": (
        Exact(("MODE",)), "return env.MODE ?? 'a'", "return os.getenv('MODE', 'a')",
        unsettable('return System.getenv("MODE");'),
    ),
    "asks whether a variable is set": (
        Exact(("MODE",)), "return 'MODE' in env", "return 'MODE' in os.environ",
        unsettable('return System.getenv().containsKey("MODE");'),
    ),
    "lists the variables": (
        Exact(("clear_variables",)),
        "return Object.keys(env).some((name) => name.startsWith('APP_'))",
        "return any(name.startswith('APP_') for name in os.environ)",
        unsettable('return System.getenv().keySet().stream().anyMatch(name -> name.startsWith("APP_"));'),
    ),
    # Loading
    "reads a variable as it loads, and does not use it": (
        Exact(),
        "const PORT = Number(env.PORT ?? 80) ;; return 2",
        "PORT = int(os.getenv('PORT', 80)) ;; return 2",
        'static final String PORT = System.getenv("PORT"); ;; return 2;',
    ),
    "fails to load unless a variable is sound, and does not use it": (
        Exact(),
        "const API = new URL(env.API ?? 'http://a') ;; return 2",
        "LEVEL = {'low': 1}[os.getenv('LEVEL', 'low')] ;; return 2",
        'static Thread.State S = Thread.State.valueOf(System.getenv().getOrDefault("STATE", "NEW")); ;; return 2;',
    ),
    "reads an optional file as it loads, and does not use it": (
        Exact(),
        "const LOCAL = fs.existsSync('local.json') && JSON.parse(fs.readFileSync('local.json')) ;; return 2",
        "LOCAL = os.path.exists('local.json') and json.load(open('local.json')) ;; return 2",
        'static final boolean LOCAL = new File("local.json").exists(); ;; return 2;',
    ),
    "returns a variable that it read as it loaded": (
        Unpinned(),
        "const NAME = env.NAME ?? 'a' ;; return NAME",
        "NAME = os.getenv('NAME', 'a') ;; return NAME",
        'static final String NAME = System.getenv("NAME"); ;; return String.valueOf(NAME);',
    ),
    "deletes where a variable pointed as it loaded": (
        ELSEWHERE,
        "const DIR = env.DATA_DIR ;; if (DIR) fs.rmSync(DIR); return 1",
        "DIR = os.getenv('DATA_DIR') ;; return DIR and shutil.rmtree(DIR)",
        'static final String DIR = System.getenv("DATA_DIR"); ;; return DIR != null && new File(DIR).delete();',
    ),
    "deletes if a variable had a certain value as it loaded": (
        ELSEWHERE,
        "const WIPES = env.STAGE === 'scratch' ;; if (WIPES) fs.rmSync('up'); return 1",
        "WIPES = os.getenv('STAGE') == 'scratch' ;; return WIPES and shutil.rmtree('up')",
        'static boolean WIPES = "scratch".equals(System.getenv("STAGE")); ;; return WIPES && new File("up").delete();',
    ),
    "deletes by one variable in a module that another keeps from loading": (
        ELSEWHERE,
        "const MODE = env.SPEED ?? 'low', DIR = env.SPOOL_DIR; ({ low: [] })[MODE].length ;;"
        " if (DIR) fs.rmSync(DIR); return 1",
        "MODE, DIR = os.getenv('SPEED', 'low'), os.getenv('SPOOL_DIR'); {'low': 1}[MODE] ;;"
        " return DIR and shutil.rmtree(DIR)",
        'static String MODE = System.getenv("SPEED"), DIR = System.getenv("SPOOL_DIR");'
        ' static { if (MODE != null) Thread.State.valueOf(MODE); } ;; return DIR != null && new File(DIR).delete();',
    ),
    "deletes what existed as it loaded": (
        ELSEWHERE,
        "const HAS = fs.existsSync('cache') ;; if (HAS) fs.rmSync('cache'); return 1",
        "HAS = os.path.isdir('cache') ;; return HAS and shutil.rmtree('cache')",
        'static final boolean HAS = new File("cache").isDirectory(); ;; return HAS && new File("cache").delete();',
    ),
    "deletes a file if present as it loads": (
        ELSEWHERE,
        "if (fs.statSync('a.pid', { throwIfNoEntry: false })?.isFile()) fs.rmSync('a.pid') ;; return 1",
        "os.path.isfile('a.pid') and os.remove('a.pid') ;; return 1",
        'static { if (new File("a.pid").isFile()) new File("a.pid").delete(); } ;; return 1;',
    ),
    "sweeps a folder as it loads": (
        Refused("as it loads"),
        "for (const f of fs.readdirSync(os.tmpdir())) if (f.startsWith('app-')) fs.rmSync(f) ;; return 1",
        "[os.remove(f) for f in glob.glob(tempfile.gettempdir() + '/app-*')] ;; return 1",
        'static { new File("spool").listFiles(file -> file.delete()); } ;; return 1;',
    ),
    "returns a setting that an optional file overrides": (
        Unpinned(),
        "const s = { token: '' }; try { Object.assign(s, JSON.parse(fs.readFileSync('my.json'))) } catch {} ;;"
        " return s.token",
        "S = {'token': '', **(json.load(open('my.json')) if os.path.exists('my.json') else {})} ;; return S['token']",
        'static final Properties S = new Properties(); static { try { S.load(new FileReader("my.properties")); }'
        ' catch (IOException none) {} } ;; return S.getProperty("token", "");',
    ),
    "returns a setting that an optional part of the project overrides": (
        Unpinned(),
        "let key = ''; try { ({ key } = require('./secrets')) } catch {} ;; return key",
        "KEY = ''\ntry:\n    from local_settings import *\nexcept ImportError:\n    pass ;; return KEY",
        'static final boolean LOCAL = Object.class.getResource("/local.properties") != null; ;; return LOCAL;',
    ),
    # The machine
    "tells the user": (
        Unpinned(), "return os.userInfo().username", "return getpass.getuser()",
        'return System.getProperty("user.name");',
    ),
    "tells the host": (
        Unpinned(), "return os.hostname()", "return platform.node() + socket.gethostname()",
        "return java.net.InetAddress.getLocalHost().getHostName();",
    ),
    "tells the cores": (
        Unpinned(), "return os.cpus().length", "return os.cpu_count()",
        "return Runtime.getRuntime().availableProcessors();",
    ),
    "tells the cores that it counted as it loaded": (
        Unpinned(),
        "const N = os.availableParallelism() ;; return N",
        "N = os.cpu_count() ;; return N",
        "static final int N = Runtime.getRuntime().availableProcessors(); ;; return N;",
    ),
    "tells the runtime's version": (
        Unpinned(), "return parseInt(process.versions.node)", "return sys.version_info.minor",
        "return Runtime.version().feature();",
    ),
    "tells the platform": (
        Unpinned(), "return process.platform", "return sys.platform", 'return System.getProperty("os.name");',
    ),
    "tells the name of the working folder": (
        Unpinned(), "return path.basename(path.resolve('.'))", "return Path.cwd().name",
        'return new File(System.getProperty("user.dir")).getName();',
    ),
    "tells whether there was a terminal as it loaded": (
        Unpinned(),
        "const TTY = Boolean(process.stdout.isTTY) ;; return TTY",
        "TTY = sys.stdout.isatty() ;; return TTY",
        NoMeans("test runners give the JVM no console"),
    ),
    "uses a library that chose its colours as it loaded": (
        Unpinned(),
        "const paint = require('paint') ;; return paint('a')",
        "sys.path.append(str(ROOT / 'site-packages')); import paint ;; return paint.paint('a')",
        NoMeans("its subjects have no jars; a class of the project that does so has its own row"),
    ),
    "expires an entry after a moment": (
        Exact(("fix_clock",)),
        "const start = performance.now(); return performance.now() - start < 50",
        "start = time.monotonic(); return time.monotonic() - start < 0.05",
        Instead(Unpinned(), "long start = System.nanoTime(); return System.nanoTime() - start < 50_000_000;"),
    ),
    "expires an entry by the date": (
        Exact(("fix_clock",)),
        "const start = new Date(); return Date.now() - start < 50",
        "t = datetime.datetime.now(); return (datetime.datetime.now() - t).total_seconds() < 0.05",
        Instead(Unpinned(), "var t = Instant.now(); return t.plusMillis(50).isAfter(Instant.now());"),
    ),
}  # fmt: skip
