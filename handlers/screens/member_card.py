"""A member as their creator sees them: their money, their access and their place in the chats, kept apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from aiogram.types import InlineKeyboardButton

from billing.ports import Reason
from billing.roster.directory import Event, MemberCard, SeatFacts
from billing.rules.ledger import OUR_OWN, Basis
from billing.rules.seats import Presence
from billing.rules.state import Ending, Standing, State, Wish
from billing.views import MembershipView, PaymentView
from handlers.buttons.members import AboutMember, Deed, Do, ListMembers, ShowTimeline, Topic, new_key
from handlers.screens import timeline
from handlers.screens.listing import in_pairs, short
from handlers.screens.screen import Screen, Voice
from locales import Words


def card(
    voice: Voice, member: MemberCard, events: Sequence[Event], now: datetime, *, is_owner: bool, lead: str = ""
) -> Screen:
    """Takes one event more than it shows, if there is one."""
    words, membership = voice.words, member.membership
    latest = timeline.lines(words, membership, events[: timeline.LATEST])
    earlier = voice.press(ShowTimeline(id=membership.id, skip=timeline.LATEST), "button.earlier")
    refresh = voice.press(AboutMember(topic=Topic.CARD, id=membership.id), "button.refresh")
    on_telegram = membership.member.on_telegram
    title = "member.title" if on_telegram else "member.title.web"
    return Screen(
        lead,
        words(title, person=membership.member, offer=membership.offer_name, id=membership.member.telegram_id),
        _section(words("member.money"), *_money(words, member)),
        _section(words("member.access"), *_access(words, member)),
        _section(words("member.seat"), *(_seats(words, member) if on_telegram else [_no_seat(words, member)])),
        _unreachable(voice, member.unreachable) if on_telegram else "",
        _section(words("member.latest"), latest) if latest else "",
        rows=[
            *in_pairs(_actions(voice, member, now, is_owner=is_owner)),
            ([earlier] if events[timeline.LATEST :] else []) + [refresh],
            [voice.press(ListMembers(), "button.all_members")],
        ],
    )


def topics(member: MemberCard, now: datetime, *, is_owner: bool) -> list[Topic]:
    """What can be done to them now."""
    state, seats = member.membership.state, member.seats.values()
    barred = any(seat.barred for seat in seats)
    on_telegram = member.membership.member.on_telegram
    can_gain = on_telegram and not (barred or state.endless)
    is_running = state.standing.entitles or state.standing is Standing.LAPSED or state.debit_pending
    applies = {
        Topic.TIME: can_gain or (state.unclaimed and state.paid_through is not None and not state.endless),
        Topic.OUTSIDE: can_gain and not state.followed,
        Topic.REFUND: is_owner and reversible(member, Topic.REFUND, now),
        Topic.UNDO: reversible(member, Topic.UNDO, now),
        Topic.CANCEL: is_running and not state.followed,
        Topic.BAR: on_telegram and not all(seat.expelled for seat in seats),
        Topic.LIFT: barred,
    }
    return [topic for topic, applicable in applies.items() if applicable]


def reversible(member: MemberCard, topic: Topic, now: datetime) -> list[PaymentView]:
    """Stripe's payments are refunded, and our own records are undone. A gift that is over has nothing to undo."""
    return [
        payment
        for payment in member.payments
        if payment.can_be_taken_back
        and was_collected(payment) is (topic is Topic.REFUND)
        and (payment.basis is not Basis.GIFT or payment.period_end > now)
    ]


def last_payment(member: MemberCard) -> PaymentView | None:
    return next((payment for payment in member.payments if payment.basis is not Basis.GIFT), None)


def was_collected(payment: PaymentView) -> bool:
    return payment.basis not in OUR_OWN


def is_charged(state: State) -> bool:
    """Stripe will go on collecting from them."""
    return state.renews and state.basis is not Basis.OUTSIDE


def is_owing(state: State) -> bool:
    return state.recovery is not None and state.recovery.ending is None


def billing_caveat(words: Words, held: MembershipView | None) -> str:
    if held and held.state.followed:
        return words("manage.followed")
    return words("manage.bills_on") if held and held.state.bills_on and not held.watching else ""


def watched_caveat(words: Words, held: MembershipView | None) -> str:
    return words("member.watched") if held and held.watching else ""


def start_link(voice: Voice) -> str:
    return voice.links.bot(start="status")


def _actions(voice: Voice, member: MemberCard, now: datetime, *, is_owner: bool) -> list[InlineKeyboardButton]:
    membership = member.membership
    buttons = [
        voice.press(AboutMember(topic=topic, id=membership.id), f"button.manage.{topic}")
        for topic in topics(member, now, is_owner=is_owner)
    ]
    outside = any(seat.presence is not Presence.INSIDE and not seat.barred for seat in member.seats.values())
    label = "button.manage.claim_link" if membership.state.unclaimed else "button.manage.link"
    link = voice.press(Do(deed=Deed.LINK, id=membership.id, key=new_key()), label)
    return [link, *buttons] if outside and membership.state.standing.entitles else buttons


