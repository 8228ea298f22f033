"""The addresses that we hand out, and the signed links that open a page outside Telegram."""

from copy import copy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from typing import Self

from itsdangerous import BadData, URLSafeSerializer
from yarl import URL

CLAIM_PREFIX = "web_"


class Purpose(StrEnum):
    CHECKOUT = auto()
    CARD = auto()
    REPAIR = auto()
    """Can be passed on by the creator, so it can pay what is owed and do nothing else."""
    ACCOUNT = auto()
    """Goes only to the member's own email address."""

    @property
    def lifetime(self) -> timedelta:
        return timedelta(days=30) if self in (Purpose.REPAIR, Purpose.ACCOUNT) else timedelta(hours=1)


@dataclass(frozen=True)
class Grant:
    purpose: Purpose
    offer_code: str
    telegram_id: int
    serial: int
    """The membership's link serial. Each payment raises it, which revokes every earlier link."""


class Links:
    def __init__(self, public_url: str, bot_username: str, secret_key: str) -> None:
        self._public_url = public_url
        self.bot_username = self.shared_username = bot_username
        self._signer = URLSafeSerializer(secret_key, salt="page links")

    @property
    def domain(self) -> str:
        return URL(self._public_url).raw_host or ""

    def through(self, own_bot_username: str) -> Self:
        links = copy(self)
        links.bot_username = own_bot_username
        return links

    def bot(self, start: str) -> str:
        return f"https://t.me/{self.bot_username}?start={start}"

    def shared_bot(self, start: str) -> str:
        return f"https://t.me/{self.shared_username}?start={start}"

    def claim(self, token: str) -> str:
        return self.bot(start=CLAIM_PREFIX + token)

    def restore_rights(self, *, channel: bool) -> str:
        where = "startchannel" if channel else "startgroup"
        return f"https://t.me/{self.bot_username}?{where}&admin=invite_users+restrict_members"

    def page(self, purpose: Purpose, offer_code: str) -> str:
        return f"{self._public_url}/app/{purpose}/{offer_code}"

    def storefront(self, payload: str) -> str:
        """An offer's public page. Its code may be followed by whatever follows it in a link to the bot."""
        return f"{self._public_url}/shop/{payload}"

    def dashboard(self) -> str:
        return f"{self._public_url}/app/dashboard"

    def signed(self, grant: Grant, now: datetime, **query: str | int | None) -> str:
        """The token rides in the fragment, which reaches no server's log."""
        expires = int((now + grant.purpose.lifetime).timestamp())
        token = self._signer.dumps([grant.purpose, grant.offer_code, grant.telegram_id, grant.serial, expires])
        given = {name: value for name, value in query.items() if value}
        return f"{URL(self.page(grant.purpose, grant.offer_code)).with_query(given)}#link={token}"

    def verify(self, token: str, now: datetime) -> Grant | None:
        try:
            purpose, offer_code, telegram_id, serial, expires = self._signer.loads(token)
        except BadData:
            return None
        live = now < datetime.fromtimestamp(expires, UTC)
        return Grant(Purpose(purpose), offer_code, telegram_id, serial) if live else None
