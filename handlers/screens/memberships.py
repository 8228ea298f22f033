"""A membership as its member sees it, and the buttons that act on one."""

from collections.abc import Sequence
from typing import assert_never

from billing.links import Purpose
from billing.rules.declines import DeclineClass
from billing.rules.ledger import Basis, DisputeState
from billing.rules.state import Ending, Standing, State, Wish
from billing.views import LeaveReason, MembershipView, PlanView
from handlers.buttons.account import ShowReceipts
from handlers.buttons.memberships import AboutMembership, Ask, ChoosePlan, GiveReason
from handlers.buttons.stars import PayInStars
from handlers.screens.screen import Row, Screen, Voice
from handlers.screens.wording import about, how_to_pay, still_billed


def status(voice: Voice, membership: MembershipView, *, lead: str = "") -> Screen:
    words, state = voice.words, membership.state
    backup = state.backup if state.backup and state.renews and not state.backup.is_same_as(state.card) else None
    barred = [seat.chat for seat in membership.seats if seat.barred]
    outside = [seat.chat for seat in membership.seats if seat.invite_link]
    stranded = "status.cancellation_stranded" if membership.cancellation_is_stranded else None
    lines = [
        about(words, _headline(state), membership),
        words("status.card", card=state.card) if state.card and state.renews else "",
        words("status.backup", card=backup) if backup else "",
    ]
    return Screen(
        lead,
        "\n".join(filter(None, lines)),
        words(stranded or state.wish) if state.wish and not _shows(state.wish, state) else "",
        words("status.changing_plan") if state.wanted_price_id else "",
        how_to_pay(words, membership) if state.renews and not barred else "",
        words("stars.resume")
        if state.from_balance and state.standing.owes_nothing and state.end_reason is Ending.CANCELLED and not barred
        else "",
        words("status.disputed") if _is_disputed(state) and not state.bills_on else "",
        about(words, "status.barred", membership, chats=barred) if barred else "",
        still_billed(words, membership),
        words("status.outside", chats=outside) if outside else "",
        rows=[
            *next_steps(voice, membership),
            _ask(voice, membership, Ask.OTHER_PLANS, "button.change_plan") if membership.can_change_plan else [],
            _ask(voice, membership, Ask.DROP_BACKUP, "button.drop_backup") if backup else [],
            _ask(voice, membership, Ask.INVITE, "button.fresh_link") if state.standing.entitles else [],
            [voice.press(ShowReceipts(code=membership.offer_code), "button.receipts")] if state.paid_through else [],
        ],
    )


def confirm_cancel(voice: Voice, membership: MembershipView) -> Screen:
    state = membership.state
    key = "status.confirm_cancel" if state.standing.entitles else "status.confirm_give_up"
    key = "status.confirm_cancel.pending" if state.pending else key
    yes = _ask(voice, membership, Ask.REALLY_CANCEL, "button.confirm_cancel")
    return Screen(about(voice.words, key, membership), rows=[yes + _ask(voice, membership, Ask.SHOW, "button.back")])


def just_cancelled(voice: Voice, membership: MembershipView) -> Screen:
    """The reason is asked for afterwards, so that it stands in nobody's way."""
    reasons = [[voice.press(GiveReason(reason=reason, code=membership.offer_code), reason)] for reason in LeaveReason]
    shown = status(voice, membership)
    return Screen(shown.text, voice.words("status.why_leaving"), rows=[*reasons, *next_steps(voice, membership)])


def other_plans(voice: Voice, membership: MembershipView, plans: Sequence[PlanView]) -> Screen:
    code = membership.offer_code
    checkout = voice.links.page(Purpose.CHECKOUT, code)
    rows = [
        [voice.option(ChoosePlan(code=code, plan_id=plan.id), plan)]
        if plan.interval
        else _by_card(voice, membership, f"{checkout}?plan={plan.id}", "button.option", label=plan)
        for plan in plans
    ]
    text = about(voice.words, "status.other_plans" if plans else "status.no_other_plans", membership)
    return Screen(text, rows=[*rows, _ask(voice, membership, Ask.SHOW, "button.back")])


def confirm_plan(voice: Voice, membership: MembershipView, plan: PlanView) -> Screen:
    yes = voice.press(ChoosePlan(code=membership.offer_code, plan_id=plan.id, sure=True), "button.confirm_plan")
    return Screen(
        about(voice.words, "status.confirm_plan", membership, new=plan),
        rows=[[yes, *_ask(voice, membership, Ask.OTHER_PLANS, "button.back")]],
    )


