"""The settings, from the environment or `.env`."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from yarl import URL

from billing.platform.admission import Admission
from bot.errors import BadSettings

ENV_FILE = Path(".env")
SHORTEST_SECRET_KEY = 16
LOOPBACK = "127.0.0.1", "localhost", "::1"
LONGEST_PUBLIC_URL = 100
"""A repair link has to fit in a button."""
_SSL_MODE = r"(sslmode=(disable|allow|prefer|require|verify-ca|verify-full))?"


def _shaped(pattern: str, advice: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(advice)
        return value

    return AfterValidator(check)


def unwrapped(text: str) -> str:
    """Pasting brings spaces and quotes along, and Docker's --env-file passes quotes on."""
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", text.strip()).strip()


def _listed(value: object) -> object:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


def _ids(value: object) -> object:
    if isinstance(value, str) and not re.fullmatch(r"[\s,;]*([1-9][0-9]{0,17}([\s,;]+|$))+", value):
        raise ValueError("should be Telegram ids, which are numbers and not @names, with commas between them")
    return _listed(value)


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _address(value: str) -> str:
    with suppress(ValueError):  # Its message can quote the value.
        url = URL(value)
        if url.scheme in ("http", "https") and url.host and not re.search(r"[\s?#@]", value):
            return str(url).rstrip("/")
    raise ValueError("should be a plain address such as https://pay.example.com")


def _public(value: str) -> str:
    if URL(value).scheme != "https" and URL(value).host not in LOOPBACK:
        raise ValueError("should start with https://, since Telegram and Stripe accept nothing else")
    if len(value) > LONGEST_PUBLIC_URL:
        raise ValueError(f"should be at most {LONGEST_PUBLIC_URL} characters long")
    return value


def _mail_server(value: str) -> str:
    with suppress(ValueError):  # Its message can quote the value.
        url = URL(value)
        sender = url.query.get("from") or url.user or ""
        if url.scheme in ("smtp", "smtps") and url.host and re.fullmatch(r"[\w.+-]+@[\w.-]+", sender, re.ASCII):
            return value
    raise ValueError("should look like smtp://user:password@mail.example.com:587?from=bot@example.com")


def _database(value: str) -> str:
    if re.fullmatch(r"sqlite://[^?#].*", value):
        return value
    with suppress(ValueError):  # Its message can quote the value.
        url = URL(value)
        # A password with a bare / or # spills into the parts that error messages name.
        is_whole = url.host and re.fullmatch(r"/[^/@]+", url.path) and not url.fragment
        if url.scheme in ("postgres", "postgresql") and is_whole and re.fullmatch(_SSL_MODE, url.query_string):
            return value
    raise ValueError(
        "should be sqlite:// and then a file's path, or look like postgresql://user:password@host:5432/name, "
        "with the password percent-encoded and no option but sslmode"
    )


def _folder(value: Path) -> Path:
    if re.search(r"^~|[?#]", str(value)):  # It becomes part of the database's URL.
        raise ValueError("should be a folder's path, with no ~ at the start and no ? or #")
    return value


BotToken = Annotated[str, _shaped(r"\d+:[\w-]+", "should be the token from @BotFather, such as 123456:ABC-def")]
OwnerIds = Annotated[tuple[int, ...], Field(min_length=1), BeforeValidator(_ids), NoDecode]
StripeSecretKey = Annotated[str, _shaped(r"[sr]k_(test|live)_\w+", "should start with sk_test_, sk_live_ or rk_")]
StripePublishableKey = Annotated[str, _shaped(r"pk_(test|live)_\w+", "should start with pk_test_ or pk_live_")]
WebhookSecrets = Annotated[
    tuple[Annotated[str, _shaped(r"whsec_\S+", "should start with whsec_")], ...],
    Field(min_length=1),
    BeforeValidator(_listed),
    NoDecode,
]
HeartbeatUrl = Annotated[str, _shaped(r"https?://\S+", "should start with https://")]
MetricsToken = Annotated[str, _shaped(r"[!-~]{16,}", "should be 16 or more characters, with no spaces")]
Address = Annotated[str, AfterValidator(_address)]
PublicUrl = Annotated[Address, AfterValidator(_public)]


