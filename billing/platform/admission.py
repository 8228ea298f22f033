"""The one setting that makes an installation a platform."""

from enum import StrEnum, auto


class Admission(StrEnum):
    """Who may become a creator."""

    OFF = auto()
    INVITATION = auto()
    APPROVAL = auto()
    ANYONE = auto()
