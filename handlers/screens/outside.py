"""The questions that record a payment made outside Stripe."""

from collections.abc import Sequence
from datetime import date

from billing.roster.finding import Contact
from billing.rules.money import Money
from billing.selling.offer_views import OfferView
from billing.views import MembershipView, Profile
from handlers.buttons.members import InOutside, OutsideOffer, ShowMember, Step
from handlers.screens.confirmation import Confirmation, mark_of
from handlers.screens.listing import offer_rows, short
from handlers.screens.member_card import billing_caveat, is_charged, start_link, watched_caveat
from handlers.screens.screen import Row, Screen, Voice

MOST_MATCHES = 8


def which_offer(voice: Voice, offers: Sequence[OfferView]) -> Screen:
    rows = offer_rows(voice, offers, lambda code: OutsideOffer(code=code))
    return Screen(voice.words("outside.which_offer"), rows=rows)


def who(voice: Voice, key: str, offer: OfferView) -> Screen:
    return Screen(voice.words("outside.who", offer=offer.name), rows=[_discard(voice, key)])


def which_person(voice: Voice, key: str, text: str, matches: Sequence[Profile]) -> Screen:
    """Even one match is shown first, since a part of a name proves little."""
    if not matches:
        return Screen(voice.words("outside.nobody", text=text, link=start_link(voice)), rows=[_discard(voice, key)])
    rows = [
        [
            voice.press(
                InOutside(step=Step.PERSON, key=key, telegram_id=person.telegram_id),
                "button.person.with_username" if person.username else "button.person",
                name=short(person.name),
                username=person.username,
                id=person.telegram_id,
            )
        ]
        for person in matches[:MOST_MATCHES]
    ]
    question = "outside.which_person.many" if matches[MOST_MATCHES:] else "outside.which_person"
    return Screen(voice.words(question), rows=[*rows, _discard(voice, key)])


def obstacle(voice: Voice, held: MembershipView) -> Screen | None:
    """Why no payment can be recorded for them."""
    if not (held.state.endless or any(seat.barred for seat in held.seats)):
        return None
    why = voice.words("outside.endless" if held.state.endless else "outside.barred", person=held.member)
    return Screen(why, rows=[[voice.press(ShowMember(id=held.id), "button.see_member")]])


def until_when(voice: Voice, key: str, offer: OfferView, person: Profile, held: MembershipView | None) -> Screen:
    paid_through = held and held.state.paid_through
    return Screen(
        voice.words("outside.until_when", person=person, offer=offer.name),
        voice.words("outside.paid_through", until=paid_through) if paid_through else "",
        rows=[_discard(voice, key)],
    )


def how_much(voice: Voice, key: str, offer: OfferView) -> Screen:
    skip = voice.press(InOutside(step=Step.NO_AMOUNT, key=key), "button.outside.no_amount")
    question = voice.words("outside.how_much", currency=offer.currency.upper())
    return Screen(question, rows=[[skip, *_discard(voice, key)]])


def confirm(
    voice: Voice,
    key: str,
    offer: OfferView,
    contact: Contact,
    held: MembershipView | None,
    until: date,
    amount: Money | None,
) -> Confirmation:
    words = voice.words
    wording = "outside.confirm" if amount else "outside.confirm.no_amount"
    cancels = held is not None and is_charged(held.state)
    mark = mark_of(until, amount, cancels)
    record = voice.press(InOutside(step=Step.RECORD, key=key, mark=mark), "button.outside.record")
    return Confirmation(
        words(wording, person=contact.profile, offer=offer.name, until=until, amount=amount),
        words("outside.effect"),
        watched_caveat(words, held),
        words("outside.cancels") if cancels else billing_caveat(words, held),
        "" if contact.reachable else words("outside.stranger"),
        "" if offer.presentation.instructions else words("outside.no_instructions"),
        rows=[[record, *_discard(voice, key)]],
        mark=mark,
    )


def recorded(voice: Voice, contact: Contact) -> str:
    return voice.words("outside.recorded" if contact.reachable else "outside.recorded.stranger", link=start_link(voice))


def _discard(voice: Voice, key: str) -> Row:
    return [voice.press(InOutside(step=Step.DISCARD, key=key), "button.discard")]
