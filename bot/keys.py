"""SECRET_KEY, and the keys made from it."""

import base64
import hmac
import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.fernet import Fernet

from bot.settings import SHORTEST_SECRET_KEY, BadSettings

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


def kept_in(data_dir: Path) -> str:
    """The key that is made once, for an operator who has set none."""
    path = data_dir / KEY_FILE
    if not path.exists():
        with NamedTemporaryFile("w", dir=data_dir, delete=False) as file:
            print(secrets.token_urlsafe(32), file=file)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    key = path.read_text(errors="replace").strip()
    if len(key) < SHORTEST_SECRET_KEY:
        raise BadSettings(f"The file {KEY_FILE} in DATA_DIR holds no key. Restore it, or delete it to get a new one.")
    return key
