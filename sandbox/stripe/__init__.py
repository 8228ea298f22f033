"""A stateful stand-in for Stripe, spoken to by the real client.

`wire` is the protocol, `api` the endpoints, and `model` what Stripe does with subscriptions, invoices and cards.
"""

from sandbox.stripe.browser import Confirmation
from sandbox.stripe.errors import Refusal
from sandbox.stripe.server import RequestRecord
from sandbox.stripe.standin import StripeStandIn
from sandbox.stripe.switches import Switches
from sandbox.stripe.views import ConnectedAccount

__all__ = ["Confirmation", "ConnectedAccount", "Refusal", "RequestRecord", "StripeStandIn", "Switches"]
