import inspect

import pytest

from outrider import Client
from outrider.api.devices import DeviceChanges
from outrider.api.tasks import TaskOptions
from outrider.client.devices import DeviceFields
from outrider.client.settings import resolve
from outrider.client.tasks import TaskFields
from outrider.errors import ConfigurationError


@pytest.fixture(autouse=True)
def no_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("OUTRIDER_URL", "OUTRIDER_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("fields", "model"), [(TaskFields, TaskOptions), (DeviceFields, DeviceChanges)]
)
def test_keyword_arguments_cover_the_request_body(fields, model):
    assert set(fields.__annotations__) == set(model.model_fields)


def test_help_shows_a_methods_arguments_and_purpose():
    with Client(api_key="key") as client:
        assert list(inspect.signature(client.tasks.wait).parameters) == ["task", "timeout"]
        assert "ended" in client.tasks.wait.__doc__


@pytest.mark.parametrize(
    "saved",
    [
        b"OUTRIDER_URL=http://127.0.0.1:9\nOUTRIDER_API_KEY=k_1\n",
        b"\xef\xbb\xbfOUTRIDER_URL=http://127.0.0.1:9\r\nOUTRIDER_API_KEY=k_1\r\n",
        b"# caf\xc3\xa9\nexport OUTRIDER_URL = 'http://127.0.0.1:9' \nOUTRIDER_API_KEY=\" k_1\"",
    ],
)
def test_a_dotenv_file_is_read_however_it_was_saved(tmp_path, saved):
    (tmp_path / ".env").write_bytes(saved)
    assert resolve(None, None) == ("http://127.0.0.1:9", "k_1")


def test_a_dotenv_file_in_utf16_is_named(tmp_path):
    (tmp_path / ".env").write_text("OUTRIDER_API_KEY=k_1", encoding="utf-16")
    with pytest.raises(ConfigurationError, match=r"\.env is not UTF-8"):
        Client()


@pytest.mark.parametrize(
    ("url", "key", "named"),
    [
        (None, None, "OUTRIDER_API_KEY"),
        (None, "“hunter2”", "stray character"),
        ("localhost:8750", "key", "OUTRIDER_URL"),
        ("http://127.0.0.1:99999", "key", "OUTRIDER_URL"),
        ("http://me:hunter2@127.0.0.1", "key", "OUTRIDER_URL"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(url, key, named):
    with pytest.raises(ConfigurationError, match=named) as raised:
        Client(url, key)
    assert "hunter2" not in str(raised.value)
