"""A gift: as its giver makes it, and as someone claims it."""

from collections.abc import Sequence
from datetime import timedelta

from billing.selling.gifts import Claim, GiftView
from billing.selling.offer_views import OfferView
from billing.views import MembershipView, Profile
from handlers.buttons.members import AboutGift, ClaimGift, GiftOffer, ListGifts, MakeGift, ShowMember
from handlers.screens.listing import in_pairs, offer_rows, pager, short
from handlers.screens.member_card import is_charged
from handlers.screens.screen import Row, Screen, Voice

LINK_PREFIX = "gift_"
PAGE = 8
USUAL_DAYS = 7, 30, 90, 365


def which_offer(voice: Voice, offers: Sequence[OfferView], waiting: int) -> Screen:
    rows = offer_rows(voice, offers, lambda code: GiftOffer(code=code))
    return Screen(voice.words("gift.which_offer"), rows=[*rows, _unclaimed(voice, waiting)])


def how_long(voice: Voice, offer: OfferView, key: str, waiting: int) -> Screen:
    spans = [voice.option(MakeGift(code=offer.code, hours=days * 24, key=key), timedelta(days)) for days in USUAL_DAYS]
    endless = voice.press(MakeGift(code=offer.code, hours=None, key=key), "button.gift.endless")
    return Screen(
        voice.words("gift.how_long", offer=offer.name), rows=[*in_pairs(spans), [endless], _unclaimed(voice, waiting)]
    )


def link(voice: Voice, gift: GiftView) -> Screen:
    if gift.membership_id:
        return Screen(voice.words("gift.was_claimed"), rows=[_card(voice, gift.membership_id)])
    url = voice.links.bot(start=LINK_PREFIX + gift.token)
    revoke = voice.press(AboutGift(id=gift.id, revoke=True), "button.gift.revoke")
    return Screen(
        _about(voice, "link", gift, link=url),
        voice.words("gift.link.advice"),
        rows=[[voice.copy(url), revoke], [voice.press(ListGifts(), "button.gift.all")]],
    )


def listing(voice: Voice, page: Sequence[GiftView], skip: int, total: int, lead: str) -> Screen:
    rows = [
        [
            voice.press(
                AboutGift(id=gift.id),
                "button.gift.row" if gift.span else "button.gift.row.endless",
                offer=short(gift.offer_name),
                span=gift.span,
                day=gift.made_at.date(),
            )
        ]
        for gift in page
    ]
    return Screen(
        lead,
        voice.words("gift.unclaimed", count=total) if total else voice.words("gift.none"),
        rows=[*rows, pager(voice, lambda at: ListGifts(skip=at), skip, PAGE, total)],
    )


def offered(voice: Voice, gift: GiftView, held: MembershipView | None, *, to_staff: bool) -> Screen:
    effect = "gift.effect.free"
    if held and is_charged(held.state):
        effect = "gift.effect.postpones" if gift.span else "gift.effect.cancels"
    elif held and held.state.followed:
        effect = "gift.effect.followed"
    elif held and held.state.standing.owes_nothing and gift.span:
        effect = "gift.effect.added"
    return Screen(
        _about(voice, "offered", gift),
        voice.words(effect),
        voice.words("gift.own_link") if to_staff else "",
        rows=[[voice.press(ClaimGift(token=gift.token), "button.gift.claim")]],
    )


def yours(voice: Voice, gift: GiftView) -> Screen:
    """Their way in comes as a notice."""
    return Screen(_about(voice, "yours", gift))


def claimed(voice: Voice, claim: Claim, reader: Profile) -> Screen:
    giver = claim.gift.giver
    return Screen(
        _about(voice, "claimed", claim.gift, person=claim.membership.member),
        voice.words("gift.made_by", person=giver) if giver.telegram_id != reader.telegram_id else "",
        rows=[_card(voice, claim.membership.id)],
    )


def _about(voice: Voice, stage: str, gift: GiftView, **values: object) -> str:
    key = f"gift.{stage}" if gift.span else f"gift.{stage}.endless"
    return voice.words(key, offer=gift.offer_name, span=gift.span, **values)


def _unclaimed(voice: Voice, waiting: int) -> Row:
    return [voice.press(ListGifts(), "button.gift.unclaimed", total=waiting)] if waiting else []


def _card(voice: Voice, membership_id: int) -> Row:
    return [voice.press(ShowMember(id=membership_id), "button.see_member")]
