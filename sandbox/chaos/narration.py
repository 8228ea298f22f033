"""Putting what the stand-ins see into the timeline."""

import re
from functools import partial

from sandbox.chaos.scene import Backdrop
from sandbox.stripe import RequestRecord
from sandbox.stripe.model.resources import Event
from sandbox.telegram import Message, Move
from sandbox.telegram.stars.till import Transaction
from sandbox.world.mail import Email

_WORTH_TELLING = {
    "charge.refunded",
    "customer.subscription.created",
    "customer.subscription.deleted",
    "customer.subscription.paused",
    "invoice.finalization_failed",
    "invoice.marked_uncollectible",
    "invoice.paid",
    "invoice.payment_failed",
    "invoice.voided",
    "payment_intent.processing",
}


def narrate(backdrop: Backdrop) -> None:
    backdrop.world.stripe.on_event(partial(_event, backdrop))
    backdrop.world.stripe.on_request(partial(_request, backdrop))
    backdrop.world.telegram.on_move(partial(_move, backdrop))
    backdrop.world.telegram.on_message(partial(_message, backdrop))
    backdrop.world.mail.listeners.append(partial(_email, backdrop))
    for bot in backdrop.world.telegram.bots:
        bot.till.listeners.append(partial(_transaction, backdrop))


def _event(backdrop: Backdrop, event: Event) -> None:
    subject = event["data"]["object"]
    if event["type"] in _WORTH_TELLING and (whose := _whose(backdrop, subject.get("customer"))):
        backdrop.timeline.note("Stripe", f"{event['type']} {subject['id'][:10]}: {whose}")


def _request(backdrop: Backdrop, request: RequestRecord) -> None:
    if request.method != "GET":
        holdings = [holding for scene in backdrop.scenes for holding in scene.books.holdings.values()]
        subjects = (each for holding in holdings for each in (*holding.subscriptions, *holding.invoices))
        customer = next((each["customer"] for each in subjects if each.id in request.path), None)
        whose = _whose(backdrop, customer or request.params.get("customer"))
        details = {name: value for name, value in request.params.items() if isinstance(value, int)}
        backdrop.timeline.note(
            "Doorkeep", f"{request.method} {request.path} {details or ''} → {request.status} {whose}"
        )


def _move(backdrop: Backdrop, move: Move) -> None:
    change = f"{move.old.status} → {move.new.status}"
    backdrop.timeline.note(
        "Telegram", f"{move.account.first_name} in {move.chat.title}: {change}, by {move.by.first_name}"
    )


def _message(backdrop: Backdrop, message: Message) -> None:
    verb = "rewrites for" if message.edited_at else "tells"
    text = _gist(message.text).replace(backdrop.world.url, "")  # No seed decides the port.
    backdrop.timeline.note("Doorkeep", f"{verb} {message.chat['first_name']}: {text}")


def _email(backdrop: Backdrop, email: Email) -> None:
    backdrop.timeline.note("Doorkeep", f"emails {email.to}: {re.sub(r'http[^ ]+', '…', ' '.join(email.text.split()))}")


def _transaction(backdrop: Backdrop, transaction: Transaction) -> None:
    name, bill = transaction.partner["user"]["first_name"], transaction.partner["invoice_payload"][-6:]
    backdrop.timeline.note("Telegram", f"{transaction.stars:+} Stars from {name}, on bill {bill}")


def _gist(text: str) -> str:
    """Without the history that a member's card and a dispute's alert end with."""
    return re.split("Latest history|Their access history", text)[0]


def _whose(backdrop: Backdrop, customer_id: str | None) -> str:
    owners = (scene.books.owner_of(customer_id) for scene in backdrop.scenes)
    buyer_id, offer = next(filter(None, owners), (None, ""))
    return next((f"{user.first_name} ({offer})" for user in backdrop.world.telegram.users if user.id == buyer_id), "")