def next_steps(voice: Voice, membership: MembershipView) -> list[Row]:
    """What the member can do about their money now."""
    state = membership.state
    is_being_tried = state.standing is Standing.LAPSED and state.basis is not Basis.OUTSIDE and not state.from_balance
    stop = "button.stop" if is_being_tried else "button.cancel"
    cancel = _ask(voice, membership, Ask.CANCEL, stop) if can_cancel(state) else []
    again = (
        "button.stay" if state.end_reason is Ending.EXPIRED and state.standing.entitles else "button.subscribe_again"
    )
    is_new_to_cards = state.from_balance or (state.imported and state.basis is Basis.OUTSIDE)
    again = "button.subscribe_by_card" if is_new_to_cards else again
    checkout = _by_card(voice, membership, voice.links.page(Purpose.CHECKOUT, membership.offer_code), again)
    in_stars = _in_stars(voice, membership)
    theirs_first = [in_stars, checkout] if state.from_balance else [checkout, in_stars]
    subscribe = theirs_first if _can_buy(membership) else []
    if any(seat.barred for seat in membership.seats) or (state.pending and not state.resumable):
        return [cancel]
    if state.end_reason or state.endless:
        return [_ask(voice, membership, Ask.KEEP, "button.keep")] if state.resumable else subscribe
    if state.from_balance and state.balance_due_at and not state.recovery:
        return [cancel]
    if state.basis is Basis.OUTSIDE or state.from_balance:
        return [*subscribe, _more_time(voice, membership), cancel]
    match state.standing:
        case Standing.TRIAL | Standing.PAID:
            return [_by_card(voice, membership, card_page(voice, membership), "button.change_card"), cancel]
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
    awaits_first_debit = state.pending and (state.end_reason is None or state.standing is Standing.ENDED)
    return (
        state.wish is not Wish.CANCEL
        and not state.followed
        and (state.renews or state.renewal_held or awaits_first_debit)
    )


def can_buy_more(membership: MembershipView) -> bool:
    """Their time is running out, and only a new purchase can follow it."""
    state = membership.state
    is_free = not (state.resumable or state.pending or any(seat.barred for seat in membership.seats))
    return state.end_reason is not None and is_free and _can_buy(membership)


def _headline(state: State) -> str:
    if state.renewal_held:
        return "status.paused"
    if state.pending and not can_cancel(state):
        return "status.cancelled.pending"
    if state.standing.entitles and state.end_reason:
        return "status.cancelled"
    if state.pending:
        return "status.pending.inside" if state.standing.entitles else "status.pending.outside"
    if state.from_balance and state.standing.owes_nothing and state.balance_due_at is None:
        return "status.not_renewed"
    return "status.paid" if state.standing.owes_nothing else f"status.{state.standing}"


def _ways_to_pay(voice: Voice, membership: MembershipView) -> list[Row]:
    page, recovery = card_page(voice, membership), membership.state.recovery
    decline = recovery.decline if recovery else DeclineClass.NO_NEWS
    pay = "button.confirm_payment" if decline is DeclineClass.AUTHENTICATION else "button.pay_now"
    return [
        [] if decline.needs_another_card else _by_card(voice, membership, page, pay),
        _by_card(voice, membership, f"{page}?card=new", "button.another_card"),
        _in_stars(voice, membership),
        _more_time(voice, membership),
    ]


def _by_card(voice: Voice, membership: MembershipView, page: str, key: str, **values: object) -> Row:
    return [voice.page(page, key, **values)] if membership.ways.takes_cards else []


def _in_stars(voice: Voice, membership: MembershipView) -> Row:
    return (
        [voice.press(PayInStars(code=membership.offer_code), "button.pay_in_stars")]
        if membership.ways.takes_stars
        else []
    )


def _more_time(voice: Voice, membership: MembershipView) -> Row:
    recovery = membership.state.recovery
    return _ask(voice, membership, Ask.MORE_TIME, "button.more_time") if recovery and not recovery.time_asked_at else []


def _can_buy(membership: MembershipView) -> bool:
    state = membership.state
    if state.endless or (state.basis is Basis.OUTSIDE and not state.imported) or _is_disputed(state):
        return False
    if state.end_reason is Ending.BY_CREATOR and state.standing.entitles:
        return False
    holds_a_price = state.basis is Basis.SUBSCRIPTION and (
        state.standing.entitles or state.end_reason in (None, Ending.UNPAID)
    )
    return membership.offer_is_open or holds_a_price


def _is_disputed(state: State) -> bool:
    return state.dispute is not None and state.dispute.state is DisputeState.OPEN


def _ask(voice: Voice, membership: MembershipView, ask: Ask, key: str) -> Row:
    return [voice.press(AboutMembership(ask=ask, code=membership.offer_code), key)]


def _shows(wish: Wish, state: State) -> bool:
    return state.renews is (wish is Wish.KEEP)
