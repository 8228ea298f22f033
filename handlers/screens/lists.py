"""Importing a list of members."""

from collections.abc import Sequence

from markupsafe import Markup

from billing.importing.previewing import ListOutcome, Preview
from billing.importing.problems import Problem
from billing.selling.offer_views import OfferView
from handlers.buttons.lists import DropList, ImportList, ListOffer
from handlers.list_problems import problem_lines
from handlers.screens.listing import offer_rows
from handlers.screens.screen import Screen, Voice
from locales import Words

MOST_PROBLEMS = 10


def problems(words: Words, found: Sequence[Problem]) -> Screen:
    return Screen(words("import.problems"), *problem_lines(words, found, MOST_PROBLEMS))


def which_offer(voice: Voice, offers: Sequence[OfferView], key: str) -> Screen:
    rows = offer_rows(voice, offers, lambda code: ListOffer(key=key, code=code))
    return Screen(voice.words("import.which_offer"), rows=rows)


def preview(voice: Voice, seen: Preview, key: str, code: str | None) -> Screen:
    if seen.problems:
        return problems(voice.words, seen.problems)
    choice = [
        voice.press(ImportList(key=key, code=code), "button.import"),
        voice.press(DropList(key=key), "button.do_not_import"),
    ]
    return Screen(*summary(voice.words, seen), rows=[choice] if seen.changes else [])


def summary(words: Words, seen: Preview) -> list[Markup]:
    if not seen.changes:
        return [words("import.no_change", count=seen.counts.total())]
    counts = [words(outcome, total=count) for outcome in ListOutcome if (count := seen.counts[outcome])]
    paragraphs = [Markup("\n").join([words("import.preview", offers=[each.name for each in seen.targets]), *counts])]
    if seen.unknown_columns:
        paragraphs.append(words("import.unknown_columns", names=seen.unknown_columns))
    if seen.to_invite:
        paragraphs.append(words("import.paid_outside"))
    live = [each.name for each in seen.targets if not each.watching]
    return [*paragraphs, words("import.live", offers=live) if live else words("import.watched")]


def done(voice: Voice, seen: Preview) -> list[Screen]:
    """Each text to post is a message of its own, so that it can be forwarded."""
    words = voice.words
    first = Screen(words("import.done", count=seen.changes), words("import.invite") if seen.to_invite else "")
    links = [(offer.name, voice.links.bot(offer.code)) for offer in seen.to_invite]
    posts = [Screen(words("import.post", offer=name, link=link), rows=[[voice.copy(link)]]) for name, link in links]
    return [first, *posts]
