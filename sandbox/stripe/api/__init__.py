"""The endpoints. Importing a module registers its own."""

from sandbox.stripe.api import account, catalog, customers, events, invoices, payments, subscriptions
from sandbox.stripe.api.routing import Call, Endpoint, find

__all__ = [
    "Call",
    "Endpoint",
    "account",
    "catalog",
    "customers",
    "events",
    "find",
    "invoices",
    "payments",
    "subscriptions",
]
