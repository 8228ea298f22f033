"""Whether a buyer belongs in a chat."""

from collections.abc import Collection
from enum import StrEnum, auto

from billing.rules.state import Standing


class Wanted(StrEnum):
    IN = auto()
    OUT = auto()
    UNMANAGED = auto()


class Presence(StrEnum):
    """What Telegram last confirmed."""

    UNKNOWN = auto()
    INSIDE = auto()
    OUTSIDE = auto()
    BANNED = auto()


def wanted_for(standings: Collection[Standing], before: Wanted) -> Wanted:
    """From the standings of all the buyer's memberships that cover the chat.

    We only take away a seat that we gave. So an abandoned checkout, a chat added to an offer after its member left,
    and a seat that the creator let stay never get anyone removed.
    """
    if any(standing.entitles for standing in standings):
        return Wanted.IN
    lost = any(standing.is_lost for standing in standings)
    return Wanted.OUT if lost and before is not Wanted.UNMANAGED else Wanted.UNMANAGED
