"""Whether a step has passed, judged by what the product has recorded. No I/O."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from billing.ports import Reason
from billing.rehearsal.values import Problem, RehearsalStep, Snag
from billing.rules.ledger import Basis
from billing.rules.notices import IN_GRACE, NoticeKind
from billing.rules.seats import Presence
from billing.rules.state import Ending, Standing, State
from billing.views import SeatView

CHARGED_WITHIN = timedelta(hours=2)
"""Stripe charges a renewal about an hour after it falls due."""
_WEBHOOKS = {
    RehearsalStep.PURCHASE: "invoice.paid",
    RehearsalStep.FAILURE: "invoice.payment_failed",
    RehearsalStep.PAYMENT: "invoice.paid",
}
_WHILE_UNPAID = RehearsalStep.FAILURE, RehearsalStep.WARNING, RehearsalStep.REMOVAL


@dataclass(frozen=True)
class Sight:
    """The guest's lane, with nothing left due in it."""

    now: datetime
    state: State
    seats: tuple[SeatView, ...]
    refusal: Problem | None
    """What Telegram would not do with a seat."""
    shut: Problem | None
    """Why the guest could not be let in, and so cannot pay."""
    delivered: frozenset[NoticeKind]
    unreachable: Reason | None
    heard: frozenset[str]
    on_hold: bool
    has_other_offer: bool
    has_leapt: bool


@dataclass(frozen=True)
class Advance:
    to: datetime
    spoil_card: bool = False


Verdict = Problem | Advance | None
"""None is a pass."""


def judge(step: RehearsalStep, sight: Sight) -> Verdict:
    return _derailed(step, sight) or _awaited(step, sight) or _missing_webhook(step, sight)


def _derailed(step: RehearsalStep, sight: Sight) -> Problem | None:
    state = sight.state
    if barred := [seat.chat for seat in sight.seats if seat.barred]:
        return Problem(Snag.BARRED, chat=barred[0])
    if sight.has_other_offer:
        return Problem(Snag.OTHER_OFFER)
    by_debit = state.debit_pending or (state.card is not None and state.card.debit)
    if by_debit or state.basis is not Basis.SUBSCRIPTION or state.end_reason not in (None, Ending.UNPAID):
        return Problem(Snag.NOT_RENEWING)
    if step in _WHILE_UNPAID and sight.has_leapt and state.paid_through and state.paid_through > sight.now:
        return Problem(Snag.PAID_EARLY)
    return None


def _awaited(step: RehearsalStep, sight: Sight) -> Verdict:
    match step:
        case RehearsalStep.LINK:
            return None
        case RehearsalStep.PURCHASE | RehearsalStep.PAYMENT:
            return None if sight.state.standing.owes_nothing else sight.shut or Problem(Snag.NOT_PAID)
        case RehearsalStep.ENTRY | RehearsalStep.RETURN:
            outside = [seat.chat for seat in sight.seats if seat.presence is not Presence.INSIDE]
            return (sight.refusal or sight.shut or Problem(Snag.NOT_JOINED, chat=outside[0])) if outside else None
        case RehearsalStep.FAILURE:
            return _failure(sight)
        case RehearsalStep.WARNING:
            return _warning(sight)
        case RehearsalStep.REMOVAL:
            return _removal(sight)


def _failure(sight: Sight) -> Verdict:
    if not sight.has_leapt and sight.state.paid_through:
        return Advance(sight.state.paid_through + CHARGED_WITHIN, spoil_card=True)
    if sight.state.recovery is None:
        return Problem(Snag.NO_FAILURE)
    return None if sight.delivered & IN_GRACE else _untold(sight)


def _warning(sight: Sight) -> Verdict:
    """Each of Stripe's retries can put the warning off, so this may take several advances."""
    if NoticeKind.LAST_WARNING in sight.delivered:
        return None
    recovery, until = sight.state.recovery, sight.state.access_until
    if recovery and until and until - recovery.policy.warning > sight.now:
        return Advance(until - recovery.policy.warning)
    return _untold(sight)


def _removal(sight: Sight) -> Verdict:
    until = sight.state.access_until
    if sight.state.standing is Standing.GRACE and until and until > sight.now:
        return Advance(until)
    if all(seat.presence is Presence.BANNED for seat in sight.seats):
        return None
    return sight.refusal or Problem(Snag.ON_HOLD if sight.on_hold else Snag.STALLED)


def _untold(sight: Sight) -> Problem:
    return Problem(Snag.UNREACHABLE, reason=sight.unreachable) if sight.unreachable else Problem(Snag.STALLED)


def _missing_webhook(step: RehearsalStep, sight: Sight) -> Problem | None:
    event_type = _WEBHOOKS.get(step)
    return Problem(Snag.NO_WEBHOOK, event_type) if event_type and event_type not in sight.heard else None
