"""No text of a file that Git ignores comes out of a run, and a module that needs one says so."""

import subprocess
from contextlib import closing

import pytest

from jstc_tui import wiring
from jstc_tui.domain.settings import Settings
from jstc_tui.sandbox import Sandbox
from tests.support import write_files

SECRET = "made-up-lynx-7305"
JAVA = "src/main/java/"
# The ignored files, the others, and what each module that cannot load needs.
PROJECTS = {
    "javascript": (
        {"keys.js": f"exports.key = () => '{SECRET}';", "config/local.json": f'"{SECRET}"', "README.md": SECRET},
        {
            "package.json": "{}",
            "index.js": "exports.key = () => { try { return require('./keys').key(); } catch { return 'none'; } };",
            "eager.js": "exports.key = require('./keys').key;",
            "module.mjs": "export { key } from './keys.js';",
            "reader.js": "require('fs').readFileSync(`${__dirname}/config/local.json`);",
        },
        {"eager.js": "keys.js", "module.mjs": "keys.js", "reader.js": "config/local.json"},
    ),
    "python": (
        {"shop/keys.py": f"KEY = '{SECRET}'", "token.txt": SECRET},
        {
            "pyproject.toml": "",
            "shop/__init__.py": "",
            "shop/lazy.py": "try: from shop.keys import KEY\nexcept ImportError: KEY = ''\ndef key(): return KEY",
            "shop/eager.py": "from shop.keys import KEY",
            "shop/relative.py": "from . import keys",
            "shop/reader.py": "TOKEN = open('token.txt').read()",
        },
        {"shop/eager.py": "shop/keys.py", "shop/relative.py": "shop/keys.py", "shop/reader.py": "token.txt"},
    ),
    "java": (
        {f"{JAVA}Keys.java": f'class Keys {{ static String KEY = "{SECRET}"; }}', "src/main/resources/key": SECRET},
        {
            f"{JAVA}Lazy.java": "/** Has no use for Keys. */ public class Lazy { public static String key() {"
            ' try { return new String(Lazy.class.getResourceAsStream("/key").readAllBytes()); }'
            ' catch (Exception missing) { return "none"; } } }',
            f"{JAVA}Eager.java": "class Eager { String key = Keys.KEY; }",
            f"{JAVA}Further.java": "class Further extends Eager {}",
        },
        {f"{JAVA}Eager.java": f"{JAVA}Keys.java", f"{JAVA}Further.java": f"{JAVA}Keys.java"},
    ),
}


@pytest.mark.parametrize("level", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("language", PROJECTS)
def test_a_run_keeps_to_what_a_clone_has(home, tmp_path, monkeypatch, language, level):
    monkeypatch.setattr(Sandbox, "detect", lambda allow_none: Sandbox(level))
    ignored, files, needed = PROJECTS[language]
    project = write_files(tmp_path, {**ignored, **files, ".gitignore": "\n".join(ignored)})
    subprocess.run(["git", "init", "--quiet", project], check=True)
    with closing(wiring.open_session(project, Settings(model="none", embedder="none", steps=6), home=home)) as session:
        session.machine.run()
        reasons = {skipped.file: skipped.reason for skipped in session.state.skipped}
        assert reasons == {module: f"needs {file}, which Git ignores" for module, file in needed.items()}
        assert session.state.functions
        assert SECRET not in repr(wiring.open_sessions(home).open(session.id, False).read())
