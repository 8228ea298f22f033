"""What became of a call that got no answer."""

from datetime import datetime, timedelta

from billing.rules.actions import Attempt, Charge, Outcome
from billing.rules.ledger import InvoiceState, Ledger

SETTLING = timedelta(minutes=15)
"""A call that has left no trace after this long was not made. Until then its key is replayed, and never after."""


def settle(attempt: Attempt, ledger: Ledger, now: datetime) -> Outcome:
    invoice = ledger.invoice(attempt.action.invoice_id) if isinstance(attempt.action, Charge) else None
    if invoice and invoice.state in (InvoiceState.PAID, InvoiceState.PROCESSING):
        return Outcome.DONE
    if now < attempt.at + SETTLING:
        return Outcome.UNKNOWN
    # The collector's times are whole seconds.
    if invoice and invoice.decline and invoice.decline.at >= attempt.at.replace(microsecond=0):
        return Outcome.DECLINED
    return Outcome.NOT_MADE
