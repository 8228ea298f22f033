"""People who are in a chat by some other way than ours."""

from enum import StrEnum, auto


class Guest(StrEnum):
    """What has become of someone whom we saw get in. Those who were there before the bot are never given one."""

    NEW = auto()
    REPORTED = auto()
    LET_STAY = auto()
    EXEMPT = auto()
    """An admin, a bot, one of the team, or someone who pays Telegram itself for the channel."""
    EVICTED = auto()
    """The creator has had them removed. Unlike a bar, that does not stop them from buying."""


class Entrance(StrEnum):
    LINK = auto()
    ADMIN = auto()
