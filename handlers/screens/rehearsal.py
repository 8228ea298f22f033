"""A rehearsal, as its owner follows it."""

from collections.abc import Sequence

from billing.rehearsal.values import Ended, Failed, Finale, Passed, RehearsalStep, RehearsalView, Report, Sequel, Snag
from billing.selling.offer_views import OfferView
from billing.views import ChatView
from handlers.buttons.alerts import ShowHolds
from handlers.buttons.rehearsal import ListRehearsals, Rehearse, StopRehearsal
from handlers.screens.alerts import ABOUT_RIGHTS, restore_rights
from handlers.screens.offers import PAGE
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

LINK_PREFIX = "rehearse-"


def choice(voice: Voice, offers: Sequence[OfferView], skip: int) -> Screen:
    page = offers[skip : skip + PAGE]
    rows = [[voice.press(Rehearse(code=offer.code), "button.rehearse", offer=offer.name)] for offer in page]
    more = [voice.press(ListRehearsals(skip=skip + PAGE), "button.more")] if offers[skip + PAGE :] else []
    return Screen(voice.words("rehearsal.about"), voice.words("rehearsal.which"), rows=[*rows, more])


def no_rights(voice: Voice, offer: OfferView, chats: Sequence[ChatView]) -> Screen:
    rows = [restore_rights(voice, chats[0]), _try_again(voice, offer)]
    return Screen(voice.words("rehearsal.no_rights", chats=chats), rows=rows)


def no_clock(voice: Voice, offer: OfferView, answer: str) -> Screen:
    return Screen(voice.words("rehearsal.no_clock", detail=answer), rows=[_try_again(voice, offer)])


def status(voice: Voice, rehearsal: RehearsalView, *, on_hold: bool = False) -> Screen:
    words, link = voice.words, voice.links.bot(LINK_PREFIX + rehearsal.token)
    if rehearsal.ending:
        return Screen(words("rehearsal.clearing"))
    if rehearsal.guest:
        where = words("rehearsal.at", offer=rehearsal.offer_name, person=rehearsal.guest, **_numbered(rehearsal.step))
        return Screen(where, _next(words, rehearsal.step), rows=[_stop(voice, rehearsal)])
    return Screen(
        words("rehearsal.link", offer=rehearsal.offer_name, link=link),
        words("rehearsal.on_hold") if on_hold else "",
        rows=[[voice.copy(link)], _stop(voice, rehearsal)],
    )


def report(voice: Voice, news: Report) -> Screen:
    match news:
        case Passed():
            return _passed(voice, news)
        case Failed():
            return _failed(voice, news)
        case Ended():
            return _ended(voice, news)


def _passed(voice: Voice, news: Passed) -> Screen:
    words, step = voice.words, news.rehearsal.step
    what = words(f"rehearsal.passed.{step}", person=news.rehearsal.guest)
    then = words("rehearsal.subscribe_again") if news.must_subscribe_again else _next(words, step.following)
    rows = [_stop(voice, news.rehearsal)] if step.following else []
    return Screen(words("rehearsal.passed", what=what, **_numbered(step)), then, rows=rows)


def _failed(voice: Voice, news: Failed) -> Screen:
    words, step, problem = voice.words, news.rehearsal.step, news.problem
    facts = {"detail": problem.detail or words("rehearsal.no_invoice"), "chat": problem.chat, "cause": problem.reason}
    return Screen(
        words("rehearsal.failed", **_numbered(step)),
        words("rehearsal.expected", what=words(f"rehearsal.expected.{step}")),
        words("rehearsal.came_back", what=words(problem.snag, **facts)),
        words("rehearsal.fix", what=words(f"rehearsal.fix.{problem.snag}")),
        words(news.sequel),
        _next(words, step.following) if news.sequel is Sequel.GOES_ON else "",
        rows=[
            restore_rights(voice, problem.chat) if problem.chat and problem.reason in ABOUT_RIGHTS else [],
            [voice.press(ShowHolds(), "button.show_hold")] if problem.snag is Snag.ON_HOLD else [],
            _stop(voice, news.rehearsal) if news.sequel is not Sequel.ENDS else [],
        ],
    )


def _ended(voice: Voice, news: Ended) -> Screen:
    words = voice.words
    return Screen(
        words(news.finale, offer=news.rehearsal.offer_name, **_numbered(news.rehearsal.step)),
        words("rehearsal.chats_left", chats=news.chats_left) if news.chats_left else "",
        words("rehearsal.clock_left", clock=news.clock_left) if news.clock_left else "",
        words("rehearsal.rest_cleared" if news.chats_left or news.clock_left else "rehearsal.cleared"),
        rows=[[voice.press(ListRehearsals(), "button.rehearse_again")] if news.finale is not Finale.PASSED else []],
    )


def _next(words: Words, step: RehearsalStep | None) -> str:
    return words(f"rehearsal.next.{step}") if step and step is not RehearsalStep.LINK else ""


def _numbered(step: RehearsalStep) -> dict[str, object]:
    return {"step": step, "number": step.number, "steps": len(RehearsalStep)}


def _stop(voice: Voice, rehearsal: RehearsalView) -> Row:
    return [voice.press(StopRehearsal(id=rehearsal.id), "button.stop_rehearsal")]


def _try_again(voice: Voice, offer: OfferView) -> Row:
    return [voice.press(Rehearse(code=offer.code), "button.try_again")]
