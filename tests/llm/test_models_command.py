"""`jstc models` and `jstc setup`, with a hub on loopback."""

import hashlib
import json
import os
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from huggingface_hub import hf_hub_download

from jstc_tui.domain.errors import JstcError
from jstc_tui.llm import install, installed_models, open_model
from jstc_tui.llm.catalogue import DEFAULT, FALLBACK, SMALLEST
from jstc_tui.ui.cli.models import models
from jstc_tui.ui.cli.setup import setup
from tests.support import jstc


@pytest.fixture
def folder(home, tmp_path, monkeypatch):
    """The models folder of an empty JSTC_HOME that already has its tools."""
    root = tmp_path / "home"
    root.mkdir()
    (root / "tools").symlink_to(home.tools)
    monkeypatch.setenv("JSTC_HOME", str(root))
    return root / "models"


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """Serves `files`, by (repository, name), and refuses the rest."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append((self.path, self.headers["User-Agent"]))
            body = server.files.get(tuple(self.path[1:].split("/resolve/main/")), b"")
            self.send_response(200 if body else 403)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, []
        options = {"endpoint": f"http://127.0.0.1:{server.server_port}", "cache_dir": tmp_path / "hub", "token": False}
        monkeypatch.setattr(install, "hf_hub_download", partial(hf_hub_download, **options))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def run(command, *arguments):
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def states():
    return {row["name"]: row["state"] for row in json.loads(run(models, "list", "--json"))}


def test_setup_installs_the_default_model(folder, hub, tiny_file):
    hub.files[DEFAULT.repository, DEFAULT.files[0]] = tiny_file.read_bytes()
    assert f"Downloading {DEFAULT.name}" in run(setup)
    assert open_model(None, folder, None).name == DEFAULT.name


def test_a_download_tells_the_hub_nothing_else(folder, hub, tiny_file, tmp_path):
    """By default the hub's client fetches a list of coding tools, and reports which of them it runs in."""
    hub.files[DEFAULT.repository, DEFAULT.files[0]] = tiny_file.read_bytes()
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "JSTC_HOME") if name in os.environ}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HOME": str(tmp_path), "AI_AGENT": "editor"}
    assert jstc("models", "pull", DEFAULT.name, env=environment).returncode == 0
    ((path, agent),) = set(hub.requests)
    assert path.endswith(DEFAULT.files[0])
    assert [part.partition("/")[0] for part in agent.split("; ")] == ["unknown", "hf_hub", "python"]


@pytest.mark.parametrize(
    ("gigabytes", "served", "expected"),
    [(16, (FALLBACK, SMALLEST), FALLBACK), (4, (FALLBACK, SMALLEST), SMALLEST), (16, (SMALLEST,), SMALLEST)],
)
def test_setup_falls_back_to_the_best_model_that_fits_and_does_not_ask_again(
    folder, hub, tiny_folder, monkeypatch, gigabytes, served, expected
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 10**9))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**11))
    hub.files |= {(one.repository, file.name): file.read_bytes() for one in served for file in tiny_folder.iterdir()}
    assert f"the hub refused it (HTTP 403). Falling back to {expected.name}" in run(setup)
    assert states()[expected.name] == "in use"
    assert not list(folder.rglob("*.safetensors"))
    assert DEFAULT.name not in run(setup)


def test_setup_carries_on_without_a_model_unless_one_was_named(folder):
    assert "Model: none" in run(setup)
    assert open_model(None, folder, None) is None
    with pytest.raises(JstcError, match="refused"):
        run(setup, "--model", DEFAULT.name)


def test_offline_asks_the_hub_nothing(folder, hub):
    assert "--offline forbids downloads" in run(setup, "--offline")
    with pytest.raises(JstcError, match="--offline"):
        run(models, "pull", DEFAULT.name, "--offline")
    assert hub.requests == []


def test_a_truncated_download_is_not_installed_and_a_damaged_model_is_replaced(folder, hub, tiny_file):
    whole = tiny_file.read_bytes()
    hub.files[DEFAULT.repository, DEFAULT.files[0]] = whole[:-100]
    with pytest.raises(JstcError, match="truncated"):
        run(models, "pull", DEFAULT.name)
    assert installed_models(folder) == []
    (folder / f"{DEFAULT.name}.gguf").write_bytes(whole[:50])
    assert states()[DEFAULT.name] == "damaged"
    hub.files[DEFAULT.repository, DEFAULT.files[0]] = whole
    run(models, "pull", DEFAULT.name)
    assert states()[DEFAULT.name] == "in use"


def test_add_use_and_remove(folder, tiny_file, tiny_folder):
    run(models, "add", tiny_folder)
    assert "jstc models use tiny" in run(models, "add", tiny_file)
    assert installed_models(folder) == ["tiny", "tiny-model"]
    assert open_model(None, folder, None).name == "tiny-model"
    assert open_model("none", folder, None) is None
    run(models, "use", "tiny")
    assert states()["tiny"] == "in use"
    run(models, "rm", "tiny")
    assert states()["tiny-model"] == "in use"
    assert tiny_file.exists()


def test_bad_arguments_change_nothing(folder, home, tiny_file, tiny_folder):
    run(models, "add", tiny_file)
    weights = tiny_folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    for message, *arguments in [
        ("is installed", "add", tiny_file),
        ("cannot name a model", "add", tiny_file, "--name", "../out"),
        ("does not exist", "add", folder / "absent.gguf"),
        ("not a GGUF", "add", tiny_folder / "config.json"),
        ("no config.json", "add", folder),
        ("truncated or damaged", "add", tiny_folder),
        ("embedding model", "add", home.models / "embedders/all-minilm-l6-v2.gguf"),
        ("not in the catalogue", "pull", "absent"),
        (f"models pull {DEFAULT.name}", "use", DEFAULT.name),
        ("installed: tiny", "rm", "../tiny"),
    ]:
        with pytest.raises(JstcError, match=message):
            run(models, *arguments)
    assert sorted(file.name for file in folder.iterdir()) == ["in-use", "tiny.gguf"]


def test_a_file_cut_anywhere_is_refused_before_any_load(folder, tiny_file):
    whole = tiny_file.read_bytes()
    for length in (*range(0, len(whole), 397), len(whole) - 1):
        tiny_file.write_bytes(whole[:length])
        with pytest.raises(JstcError, match=r"tiny\.gguf is (truncated|not a GGUF)"):
            open_model(str(tiny_file), folder, None)