class FromEnvironment(BaseSettings):
    """The environment outranks `.env`."""

    model_config = SettingsConfigDict(
        env_file=ENV_FILE, env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: dict[str, Any]) -> dict[str, Any]:
        values = {name: unwrapped(value) if isinstance(value, str) else value for name, value in given.items()}
        return {name: value for name, value in values.items() if value != ""}


class DataSettings(FromEnvironment):
    """Where the data is and what opens it, which is all that a backup or a restore needs."""

    data_dir: Annotated[Path, AfterValidator(_folder)] = Path("data")
    database_url: Annotated[str, AfterValidator(_database)] | None = Field(None, repr=False)
    secret_key: str | None = Field(None, min_length=SHORTEST_SECRET_KEY, repr=False)

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite://{self.data_dir / 'doorkeep.sqlite3'}"

    @property
    def database_setting(self) -> str:
        return "DATABASE_URL" if self.database_url else "DATA_DIR"

    @property
    def on_sqlite(self) -> bool:
        return self.database.startswith("sqlite:")


class Settings(DataSettings):
    bot_token: BotToken = Field(repr=False)
    owner_ids: OwnerIds
    stripe_secret_key: StripeSecretKey = Field(repr=False)
    stripe_publishable_key: StripePublishableKey
    stripe_webhook_secret: WebhookSecrets = Field(repr=False)
    public_url: PublicUrl

    redis_url: Annotated[str, _shaped(r"(rediss?|unix)://.+", "should start with redis://")] | None = Field(
        None, repr=False
    )
    smtp_url: Annotated[str, AfterValidator(_mail_server)] | None = Field(None, repr=False)
    heartbeat_url: HeartbeatUrl | None = Field(None, repr=False)
    metrics_token: MetricsToken | None = Field(None, repr=False)
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=1, le=65535)
    telegram_mode: Annotated[Literal["polling", "webhook"], BeforeValidator(_lowered)] = "polling"
    daily_backup: Annotated[Literal["telegram", "folder", "off"], BeforeValidator(_lowered)] = "telegram"
    platform: Annotated[Admission, BeforeValidator(_lowered)] = Admission.OFF
    backup_dir: Annotated[Path, AfterValidator(_folder)] | None = None
    telegram_api_url: Address | None = None
    stripe_api_url: Address | None = None

    @property
    def live(self) -> bool:
        return is_live(self.stripe_secret_key)

    @property
    def backup_folder(self) -> Path:
        return self.backup_dir or self.data_dir / "backups"

    @property
    def secrets(self) -> list[str]:
        given = self.bot_token, self.stripe_secret_key, *self.stripe_webhook_secret, self.secret_key, self.redis_url
        addresses = None if self.on_sqlite else self.database_url, self.smtp_url, self.heartbeat_url
        return [secret for secret in (*given, *addresses, self.metrics_token) if secret]

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if is_live(self.stripe_publishable_key) != self.live:
            raise ValueError("STRIPE_SECRET_KEY and STRIPE_PUBLISHABLE_KEY should both be test keys or both live keys")
        return self


def is_live(stripe_key: str) -> bool:
    return stripe_key.split("_")[1] == "live"


Kind = TypeVar("Kind", bound=FromEnvironment)


def load() -> Settings:
    return read(Settings)


def read(kind: type[Kind]) -> Kind:
    try:
        return kind()
    except ValidationError as error:
        raise BadSettings("\n".join(problems_in(error))) from None
    except (OSError, UnicodeError) as error:
        raise BadSettings(f".env cannot be read as UTF-8 text: {type(error).__name__}.") from None


def problems_in(error: ValidationError, about: str = "") -> list[str]:
    problems: dict[str, str] = {}
    for problem in error.errors():
        name = about or (str(problem["loc"][0]).upper() if problem["loc"] else "")
        what = "is not set" if problem["type"] == "missing" else re.sub(r"^(Value error,|\w+) ", "", problem["msg"])
        problems.setdefault(name, f"{name} {what}.".strip())
    return list(problems.values())
