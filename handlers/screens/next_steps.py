"""The buttons under a membership or a notice: what its member can do now."""

from typing import assert_never

from billing.links import Purpose
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Basis, DisputeState
from billing.rules.state import Ending, Standing, State, Wish
from billing.views import MembershipView
from handlers.buttons.memberships import AboutMembership, Ask
from handlers.buttons.stars import PayInStars
from handlers.screens.screen import Row, Voice


def next_steps(voice: Voice, membership: MembershipView) -> list[Row]:
    """What the member can do about their money now."""
    state = membership.state
    is_being_tried = state.standing is Standing.LAPSED and state.basis is not Basis.OUTSIDE and not state.from_balance
    stop = "button.stop" if is_being_tried else "button.cancel"
    cancel = ask(voice, membership, Ask.CANCEL, stop) if can_cancel(state) else []
    again = (
        "button.stay" if state.end_reason is Ending.EXPIRED and state.standing.entitles else "button.subscribe_again"
    )
    is_new_to_cards = state.from_balance or (state.imported and state.basis is Basis.OUTSIDE)
    again = "button.subscribe_by_card" if is_new_to_cards else again
    checkout = by_card(voice, membership, voice.links.page(Purpose.CHECKOUT, membership.offer_code), again)
    in_stars = _in_stars(voice, membership)
    theirs_first = [in_stars, checkout] if state.from_balance else [checkout, in_stars]
    subscribe = theirs_first if _can_buy(membership) else []
    if any(seat.barred for seat in membership.seats) or (state.debit_pending and not state.resumable):
        return [cancel]
    if state.end_reason or state.endless:
        return [ask(voice, membership, Ask.KEEP, "button.keep")] if state.resumable else subscribe
    if state.from_balance and state.balance_due_at and not state.recovery:
        return [cancel]
    if state.basis is Basis.OUTSIDE or state.from_balance:
        return [*subscribe, _more_time(voice, membership), cancel]
    match state.standing:
        case Standing.TRIAL | Standing.PAID:
            return [by_card(voice, membership, card_page(voice, membership), "button.change_card"), cancel]
        case Standing.GRACE | Standing.LAPSED:
            return [*_ways_to_pay(voice, membership), cancel]
        case Standing.PENDING | Standing.CLEARING | Standing.ENDED:
            return subscribe
        case _:
            assert_never(state.standing)


def ways_in(voice: Voice, membership: MembershipView) -> list[Row]:
    return [[voice.link(s.invite_link, "button.join", chat=s.chat)] for s in membership.seats if s.invite_link]


def card_page(voice: Voice, membership: MembershipView) -> str:
    return voice.links.page(Purpose.CARD, membership.offer_code)


def can_cancel(state: State) -> bool:
    awaits_first_debit = state.debit_pending and (state.end_reason is None or state.standing is Standing.ENDED)
    return (
        state.wish is not Wish.CANCEL
        and not state.followed
        and (state.renews or state.renewal_held or awaits_first_debit)
    )


def can_buy_more(membership: MembershipView) -> bool:
    """Their time is running out, and only a new purchase can follow it."""
    state = membership.state
    is_free = not (state.resumable or state.debit_pending or any(seat.barred for seat in membership.seats))
    return state.end_reason is not None and is_free and _can_buy(membership)


def _ways_to_pay(voice: Voice, membership: MembershipView) -> list[Row]:
    page, recovery = card_page(voice, membership), membership.state.recovery
    decline = recovery.decline if recovery else DeclineClass.NO_NEWS
    pay = "button.confirm_payment" if decline is DeclineClass.AUTHENTICATION else "button.pay_now"
    return [
        [] if decline.needs_another_card else by_card(voice, membership, page, pay),
        by_card(voice, membership, f"{page}?card=new", "button.another_card"),
        _in_stars(voice, membership),
        _more_time(voice, membership),
    ]


def by_card(voice: Voice, membership: MembershipView, page: str, key: str, **values: object) -> Row:
    return [voice.page(page, key, **values)] if membership.ways.takes_cards else []


def _in_stars(voice: Voice, membership: MembershipView) -> Row:
    return (
        [voice.press(PayInStars(code=membership.offer_code), "button.pay_in_stars")]
        if membership.ways.takes_stars
        else []
    )


def _more_time(voice: Voice, membership: MembershipView) -> Row:
    recovery = membership.state.recovery
    return ask(voice, membership, Ask.MORE_TIME, "button.more_time") if recovery and not recovery.time_asked_at else []


def _can_buy(membership: MembershipView) -> bool:
    state = membership.state
    if state.endless or (state.basis is Basis.OUTSIDE and not state.imported) or is_disputed(state):
        return False
    if state.end_reason is Ending.BY_CREATOR and state.standing.entitles:
        return False
    holds_a_price = state.basis is Basis.SUBSCRIPTION and (
        state.standing.entitles or state.end_reason in (None, Ending.UNPAID)
    )
    return membership.offer_is_open or holds_a_price


def is_disputed(state: State) -> bool:
    return state.dispute is not None and state.dispute.state is DisputeState.OPEN


def ask(voice: Voice, membership: MembershipView, what: Ask, key: str) -> Row:
    return [voice.press(AboutMembership(ask=what, code=membership.offer_code), key)]
