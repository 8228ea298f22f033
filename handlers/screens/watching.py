"""What would happen to an offer's watched members if it were turned on."""

from collections.abc import Iterator

from billing.moving_in.turning_on import Preview
from billing.moving_in.watching import Affected, OfferReport
from billing.rules.restraint import Would
from handlers.buttons.watching import AskTurnOn, KeepWatching, ShowWatched, TurnOn
from handlers.screens.listing import who
from handlers.screens.screen import Screen, Voice
from locales import Words


def report(voice: Voice, offer: OfferReport, *, is_owner: bool) -> Screen:
    return Screen(
        voice.words("watch.title", offer=offer.offer_name, count=offer.watched),
        *_consequences(voice.words, offer),
        voice.words("watch.advice" if is_owner else "watch.advice.assistant"),
        rows=[[voice.press(AskTurnOn(offer_id=offer.offer_id), "button.turn_on")] if is_owner else []],
    )


def question(voice: Voice, preview: Preview, *, lead: str = "") -> Screen:
    words, offer = voice.words, preview.report
    yes = TurnOn(offer_id=offer.offer_id, last_line=preview.last_line, **vars(preview.tally))
    return Screen(
        lead,
        words("watch.confirm", offer=offer.offer_name),
        *_consequences(words, offer),
        words("watch.on_hold") if preview.on_hold else "",
        rows=[[voice.press(yes, "button.confirm_turn_on"), voice.press(KeepWatching(), "button.keep_watching")]],
    )


def reminder(voice: Voice, watched: int, unpaid: int) -> Screen:
    return Screen(
        voice.words("watch.reminder", count=watched),
        voice.words("watch.reminder.unpaid", count=unpaid) if unpaid else "",
        rows=[[voice.press(ShowWatched(), "button.show_hold")]],
    )


def _consequences(words: Words, offer: OfferReport) -> Iterator[str]:
    lines = [_line(words, would, affected) for would, affected in offer.would.items() if affected.count]
    yield words("watch.if_on" if lines else "watch.nothing")
    yield from lines
    if offer.unread:
        yield words("watch.unread", count=offer.unread)


def _line(words: Words, would: Would, affected: Affected) -> str:
    return "\n".join([words(f"watch.would.{would}", count=affected.count), who(words, affected.first, affected.count)])
