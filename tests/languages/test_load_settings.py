import subprocess

import pytest

from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.safety import ALL
from jstc_tui.languages.load_settings import LoadSettings
from tests.support import write_files


def test_the_file_for_tests_comes_before_the_example_and_both_before_a_made_up_value(tmp_path):
    write_files(tmp_path, {".env.test": "REGION=eu\n", ".env.example": "REGION=us\nSHOP='Ada Ltd'\nAPI_KEY=\n"})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    settings, names = LoadSettings(tmp_path), ["REGION", "SHOP", "API_KEY", "PORT", "PATH"]
    assert (first := settings.more(names, "TypeError", {})) == {"REGION": "eu", "SHOP": "Ada Ltd"}
    assert settings.more(names, "TypeError", first) == {"PORT": "8080"}
    assert list(settings.more(names, "API_KEY is required", first)) == ["API_KEY"]
    assert settings.more(names, "TypeError", dict.fromkeys(names[:4], "")) == {}


def test_a_schemas_message_names_what_a_module_that_reads_everything_lacks(tmp_path):
    write_files(tmp_path, {".env.example": "SHOP=Ada\nREGION=eu\n"})
    found = LoadSettings(tmp_path).more([ALL], "2 errors: shop is required; DATABASE_URL is required", {})
    assert found == {"SHOP": "Ada", "DATABASE_URL": "postgresql://test:test@db.invalid/test"}


def test_no_value_comes_from_an_ignored_file_or_through_a_link(tmp_path):
    write_files(
        tmp_path, {".gitignore": ".env\n.env.test\n", ".env": "REGION=secret\n", ".env.test": "REGION=secret\n"}
    )
    (tmp_path / ".env.example").symlink_to(".env")
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert LoadSettings(tmp_path).more(["REGION"], "", {}) == {"REGION": "test"}


def test_a_file_as_windows_saves_it_is_read_or_refused_with_the_cause(tmp_path):
    (tmp_path / ".env.example").write_bytes(b"\xef\xbb\xbfREGION = eu\r\n\r\nexport SHOP=Ada # ours\r\n")
    assert LoadSettings(tmp_path).more(["REGION", "SHOP"], "", {}) == {"REGION": "eu", "SHOP": "Ada"}
    (tmp_path / ".env.example").write_text("REGION=eu", "utf-16")
    with pytest.raises(JstcError, match="not UTF-8"):
        LoadSettings(tmp_path).more(["REGION"], "", {})
