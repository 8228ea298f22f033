"""Which of the periods in a ledger still stand, and where, after refunds, lost disputes and gifts."""

from collections.abc import Container
from dataclasses import replace
from datetime import datetime, timedelta

from billing.rules.ledger import FOREVER, Basis, Invoice, Ledger

_TOUCHING = timedelta(hours=1)
"""Periods that overlap by less only meet."""
_CLOCKS_DIFFER = timedelta(minutes=1)


def with_gifts_last(ledger: Ledger, forfeited: Container[str]) -> Ledger:
    """A gift gives way to a renewal that was charged all the same, so that none of it is spent on paid days."""
    held = [each for each in ledger.purchases if each.id not in forfeited]
    charged = [each for each in held if each.subscription_id and each.collected and not each.revoked]
    moved: dict[str, Invoice] = {}
    for gift in filter(_is_timed_gift, held):
        ahead = [each for each in charged if each.settled_at < (gift.taken_back_at or FOREVER)]
        ahead += [each for each in moved.values() if not each.revoked]
        for other in sorted(ahead, key=lambda each: each.period_start):
            if _overlap(gift, other) > _TOUCHING:
                gift = moved[gift.id] = _shifted(gift, other.period_end - gift.period_start)
    return _with(ledger, moved)


def still_standing(ledger: Ledger, forfeited: Container[str], uncounted: Container[str]) -> Ledger:
    """The same ledger, in which a period that was taken away is empty and those queued behind it move up."""
    revoked = [each for each in ledger.purchases if each.revoked and each.id not in uncounted]
    deferrals = {
        each.id: _emptied(each) if each.id in forfeited or _waited_for(each, revoked) else each
        for each in ledger.invoices
        if each.deferral
    }
    left: dict[str, Invoice] = {}
    moved: list[Invoice] = []
    for invoice in (each for each in ledger.purchases if each.id not in uncounted):
        if invoice in revoked or invoice.id in forfeited:
            left[invoice.id] = _emptied(invoice)
        elif _waits_its_turn(invoice):
            ahead = [*left.values(), *(each for each in deferrals.values() if not _came_after(each, invoice))]
            held_until = max([invoice.settled_at, *(each.period_end for each in ahead)])
            left[invoice.id] = _moved_up(invoice, held_until, [each for each in revoked if each.id in left] + moved)
            moved += [invoice] if left[invoice.id] != invoice else []
        else:
            left[invoice.id] = invoice
    return _with(ledger, left | deferrals)


def _waited_for(deferral: Invoice, revoked: list[Invoice]) -> bool:
    """Whatever else it waited for stands by itself. A trial waited for nothing that was bought during it."""
    return any(_overlap(deferral, each) and _came_after(deferral, each) for each in revoked if not each.endless)


def _came_after(deferral: Invoice, purchase: Invoice) -> bool:
    return deferral.settled_at + _CLOCKS_DIFFER >= min(purchase.issued_at or FOREVER, purchase.settled_at)


def _emptied(invoice: Invoice) -> Invoice:
    """Nobody owes for the days of a gift that they have already had."""
    start = min(invoice.period_start, invoice.settled_at)
    used_until = invoice.taken_back_at if invoice.basis is Basis.GIFT else None
    return replace(invoice, period_start=start, period_end=used_until or start)


def _moved_up(invoice: Invoice, held_until: datetime, vacated: list[Invoice]) -> Invoice:
    waiting = replace(invoice, period_start=invoice.settled_at, period_end=invoice.period_start)
    freed = sum((_overlap(waiting, each) for each in vacated), timedelta())
    return _shifted(invoice, -min(freed, max(invoice.period_start - held_until, timedelta())))


def _waits_its_turn(invoice: Invoice) -> bool:
    return not invoice.endless and (invoice.from_balance or invoice.basis in (Basis.PASS, Basis.GIFT))


def _is_timed_gift(invoice: Invoice) -> bool:
    return invoice.basis is Basis.GIFT and not invoice.endless


def _overlap(one: Invoice, other: Invoice) -> timedelta:
    return max(min(one.period_end, other.period_end) - max(one.period_start, other.period_start), timedelta())


def _shifted(invoice: Invoice, by: timedelta) -> Invoice:
    return replace(invoice, period_start=invoice.period_start + by, period_end=invoice.period_end + by)


def _with(ledger: Ledger, changed: dict[str, Invoice]) -> Ledger:
    return Ledger(ledger.subscriptions, tuple(changed.get(each.id, each) for each in ledger.invoices))
