"""SECRET_KEY, and the keys made from it."""

import base64
import hmac
import secrets

from cryptography.fernet import Fernet

from bot import data
from bot.errors import BadSettings
from bot.files import written_whole
from bot.settings import SHORTEST_SECRET_KEY, DataSettings

KEY_FILE = "secret_key"


class Keys:
    """Each use has a key of its own, so that one which leaks gives away no other."""

    def __init__(self, secret_key: str) -> None:
        def key_for(use: str) -> bytes:
            return hmac.digest(secret_key.encode(), use.encode(), "sha256")

        self.links = key_for("links").hex()
        self.telegram_webhook = key_for("telegram webhook").hex()
        self.team = int.from_bytes(key_for("team")[:4])
        """Tells the processes that have this key from those that have another."""
        self.cipher = Fernet(base64.urlsafe_b64encode(key_for("storage")))

    def webhook_of(self, bot_id: int) -> str:
        """For a creator's own bot."""
        return hmac.digest(self.telegram_webhook.encode(), str(bot_id).encode(), "sha256").hex()


def secret_key(settings: DataSettings) -> str:
    """For an operator who has set none, one is made once and kept."""
    with data.in_folder(settings):
        if (key := existing_secret_key(settings)) is None:
            key = secrets.token_urlsafe(32)
            with written_whole(settings.data_dir / KEY_FILE) as file:
                file.write(f"{key}\n".encode())
        return key


def existing_secret_key(settings: DataSettings) -> str | None:
    path = settings.data_dir / KEY_FILE
    if settings.secret_key or not path.exists():
        return settings.secret_key
    key = path.read_text(errors="replace").strip()
    if len(key) < SHORTEST_SECRET_KEY:
        raise BadSettings(f"The file {KEY_FILE} in DATA_DIR holds no key. Restore it, or delete it to get a new one.")
    return key