def _money(words: Words, member: MemberCard) -> Iterator[str]:
    membership, state = member.membership, member.membership.state
    yield _way_of_paying(words, membership)
    if state.card and is_charged(state):
        yield words("member.card", card=state.card)
    yield _paid(words, last_payment(member))
    yield from _debt(words, member)
    if state.debit_pending:
        yield words("member.debit_pending")
    if dispute := state.dispute:
        yield words(f"member.dispute.{dispute.state}", amount=dispute.amount)
        yield words("member.dispute.deadline", at=dispute.answer_by) if dispute.answer_by else ""
    is_told_how = state.followed or state.imported or membership.presentation.instructions
    if state.basis is Basis.OUTSIDE and state.renews and not is_told_how:
        yield words("outside.no_instructions")


def _way_of_paying(words: Words, membership: MembershipView) -> str:
    state = membership.state
    if state.standing is Standing.PENDING:
        return ""
    if state.bills_on or state.followed:
        return words("member.pays.bills_on" if state.bills_on else "member.pays.followed")
    stopped = state.basis is Basis.SUBSCRIPTION and not (state.renews or (state.unclaimed and state.renewal_held))
    return words("member.pays.stopped" if stopped else f"member.pays.{state.basis}", plan=membership.plan)


def _paid(words: Words, payment: PaymentView | None) -> str:
    if payment is None:
        return words("member.paid.never")
    if payment.basis is Basis.OUTSIDE and not payment.can_be_taken_back:
        key = "member.paid.undone"
    elif payment.basis is Basis.OUTSIDE and not payment.amount.amount_minor:
        key = "member.paid.unknown"
    else:
        key = "member.paid.returned" if payment.returned.amount_minor else "member.paid"
    return words(key, amount=payment.amount, returned=payment.returned, day=payment.paid_at.date())


def _debt(words: Words, member: MemberCard) -> Iterator[str]:
    membership, recovery = member.membership, member.membership.state.recovery
    if recovery is None or recovery.ending is Ending.RECOVERED:
        yield words("member.owes.nothing")
        return
    key = "member.owes.written_off" if recovery.ending else "member.owes"
    key = "member.owes.outside" if membership.state.basis is Basis.OUTSIDE else key
    yield words(key, owed=recovery.owed or membership.plan.price, day=recovery.unpaid_since.date())
    yield words.sentence(recovery.decline)
    tries = [recovery.collector_retry_at, recovery.retry.at if recovery.retry and not membership.watching else None]
    if recovery.ending is None and (next_try := min(filter(None, tries), default=None)):
        yield words("member.next_try", at=next_try)


def _access(words: Words, member: MemberCard) -> Iterator[str]:
    state = member.membership.state
    yield words(_standing(state), until=state.access_until, paid_through=state.paid_through)
    yield watched_caveat(words, member.membership)
    if state.renewal_held:
        yield words("member.renewal_held.unclaimed" if state.unclaimed else "member.renewal_held")
    elif state.end_reason:
        yield words("member.will_end") if state.standing.entitles else ""
        if not (state.standing.entitles and state.end_reason is Ending.EXPIRED):
            yield words.sentence(state.end_reason)
    if state.end_reason is Ending.CANCELLED and member.leave_reason:
        yield words("member.leave_reason", reason=member.leave_reason)
    if state.wish is Wish.CANCEL and state.renews:
        yield words("member.cancelling")


def _standing(state: State) -> str:
    if not state.standing.owes_nothing:
        return f"member.standing.{state.standing}"
    if state.endless:
        return "member.standing.endless"
    return "member.standing.gift" if state.basis is Basis.GIFT else f"member.standing.{state.standing}"


def _seats(words: Words, member: MemberCard) -> Iterator[str]:
    """Chats in which all is the same share a line."""
    titles: dict[tuple[str, str, Reason | None], list[str]] = defaultdict(list)
    for chat, seat in member.seats.items():
        wanted: str = words("member.wanted.barred" if seat.expelled else f"member.wanted.{seat.wanted}")
        titles[wanted, _presence(words, seat), seat.problem].append(short(chat.title))
    for (wanted, presence, problem), chats in titles.items():
        yield words("member.chats", chats=chats, wanted=wanted, presence=presence)
        yield words("member.problem", reason=problem) if problem else ""


def _no_seat(words: Words, member: MemberCard) -> str:
    if not member.membership.state.unclaimed:
        return words("member.turned_away")
    return words("member.unclaimed.bounced" if member.unreachable else "member.unclaimed")


def _presence(words: Words, seat: SeatFacts) -> str:
    if seat.barred and not seat.expelled:
        return words("member.presence.moderator")
    if seat.presence is Presence.BANNED and seat.removed_at:
        return words("member.presence.removed", day=seat.removed_at.date())
    return words(f"member.presence.{seat.presence}")


def _unreachable(voice: Voice, reason: Reason | None) -> str:
    if reason is None:
        return ""
    key = "member.unreachable.gone" if reason is Reason.ACCOUNT_DELETED else "member.unreachable"
    return voice.words(key, reason=reason, link=start_link(voice))


def _section(*lines: str) -> str:
    return "\n".join(filter(None, lines))
