"""Finding the invoice that a person means to pay."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from sandbox.telegram.errors import NotPossible
from sandbox.telegram.messages import Message
from sandbox.telegram.stars.invoices import INVOICE_PREFIX, Invoice

if TYPE_CHECKING:
    from sandbox.telegram.conversations import Conversation
    from sandbox.telegram.network import Network

INVOICE_LINK = re.compile(re.escape(INVOICE_PREFIX) + r"[\w-]+")


def find_invoice(network: Network, conversation: Conversation, source: Message | str | None) -> Invoice:
    match source:
        case str():
            invoice = network.invoice_links.get(source)
        case Message():
            conversation.require_sight_of(source)
            invoice = _offered_by(network, source)
        case None:
            offered = (_offered_by(network, message) for message in reversed(conversation.received))
            invoice = next(filter(None, offered), None)
    if invoice is None:
        raise NotPossible(f"{conversation.user.first_name} finds nothing to pay in {source or conversation.received}")
    invoice.bot.require_existence()
    return invoice


def _offered_by(network: Network, message: Message) -> Invoice | None:
    buttons = [button for row in message.buttons for button in row]
    links = [button.get("url", "") for button in buttons] + INVOICE_LINK.findall(message.html)
    return next(filter(None, map(network.invoice_links.get, links)), None)
