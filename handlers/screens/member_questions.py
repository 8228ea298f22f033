"""What a creator is asked before acting on a member. Each question says what will follow."""

from datetime import datetime, timedelta

from billing.roster.directory import MemberCard
from billing.rules.ledger import FOREVER, Basis
from billing.rules.money import Money
from billing.rules.state import State
from billing.views import MembershipView, PaymentView
from handlers.buttons.members import AboutMember, AboutPayment, Deed, Do, Extend, TakeBack, Topic, new_key
from handlers.screens.confirmation import Confirmation, mark_of
from handlers.screens.listing import in_pairs
from handlers.screens.member_card import (
    billing_caveat,
    is_charged,
    is_owing,
    last_payment,
    reversible,
    was_collected,
    watched_caveat,
)
from handlers.screens.next_steps import can_cancel
from handlers.screens.screen import Row, Screen, Voice

USUAL_TIMES = [timedelta(days) for days in (3, 7, 14, 30)]
MOST_PAYMENTS = 60
HOUR = timedelta(hours=1)


def about(voice: Voice, topic: Topic, member: MemberCard, now: datetime) -> Screen:
    membership = member.membership
    match topic:
        case Topic.TIME:
            return time(voice, membership)
        case Topic.CANCEL | Topic.BAR | Topic.LIFT:
            return about_deed(voice, topic, membership)
        case _:
            return _which_payment(voice, member, topic, now)


def about_deed(voice: Voice, topic: Topic, membership: MembershipView) -> Confirmation:
    if topic is Topic.CANCEL:
        return _cancel(voice, membership)
    if topic is Topic.BAR:
        return _sure(voice, membership, Deed.BAR, "manage.bar")
    key = "manage.lift.entitled" if membership.state.standing.entitles else "manage.lift"
    return _sure(voice, membership, Deed.LIFT, key)


