"""Which alerts the creator has been shown and not seen closed."""

import re

_WHO = re.compile(r"^Who: (.+)\.$", re.MULTILINE)
_COUNT = re.compile(r"\d+ (member|renewal invoice)s?")
_AS_ONE = {"member": "{}", "renewal invoice": "the renewal invoice of {}"}


class Alerts:
    def __init__(self) -> None:
        self._single: set[str] = set()
        self._grouped: dict[str, set[str]] = {}

    @property
    def open(self) -> set[str]:
        """A group counts as the alerts that it stands for."""
        return self._single.union(*self._grouped.values())

    def note(self, text: str) -> None:
        lines = text.removeprefix("⚠️ ").splitlines()
        if text.startswith("⚠️") and (who := _WHO.search(text)):
            topics = {_topic(_about(name, lines[0])) for name in re.split(r",? and |, ", who[1])}
            self._grouped[_COUNT.sub("", lines[0])] = topics
            self._single -= topics
        elif text.startswith("⚠️"):
            self._single.add(_topic(lines[0]))
        elif text.startswith("✅ All of these"):
            self._grouped.pop(_COUNT.sub("", lines[-1]), None)
        elif text.startswith("✅"):
            self._single.discard(_topic(lines[-1]))


def is_grouped(text: str) -> bool:
    return _WHO.search(text) is not None


def _about(name: str, headline: str) -> str:
    return _COUNT.sub(lambda counted: _AS_ONE[counted[1]].format(name), headline)


def _topic(headline: str) -> str:
    """An alert's cause can change while it is open. Each hold has an alert of its own."""
    return headline if "on hold" in headline else headline.partition(":")[0]
