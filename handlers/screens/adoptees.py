"""An adoptee: as an owner looks after it, and as its member claims it."""

from collections.abc import Mapping, Sequence

from billing.adopting.claiming import Claim
from billing.adopting.values import AdopteeView, Tie
from billing.links import Links
from handlers.buttons.adopting import AboutAdoptee, AboutClaimLinks, ClaimAdoptee, LinksStep, ListAdoptees
from handlers.screens.adopting import to_list
from handlers.screens.listing import pager, short
from handlers.screens.screen import Row, Screen, Voice

LINK_PREFIX = "claim_"
PAGE = 8


def link_to(links: Links, token: str) -> str:
    return links.bot(start=LINK_PREFIX + token)


def unclaimed(voice: Voice, page: Sequence[AdopteeView], skip: int, totals: Mapping[Tie, int], *, mail: bool) -> Screen:
    words, total = voice.words, totals[Tie.UNCLAIMED]
    others = to_list(voice, totals[Tie.DUPLICATE], duplicates=True, skip=0)
    if not total:
        return Screen(words("unclaimed.none"), rows=[others])
    return Screen(
        words("unclaimed.count", count=total),
        words("unclaimed.advice"),
        words("unclaimed.by_code") if mail else "",
        rows=[
            *_rows(voice, page),
            pager(voice, lambda at: ListAdoptees(skip=at), skip, PAGE, total),
            [voice.press(AboutClaimLinks(step=LinksStep.SEND), "button.unclaimed.file")],
            [voice.press(AboutClaimLinks(step=LinksStep.REPLACE), "button.unclaimed.replace_all")],
            others,
        ],
    )


def duplicates(voice: Voice, page: Sequence[AdopteeView], skip: int, totals: Mapping[Tie, int]) -> Screen:
    total = totals[Tie.DUPLICATE]
    return Screen(
        voice.words("unclaimed.duplicates", count=total) if total else voice.words("unclaimed.no_duplicates"),
        rows=[
            *_rows(voice, page),
            pager(voice, lambda at: ListAdoptees(duplicates=True, skip=at), skip, PAGE, total),
            to_list(voice, totals[Tie.UNCLAIMED], duplicates=False, skip=0),
        ],
    )


def found(voice: Voice, matches: Sequence[AdopteeView]) -> Screen:
    if not matches:
        return Screen(voice.words("unclaimed.not_found"))
    if len(matches) == 1:
        return card(voice, matches[0])
    key = "unclaimed.found.many" if len(matches) > PAGE else "unclaimed.found"
    return Screen(voice.words(key), rows=_rows(voice, matches[:PAGE]))


def card(voice: Voice, adoptee: AdopteeView, lead: str = "") -> Screen:
    words, url, is_duplicate = voice.words, link_to(voice.links, adoptee.token), adoptee.tie is Tie.DUPLICATE
    who = " · ".join(filter(None, (adoptee.name, adoptee.email))) or words("unclaimed.nameless")
    about = {"offer": adoptee.offer_name, "health": adoptee.health, "stripe_id": adoptee.subscription_id}
    return Screen(
        lead,
        words("unclaimed.card", who=who, **about),
        words("unclaimed.duplicate", person=adoptee.person) if is_duplicate else "",
        words("unclaimed.link.duplicate" if is_duplicate else "unclaimed.link", link=url),
        rows=[
            [voice.copy(url), voice.press(AboutAdoptee(id=adoptee.id, replace=True), "button.unclaimed.replace")],
            [voice.press(ListAdoptees(duplicates=is_duplicate), "button.unclaimed.all")],
        ],
    )


def news(voice: Voice, adoptee: AdopteeView) -> Screen:
    key = "unclaimed.news.duplicate" if adoptee.tie is Tie.DUPLICATE else "unclaimed.news"
    return card(voice, adoptee, voice.words(key))


def confirm_replacing(voice: Voice) -> Screen:
    really = voice.press(AboutClaimLinks(step=LinksStep.REALLY_REPLACE), "button.unclaimed.really_replace")
    back = voice.press(ListAdoptees(skip=0), "button.back")
    return Screen(voice.words("unclaimed.replace_all"), rows=[[really], [back]])


def all_replaced(voice: Voice) -> Screen:
    send = voice.press(AboutClaimLinks(step=LinksStep.SEND), "button.unclaimed.file")
    return Screen(voice.words("unclaimed.all_replaced"), rows=[[send]])


def offered(voice: Voice, adoptee: AdopteeView, *, to_staff: bool) -> Screen:
    """It names nobody, since a link can go astray."""
    return Screen(
        voice.words("claim.offered", offer=adoptee.offer_name),
        voice.words("claim.own_link") if to_staff else "",
        rows=[[voice.press(ClaimAdoptee(token=adoptee.token), "button.claim")]],
    )


def claimed(voice: Voice, claims: Sequence[Claim]) -> Screen:
    """Their way in comes as a notice."""
    lines = [
        voice.words("claim.duplicate" if claim.is_duplicate else "claim.yours", offer=claim.offer_name)
        for claim in dict.fromkeys(claims)
    ]
    return Screen(*lines or [voice.words("claim.nothing_left")])


def _rows(voice: Voice, page: Sequence[AdopteeView]) -> list[Row]:
    return [[voice.option(AboutAdoptee(id=each.id), _label(each))] for each in page]


def _label(adoptee: AdopteeView) -> str:
    return " · ".join(short(each) for each in (adoptee.name, adoptee.email) if each) or adoptee.subscription_id
