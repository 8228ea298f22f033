"""A membership as its member sees it, and the buttons that act on one."""

from typing import assert_never

from billing.links import Purpose
from billing.rules.declines import DeclineClass
from billing.rules.state import Ending, Standing, State, Wish
from billing.views import MembershipView
from handlers.buttons import AboutMembership, Ask
from handlers.screens.screen import Row, Screen, Voice


def status(voice: Voice, membership: MembershipView) -> Screen:
    words, state = voice.words, membership.state
    backup = state.backup if state.backup and state.renews and not state.backup.is_same_as(state.card) else None
    barred = [seat.chat for seat in membership.seats if seat.barred]
    outside = [seat.chat for seat in membership.seats if seat.invite_link]
    lines = [
        words(_headline(state), **facts_of(membership)),
        words("status.card", card=state.card) if state.card and state.renews else "",
        words("status.backup", card=backup) if backup else "",
    ]
    return Screen(
        "\n".join(filter(None, lines)),
        words(state.wish) if state.wish and not _shows(state.wish, state) else "",
        words("status.barred", chats=barred) if barred else "",
        words("status.outside", chats=outside) if outside else "",
        rows=[
            *next_steps(voice, membership),
            _ask(voice, membership, Ask.DROP_BACKUP, "button.drop_backup") if backup else [],
            _ask(voice, membership, Ask.INVITE, "button.fresh_link") if state.standing.entitles else [],
        ],
    )


def confirm_cancel(voice: Voice, membership: MembershipView) -> Screen:
    state = membership.state
    key = "status.confirm_cancel" if state.standing.entitles else "status.confirm_give_up"
    key = "status.confirm_cancel.pending" if state.pending else key
    yes = _ask(voice, membership, Ask.REALLY_CANCEL, "button.confirm_cancel")
    return Screen(
        voice.words(key, **facts_of(membership)), rows=[yes + _ask(voice, membership, Ask.SHOW, "button.back")]
    )


def facts_of(membership: MembershipView) -> dict[str, object]:
    """The blanks that any text about a membership can use."""
    state, recovery = membership.state, membership.state.recovery
    return {
        "offer": membership.offer_name,
        "plan": membership.plan,
        "card": state.card,
        "paid_through": state.paid_through,
        "until": state.access_until,
        "owed": (recovery and recovery.owed) or membership.plan.price,
        "why": recovery and recovery.decline,
    }


def next_steps(voice: Voice, membership: MembershipView) -> list[Row]:
    """What the member can do about their money now."""
    state = membership.state
    stop = "button.stop" if state.standing is Standing.LAPSED else "button.cancel"
    cancel = _ask(voice, membership, Ask.CANCEL, stop) if can_cancel(state) else []
    subscribe = [voice.page(voice.links.page(Purpose.CHECKOUT, membership.offer_code), "button.subscribe_again")]
    if state.end_reason is Ending.CANCELLED and not (membership.offer_is_open or state.standing.entitles):
        subscribe = []
    if any(seat.barred for seat in membership.seats) or (state.pending and not state.resumable):
        return [cancel]
    if state.end_reason:
        return [_ask(voice, membership, Ask.KEEP, "button.keep") if state.resumable else subscribe]
    match state.standing:
        case Standing.PAID:
            return [[voice.page(card_page(voice, membership), "button.change_card")], cancel]
        case Standing.GRACE | Standing.LAPSED:
            return [*_ways_to_pay(voice, membership), cancel]
        case Standing.PENDING | Standing.CLEARING | Standing.ENDED:
            return [subscribe]
        case _:
            assert_never(state.standing)


def ways_in(voice: Voice, membership: MembershipView) -> list[Row]:
    return [[voice.link(s.invite_link, "button.join", chat=s.chat)] for s in membership.seats if s.invite_link]


def card_page(voice: Voice, membership: MembershipView) -> str:
    return voice.links.page(Purpose.CARD, membership.offer_code)


def can_cancel(state: State) -> bool:
    awaits_first_debit = state.pending and (state.end_reason is None or state.standing is Standing.ENDED)
    return state.wish is not Wish.CANCEL and (state.renews or state.renewal_held or awaits_first_debit)


def _headline(state: State) -> str:
    if state.renewal_held:
        return "status.paused"
    if state.pending and not can_cancel(state):
        return "status.cancelled.pending"
    if state.standing.entitles and state.end_reason:
        return "status.cancelled"
    if state.pending:
        return "status.pending.inside" if state.standing.entitles else "status.pending.outside"
    return f"status.{state.standing}"


def _ways_to_pay(voice: Voice, membership: MembershipView) -> list[Row]:
    page, recovery = card_page(voice, membership), membership.state.recovery
    decline = recovery.decline if recovery else DeclineClass.NO_NEWS
    pay = "button.confirm_payment" if decline is DeclineClass.AUTHENTICATION else "button.pay_now"
    return [
        [] if decline.needs_another_card else [voice.page(page, pay)],
        [voice.page(f"{page}?card=new", "button.another_card")],
        [] if recovery and recovery.time_asked_at else _ask(voice, membership, Ask.MORE_TIME, "button.more_time"),
    ]


def _ask(voice: Voice, membership: MembershipView, ask: Ask, key: str) -> Row:
    return [voice.press(AboutMembership(ask=ask, code=membership.offer_code), key)]


def _shows(wish: Wish, state: State) -> bool:
    return state.renews is (wish is Wish.KEEP)