def time(voice: Voice, membership: MembershipView, *, typed: timedelta | None = None) -> Confirmation:
    words, state, key = voice.words, membership.state, new_key()
    if is_owing(state):
        effect = "manage.time.owing"
    elif is_charged(state):
        effect = "manage.time.renewing"
    else:
        effect = "manage.time.added" if state.standing.entitles else "manage.time.afresh"
    mark = mark_of(effect)
    buttons = [
        voice.press(Extend(id=membership.id, hours=span // HOUR, key=key, mark=mark), "button.give_time", span=span)
        for span in ([typed] if typed else USUAL_TIMES)
    ]
    return Confirmation(
        words("manage.time.typed" if typed else "manage.time", span=typed, **_facts(membership)),
        words(effect),
        billing_caveat(words, membership),
        watched_caveat(words, membership),
        rows=[*in_pairs(buttons), _back(voice, membership)],
        mark=mark,
    )


def take_back(voice: Voice, member: MemberCard, payment: PaymentView, now: datetime) -> Confirmation:
    membership, kind = member.membership, "refund" if was_collected(payment) else payment.basis
    left = Money(payment.amount.amount_minor - payment.returned.amount_minor, payment.amount.currency)
    effect = _effect_of_losing(payment, member, now)
    mark = mark_of(left, effect)
    yes = TakeBack(id=membership.id, payment_id=payment.id, key=new_key(), mark=mark)
    return Confirmation(
        voice.words(f"manage.take_back.{kind}", amount=left, day=payment.paid_at.date(), **_facts(membership)),
        voice.words(effect),
        voice.words("manage.effect.no_restart") if _took_a_subscriptions_place(payment, member) else "",
        rows=[[voice.press(yes, f"button.confirm.{kind}", amount=left)], _back(voice, membership)],
        mark=mark,
    )


def _took_a_subscriptions_place(payment: PaymentView, member: MemberCard) -> bool:
    replaces = payment.basis is Basis.OUTSIDE or (payment.basis is Basis.GIFT and payment.period_end == FOREVER)
    subscribed = any(each.basis is Basis.SUBSCRIPTION for each in member.payments)
    state = member.membership.state
    return replaces and subscribed and not (is_charged(state) or _is_billed_by_the_creator(state))


def _is_billed_by_the_creator(state: State) -> bool:
    return state.followed or state.bills_on


def _effect_of_losing(payment: PaymentView, member: MemberCard, now: datetime) -> str:
    state = member.membership.state
    if payment.period_end <= now or not state.standing.entitles:
        return "manage.effect.none"
    holds_more = any(each is not payment and each.period_end > now and _stands(each) for each in member.payments)
    if was_collected(payment) and payment is last_payment(member):
        return "manage.effect.stops" if holds_more else "manage.effect.ends"
    if is_charged(state):
        return "manage.effect.renews_sooner"
    if _is_billed_by_the_creator(state):
        return "manage.effect.bills_on"
    return "manage.effect.shorter" if holds_more else "manage.effect.nothing_left"


def _stands(payment: PaymentView) -> bool:
    if was_collected(payment):
        return payment.returned.amount_minor < max(payment.amount.amount_minor, 1)
    return payment.can_be_taken_back


def _which_payment(voice: Voice, member: MemberCard, topic: Topic, now: datetime) -> Screen:
    membership, payments = member.membership, reversible(member, topic, now)
    if len(payments) == 1:
        return take_back(voice, member, payments[0], now)
    rows = [
        [
            voice.press(
                AboutPayment(id=membership.id, payment_id=each.id),
                f"button.payment.{_label(each)}",
                amount=each.amount,
                day=each.paid_at.date(),
                until=each.period_end.date(),
            )
        ]
        for each in payments[:MOST_PAYMENTS]
    ]
    return Screen(voice.words(f"manage.which.{topic}", **_facts(membership)), rows=[*rows, _back(voice, membership)])


def _label(payment: PaymentView) -> str:
    if was_collected(payment):
        return "stripe"
    return "endless" if payment.period_end == FOREVER else payment.basis


def _cancel(voice: Voice, membership: MembershipView) -> Confirmation:
    words, state = voice.words, membership.state
    can_wait = can_cancel(state) and state.standing.entitles and state.access_until is not None
    until = state.access_until if is_owing(state) else state.paid_through or state.access_until
    drops_debt = is_owing(state) and is_charged(state)
    mark = mark_of(can_wait, until, drops_debt)
    return Confirmation(
        words("manage.cancel", **_facts(membership)),
        words("manage.cancel.later", until=until) if can_wait else "",
        words("manage.cancel.now"),
        words("manage.cancel.debt") if drops_debt else "",
        billing_caveat(words, membership),
        rows=[
            _yes(voice, membership, Deed.CANCEL_LATER, mark) if can_wait else [],
            _yes(voice, membership, Deed.CANCEL_NOW, mark),
            _back(voice, membership),
        ],
        mark=mark,
    )


def _sure(voice: Voice, membership: MembershipView, deed: Deed, key: str) -> Confirmation:
    """Time that they have gained since is more than the creator agreed to take away."""
    mark = mark_of(key, membership.state.paid_through if deed is Deed.BAR else None)
    rows = [_yes(voice, membership, deed, mark), _back(voice, membership)]
    caveat = billing_caveat(voice.words, membership) if deed is Deed.BAR else ""
    return Confirmation(voice.words(key, **_facts(membership)), caveat, rows=rows, mark=mark)


def _yes(voice: Voice, membership: MembershipView, deed: Deed, mark: str) -> Row:
    return [voice.press(Do(deed=deed, id=membership.id, key=new_key(), mark=mark), f"button.confirm.{deed}")]


def _back(voice: Voice, membership: MembershipView) -> Row:
    return [voice.press(AboutMember(topic=Topic.CARD, id=membership.id), "button.back")]


def _facts(membership: MembershipView) -> dict[str, object]:
    return {"person": membership.member, "offer": membership.offer_name}
