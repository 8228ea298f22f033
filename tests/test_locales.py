import re
from pathlib import Path

import pytest

from billing.errors import Why
from billing.ports import Reason
from billing.rules.declines import DeclineClass
from billing.rules.money import Interval, PriceFault
from billing.rules.notices import NoticeKind
from billing.rules.state import Wish
from billing.views import AlertKind, HoldReason, Resolution
from locales import Words
from locales.catalogues import catalogue, languages
from locales.words import key_of

ROOT = Path(__file__).parents[1]
ENGLISH = catalogue("en")


def keys_named_in_the_source():
    sections = "|".join({key.partition(".")[0] for key in ENGLISH})
    files = [file for package in ("handlers", "miniapp") for file in (ROOT / package).rglob("*")]
    source = "".join(file.read_text() for file in files if file.suffix in (".py", ".html"))
    return set(re.findall(rf"""["']((?:{sections})(?:\.[a-z_]+)+)["']""", source))


@pytest.mark.parametrize("language", sorted(languages()))
def test_catalogue_has_words_for_everything(language):
    shown = [*Why, *Reason, *DeclineClass, *Interval, *PriceFault, *Wish, *Resolution, *HoldReason]
    needed = {key_of(member) for member in shown} | keys_named_in_the_source()
    needed |= {f"notice.{kind}" for kind in NoticeKind}
    needed |= {f"alert.{kind}{part}" for kind in AlertKind for part in ("", ".advice")}

    assert needed - catalogue(language).keys() == set()


def test_nobody_is_accused():
    assert not [key for key, text in ENGLISH.items() if re.search("stolen|fraud", text, re.IGNORECASE)]


def test_unknown_language_gets_english_and_values_stay_text():
    words = Words("tlh-QO")

    assert words("button.join", chat="<b>&{chat}") == "Join &lt;b&gt;&amp;{chat}"
    assert words.plain("button.join", chat="<b>&{chat}") == "Join <b>&{chat}"
