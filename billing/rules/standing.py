"""The state that the facts put a membership in: its standing, how long its access lasts, and whether it goes on."""

from datetime import datetime

from billing.rules import credit, endings, grace, upkeep
from billing.rules import recovery as recoveries
from billing.rules.actions import Cancel
from billing.rules.ledger import Basis, Ledger
from billing.rules.money import Money
from billing.rules.position import Position
from billing.rules.state import Debits, Ending, Facts, Recovery, Standing, State, Wish


def state_of(facts: Facts, position: Position, recovery: Recovery | None, now: datetime, *, charging: bool) -> State:
    """`charging` says that we are about to try a card, which keeps a member in as a payment in flight does."""
    before, live = facts.state, position.live
    goes_on = bool(live or position.unpaid or position.outside or upkeep.successor(facts, position, now))
    renews = goes_on and not position.cancelled and not position.reversed
    access_until: datetime | None
    if _let_in_on_trust(facts, position):
        standing, access_until, end_reason = Standing.CLEARING, None, None
    elif recovery:
        end_reason = endings.who_cancelled(before, position) if _given_up_by_choice(recovery, position) else None
        access_until = _access_in_grace(recovery, facts, end_reason is not None, now)
        if position.revoked:
            end_reason, access_until = endings.why_it_ends(before, position), recovery.unpaid_since
        held = before.standing.entitles and (position.in_flight or charging)
        standing = Standing.GRACE if now < access_until or held else _once_out(recovery, position, now)
        if standing is Standing.ENDED:
            end_reason = end_reason or Ending.UNPAID
        elif standing is Standing.GRACE:
            recovery = credit.count_lock_out(recovery, facts, now)
    else:
        standing = _standing(facts, position, renews, now)
        access_until = position.paid_through
        end_reason = None if renews or standing is Standing.PENDING else endings.why_it_ends(before, position)
    has_wanted_price = live is not None and live.price_id == before.wanted_price_id
    return State(
        standing=standing,
        end_reason=end_reason,
        paid_through=position.paid_through,
        credited_until=None if position.revoked else before.credited_until,
        access_until=access_until,
        renews=renews and not (recovery and recovery.ending),
        resumable=standing.entitles and recovery is None and _can_be_kept(facts, position, end_reason),
        debit_pending=position.processing is not None and position.processing.by_debit,
        card=position.card,
        backup=before.backup,
        wish=None if _granted(before.wish, facts.ledger, position) else before.wish,
        wished_at=endings.wished_at(before, facts.ledger, position),
        wished_by_creator=before.wished_by_creator,
        wanted_price_id=before.wanted_price_id if renews and not has_wanted_price else None,
        basis=position.basis,
        dispute=position.dispute,
        forfeited=before.forfeited,
        unwanted=before.unwanted,
        renewal_held=_renewal_held(facts, position, recovery),
        unclaimed=before.unclaimed,
        imported=before.imported and position.subscription is None,
        followed=position.followed,
        own_price=_own_price(facts.ledger, position),
        from_balance=position.from_balance,
        balance_due_at=live.renews_at if live and live.from_balance and not live.failed_at else None,
        recovery=recovery,
    )


def _own_price(ledger: Ledger, position: Position) -> Money | None:
    subscription, furthest = position.subscription, position.furthest
    if furthest and position.basis in (Basis.PASS, Basis.LIFETIME):
        return furthest.price if furthest.from_balance else None
    differs_from_plan = position.from_balance or (subscription is not None and subscription.adjusted)
    billed = ledger.invoices_of(subscription) if differs_from_plan else []
    return next((each.price for each in reversed(billed) if not each.deferral), None)


def _standing(facts: Facts, position: Position, renews: bool, now: datetime) -> Standing:
    before = facts.state.standing
    if position.paid_through is None:
        return Standing.PENDING if before is Standing.PENDING else Standing.ENDED
    trusted = before.entitles or (position.adopted_at and facts.state.wish is not Wish.CANCEL)
    awaited = renews or position.in_flight or now < (recoveries.billed_anyway_by(facts, position) or now)
    if now >= position.paid_through and not (trusted and awaited):
        return Standing.ENDED
    only_gifts = all(each.basis is Basis.GIFT for each in facts.ledger.purchases)
    yet_to_pay = position.basis is Basis.SUBSCRIPTION and only_gifts
    return Standing.TRIAL if facts.had_trial and yet_to_pay else Standing.PAID


def _can_be_kept(facts: Facts, position: Position, end_reason: Ending | None) -> bool:
    for_cause = end_reason is Ending.BY_CREATOR or facts.barred or position.disputed or position.revoked
    could_go_on = (position.live is not None or position.outside) and not position.followed
    return position.cancelled and could_go_on and not for_cause


def _let_in_on_trust(facts: Facts, position: Position) -> bool:
    payment, standing = position.processing, facts.state.standing
    if payment is None or payment.renewal or not payment.by_debit:
        return False
    let_us_down = any(isinstance(attempt.action, Cancel) for attempt in facts.attempts)
    return standing is Standing.CLEARING or (facts.debits is Debits.AT_ONCE and not (standing.entitles or let_us_down))


def _once_out(recovery: Recovery, position: Position, now: datetime) -> Standing:
    return Standing.LAPSED if recoveries.collecting(recovery, position, now) else Standing.ENDED


def _given_up_by_choice(recovery: Recovery, position: Position) -> bool:
    return recovery.ending is Ending.CANCELLED if recovery.ending else position.cancelled


def _access_in_grace(recovery: Recovery, facts: Facts, cancelled: bool, now: datetime) -> datetime:
    """Someone who has cancelled, or is out already, keeps the grace that was promised, and is owed no warning."""
    before = facts.state
    if not (cancelled or before.standing.is_lost):
        return grace.access_end(recovery, facts.outages, now)
    promised = grace.promised_until(recovery, facts.outages)
    return max(promised, before.access_until or now) if before.recovery else promised


def _granted(wish: Wish | None, ledger: Ledger, position: Position) -> bool:
    """A cancellation is remembered until no subscription could renew, so that none takes over.

    It stays if time was taken away, or if no live subscription is left to carry it, so that none is started.
    """
    ending = position.live is not None and position.live.ending
    if wish is Wish.CANCEL:
        return ending and not position.undone and not any(each.could_renew for each in ledger.subscriptions)
    return not ending


def _renewal_held(facts: Facts, position: Position, recovery: Recovery | None) -> bool:
    if position.live is None or facts.state.wish is Wish.CANCEL or position.followed or facts.watching:
        return False
    if position.live.ending:
        return facts.state.renewal_held or (facts.state.unclaimed and facts.state.wish is Wish.KEEP)
    return facts.holds_renewal and recovery is None
