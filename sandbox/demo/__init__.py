"""One local page on which to be Doorkeep's buyer and its creator. The page plays the part of Telegram Web."""

from sandbox.demo.running import serve

__all__ = ["serve"]
