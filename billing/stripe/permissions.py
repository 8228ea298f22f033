"""What a restricted key must be allowed to do, and finding out whether it is."""

from dataclasses import dataclass
from typing import Any

import stripe

from billing.stripe.client import answered

NO_SUCH_ID = "doorkeep_doctor_probe"


@dataclass(frozen=True)
class Permission:
    name: str
    """As Stripe's Dashboard lists it."""
    resources: tuple[Any, ...]
    write: bool = False
    """Which includes reading."""
    only_for: str = ""
    """The command that needs it, if serving does not."""
    test_only: bool = False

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
    Permission("Test Clocks", (stripe.test_helpers.TestClock,), write=True, only_for="/rehearse", test_only=True),
)


async def lacking(client: stripe.StripeClient, *, live: bool) -> list[Permission]:
    return [each for each in NEEDED if not (live and each.test_only) and not await _is_granted(client, each)]


async def _is_granted(client: stripe.StripeClient, permission: Permission) -> bool:
    """Stripe judges the key before it looks for the object, so a call about one that does not exist tells."""
    resource = permission.resources[0]
    writing = "post" if hasattr(resource, "modify") else "delete"
    with answered():
        try:
            await client.raw_request_async(
                writing if permission.write else "get", f"{resource.class_url()}/{NO_SUCH_ID}"
            )
        except stripe.PermissionError:
            return False
        except stripe.InvalidRequestError:
            pass
    return True
