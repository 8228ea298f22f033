"""Every word that a person reads: one catalogue per language, and `Words` to fill in its blanks."""

from locales.words import Words

__all__ = ["Words"]
