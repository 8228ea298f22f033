"""The endpoints. Importing a module registers its own."""

from sandbox.stripe.api import (
    account,
    catalog,
    clocks,
    connect,
    coupons,
    customers,
    domains,
    events,
    fees,
    invoices,
    one_offs,
    payments,
    subscriptions,
)
from sandbox.stripe.api.routing import Call, Endpoint, find

__all__ = [
    "Call",
    "Endpoint",
    "account",
    "catalog",
    "clocks",
    "connect",
    "coupons",
    "customers",
    "domains",
    "events",
    "fees",
    "find",
    "invoices",
    "one_offs",
    "payments",
    "subscriptions",
]
