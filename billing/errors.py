"""Why billing will not do what a person asked."""

from enum import StrEnum, auto


class Why(StrEnum):
    NOT_FOUND = auto()
    OFFER_CLOSED = auto()
    NOT_SELLING = auto()
    PAYMENTS_PAUSED = auto()
    NO_ACCOUNT = auto()
    CANNOT_ADMIT = auto()
    BARRED = auto()
    TOO_MANY_ATTEMPTS = auto()
    TOO_FAST = auto()
    TOO_MANY_OFFERS = auto()
    TOO_MANY_CHATS = auto()
    BAD_LINK = auto()
    USED_LINK = auto()
    TERMS_CHANGED = auto()
    NOT_A_MEMBER = auto()
    NOT_RESUMABLE = auto()
    NOT_RENEWING = auto()
    PLAN_GONE = auto()
    NO_CARD = auto()
    PAYS_OUTSIDE = auto()
    FOLLOWED = auto()
    NOT_OURS_TO_CHANGE = auto()
    SECOND_SUBSCRIPTION = auto()
    DISPUTED = auto()
    ALREADY_ENDLESS = auto()
    ALREADY_PAID_THAT_FAR = auto()
    TOO_FAR_AHEAD = auto()
    STILL_BANNED = auto()
    OUT_OF_SIGHT = auto()
    NOT_REFUNDABLE = auto()
    NOTHING_OWED = auto()
    ALREADY_ASKED = auto()
    BAD_EMAIL = auto()
    NOT_AN_ADDRESS = auto()
    ALERT_CLOSED = auto()
    CHAT_IN_USE = auto()
    BASIC_GROUP = auto()
    PUBLIC_CHAT = auto()
    NOT_YOUR_CHAT = auto()
    CHAT_TAKEN = auto()
    BOT_NOT_ADMIN = auto()
    NO_INVITE_RIGHT = auto()
    NO_BAN_RIGHT = auto()


class Denied(Exception):
    """Nothing was changed. The chat and the pages each turn this into words in one place.

    A subject with many refusals of its own names them in an enum of its own.
    """

    def __init__(self, why: StrEnum) -> None:
        super().__init__(why)
        self.why = why
