"""What a restricted key must be allowed to do, and finding out whether it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import stripe
from stripe.v2.core import Account, AccountLink

from billing.stripe.errors import answered, is_disconnection

NO_SUCH_ID = "doorkeep_doctor_probe"


@dataclass(frozen=True)
class Permission:
    name: str
    """As Stripe's Dashboard lists it."""
    resources: tuple[Any, ...]
    write: bool = False
    """Which includes reading."""
    only_for: str = ""
    """What needs it, if selling does not."""
    test_only: bool = False
    probe: str = ""
    """A path to post nothing to, for a resource that has no plain way to change one object."""

    def __str__(self) -> str:
        return f"{self.name}: {'Write' if self.write else 'Read'}" + (f" ({self.only_for})" if self.only_for else "")


NEEDED = (
    Permission("Charges and Refunds", (stripe.Charge, stripe.Refund), write=True),
    Permission("Coupons", (stripe.Coupon,), write=True),
    Permission("Customers", (stripe.Customer,), write=True),
    Permission("Invoices", (stripe.Invoice, stripe.InvoiceItem, stripe.InvoicePayment), write=True),
    Permission("Payment Methods", (stripe.PaymentMethod,), write=True),
    Permission("Prices", (stripe.Price,), write=True),
    Permission("Products", (stripe.Product,), write=True),
    Permission("Setup Intents", (stripe.SetupIntent,), write=True),
    Permission("Subscriptions", (stripe.Subscription,), write=True),
    Permission("Disputes", (stripe.Dispute,)),
    Permission("Events", (stripe.Event,)),
    Permission("Payment Intents", (stripe.PaymentIntent,)),
    Permission("Webhook Endpoints", (stripe.WebhookEndpoint,)),
    Permission("Webhook Endpoints", (stripe.WebhookEndpoint,), write=True, only_for="doorkeep init"),
    Permission("Payment Method Domains", (stripe.PaymentMethodDomain,), write=True, only_for="wallets"),
    Permission("Test Clocks", (stripe.test_helpers.TestClock,), write=True, only_for="/rehearse", test_only=True),
)
FOR_A_PLATFORM = (
    Permission("Accounts v2", (Account, AccountLink), write=True, probe=f"/v2/core/accounts/{NO_SUCH_ID}"),
    Permission(
        "Application Fees", (stripe.ApplicationFee,), write=True, probe=f"/v1/application_fees/{NO_SUCH_ID}/refunds"
    ),
)
ON_CONNECTED_ACCOUNTS = tuple(each for each in NEEDED if stripe.WebhookEndpoint not in each.resources)
"""A restricted key is given these a second time, as its Connect permissions."""


async def lacking(client: stripe.StripeClient, wanted: Iterable[Permission], *, live: bool) -> list[Permission]:
    return [each for each in wanted if not (live and each.test_only) and not await _is_granted(client, each)]


async def _is_granted(client: stripe.StripeClient, permission: Permission) -> bool:
    """Stripe judges the key before it looks for the object, so a call about one that does not exist tells."""
    with answered():
        try:
            await client.raw_request_async(*_probe(permission))
        except stripe.PermissionError as refusal:
            if not is_disconnection(refusal):
                return False
            if Account not in permission.resources:  # For an account, that is how Stripe says that there is none.
                raise
        except stripe.InvalidRequestError:
            pass
    return True


def _probe(permission: Permission) -> tuple[str, str]:
    if permission.probe:
        return "post", permission.probe
    resource = permission.resources[0]
    writing = "post" if hasattr(resource, "modify") else "delete"
    return writing if permission.write else "get", f"{resource.class_url()}/{NO_SUCH_ID}"
