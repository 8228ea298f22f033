from pathlib import Path

import pytest

from bot.errors import BadSettings
from bot.settings import load

REQUIRED = {
    "BOT_TOKEN": "123:abc-DEF",
    "OWNER_IDS": "7000000001",
    "STRIPE_SECRET_KEY": "sk_test_abc",
    "STRIPE_PUBLISHABLE_KEY": "pk_test_abc",
    "STRIPE_WEBHOOK_SECRET": "whsec_abc",
    "PUBLIC_URL": "https://pay.example.com",
}


@pytest.fixture
def load_with(monkeypatch):
    def load_with(**changes):
        for name, value in (REQUIRED | changes).items():
            monkeypatch.setenv(name, value)
        return load()

    return load_with


def test_six_settings_are_enough(load_with):
    settings = load_with()

    assert (settings.host, settings.port, settings.telegram_mode) == ("127.0.0.1", 8080, "polling")
    assert settings.database == "sqlite://data/doorkeep.sqlite3"
    assert not [secret for secret in settings.secrets if secret in repr(settings)]


@pytest.mark.parametrize("name", REQUIRED)
@pytest.mark.parametrize("nothing", ["", " ", '""'])
def test_missing_setting_is_named(load_with, name, nothing):
    with pytest.raises(BadSettings, match=f"^{name} is not set.$"):
        load_with(**{name: nothing})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOT_TOKEN", "hunter2"),
        ("OWNER_IDS", "@hunter2"),
        ("OWNER_IDS", "-1001234"),
        ("OWNER_IDS", "9" * 30),
        ("OWNER_IDS", ";"),
        ("STRIPE_SECRET_KEY", "pk_test_hunter2"),
        ("STRIPE_PUBLISHABLE_KEY", "sk_test_hunter2"),
        ("STRIPE_WEBHOOK_SECRET", "whsec_abc,hunter2"),
        ("PUBLIC_URL", "hunter2.example.com"),
        ("PUBLIC_URL", "http://hunter2.example.com"),
        ("PUBLIC_URL", "https://me:hunter2@example.com"),
        ("PUBLIC_URL", "https://hunter2 .example.com"),
        ("PUBLIC_URL", "https://example.com:hunter2"),
        ("PUBLIC_URL", "https://example.com/" + "hunter2" * 20),
        ("SECRET_KEY", "hunter2"),
        ("DATA_DIR", "~/hunter2"),
        ("DATA_DIR", "hunter2#1"),
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1/db"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1"),
        ("DATABASE_URL", "postgres://me:hunter2/x@127.0.0.1/db"),
        ("DATABASE_URL", "postgres://localhost:123/hunter2@127.0.0.1/db"),
        ("DATABASE_URL", "postgres://me@127.0.0.1/db?password=hunter2"),
        ("REDIS_URL", "hunter2"),
        ("PORT", "hunter2"),
        ("PORT", "70000"),
        ("TELEGRAM_MODE", "hunter2"),
        ("TELEGRAM_API_URL", "hunter2"),
        ("STRIPE_API_URL", "ftp://hunter2"),
    ],
)
def test_malformed_setting_is_named_and_not_quoted(load_with, name, value):
    with pytest.raises(BadSettings, match=f"^{name} should [^\n]+$") as raised:
        load_with(**{name: value})

    assert "hunter2" not in str(raised.value)


def test_keys_of_two_modes(load_with):
    with pytest.raises(BadSettings, match="both be test keys or both live keys"):
        load_with(STRIPE_PUBLISHABLE_KEY="pk_live_abc")


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("BOT_TOKEN", " 123:abc\r", "123:abc"),
        ("BOT_TOKEN", '"123:abc"', "123:abc"),
        ("OWNER_IDS", "1, 2;3 4,", (1, 2, 3, 4)),
        ("STRIPE_WEBHOOK_SECRET", "'whsec_a, whsec_b'", ("whsec_a", "whsec_b")),
        ("PUBLIC_URL", "HTTPS://Pay.Example.com/", "https://pay.example.com"),
        ("PUBLIC_URL", "http://localhost:8080/", "http://localhost:8080"),
        ("PORT", " 9000 ", 9000),
        ("TELEGRAM_MODE", "WEBHOOK ", "webhook"),
        ("REDIS_URL", " ", None),
    ],
)
def test_values_as_people_type_them(load_with, name, typed, meant):
    assert getattr(load_with(**{name: typed}), name.lower()) == meant


def test_env_file_from_notepad_is_outranked_by_the_environment(monkeypatch):
    lines = [f'{name} = "{value}"  # mine' for name, value in REQUIRED.items()] + ["PORT=1", "UNRELATED=1"]
    Path(".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    monkeypatch.setenv("PORT", "2")

    assert (load().bot_token, load().port) == ("123:abc-DEF", 2)


def test_env_file_that_is_not_utf_8():
    Path(".env").write_bytes("BOT_TOKEN=123:abc".encode("utf-16"))

    with pytest.raises(BadSettings, match="cannot be read as UTF-8"):
        load()
