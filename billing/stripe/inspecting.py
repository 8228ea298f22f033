"""What the doctor reads at Stripe. Nothing here writes."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

import stripe

from billing.rules.inference import LastStep, Sighting
from billing.stripe import setup
from billing.stripe.errors import answered, code_of, is_disconnection
from billing.stripe.events import CAUGHT_UP_ON
from billing.stripe.listing import page, since
from billing.stripe.objects import dig, id_of, time_of
from billing.stripe.permissions import NO_SUCH_ID

API_VERSION = stripe.api_version
ON_ITS_WAY = timedelta(minutes=2)
_PAUSES = {"first_payment_failure": LastStep.PAUSES_AT_ONCE, "final_payment_failure": LastStep.PAUSES}


@dataclass(frozen=True)
class Greeting:
    key_accepted: bool
    time: datetime | None
    """By Stripe's clock, to the second."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    scope: setup.Scope
    enabled: bool
    created_at: datetime
    lacks: tuple[str, ...]
    """The events that we need and that it is not sent."""
    version: str | None
    secret_held: bool | None
    """None for one that `init` did not make, and so did not label."""


@dataclass(frozen=True)
class Delivery:
    event_id: str
    at: datetime
    failing: int
    """How many of the account's endpoints have not taken it. Stripe does not say which."""


async def greet(client: stripe.StripeClient) -> Greeting:
    """A key that lacks this permission is still a key, and a refusal has the time on it too."""
    with answered():
        try:
            return _greeting(True, (await client.raw_request_async("get", "/v1/events", limit=1)).headers)
        except (stripe.AuthenticationError, stripe.PermissionError) as refusal:
            return _greeting(isinstance(refusal, stripe.PermissionError), refusal.headers)


async def may_open_accounts(client: stripe.StripeClient) -> bool:
    """Stripe gives Accounts v2 only to some platforms, and says so before it looks for the account."""
    with answered():
        try:
            await client.v2.core.accounts.retrieve_async(NO_SUCH_ID)
        except stripe.StripeError as error:
            if code_of(error) == "accounts_v2_access_blocked":
                return False
            if not (is_disconnection(error) or isinstance(error, stripe.InvalidRequestError)):
                raise
    return True


async def endpoints(client: stripe.StripeClient, held: Collection[str]) -> list[Endpoint]:
    with answered():
        found = (await client.v1.webhook_endpoints.list_async({"limit": 100})).data
    return [
        Endpoint(
            url=each.url,
            scope=(scope := setup.scope_of(each)),
            enabled=each.status == "enabled",
            created_at=time_of(each.created),
            lacks=tuple(kind for kind in scope.event_types if {"*", kind}.isdisjoint(each.enabled_events)),
            version=each.api_version,
            secret_held=setup.signs_with(each, held),
        )
        for each in found
    ]


async def last_delivery(client: stripe.StripeClient, endpoint: Endpoint, now: datetime) -> Delivery | None:
    """The newest event for this endpoint that has been delivered, or has had the time to be."""
    types = [kind for kind in CAUGHT_UP_ON if kind not in endpoint.lacks]
    if not types:
        return None
    with answered():
        events, _ = await page(client, stripe.Event, types=types, created=since(endpoint.created_at))
    deliveries = (Delivery(each.id, time_of(each.created), each.pending_webhooks) for each in events)
    return next((each for each in deliveries if not each.failing or each.at <= now - ON_ITS_WAY), None)


async def sighting(client: stripe.StripeClient, invoice_id: str, *, stopped_by_us: bool) -> Sighting | None:
    """None if Stripe no longer has the invoice, as when test data has been deleted."""
    with answered(), suppress(stripe.InvalidRequestError):
        invoice = await client.v1.invoices.retrieve_async(
            invoice_id, {"expand": ["parent.subscription_details.subscription"]}
        )
        last_step, gave_up_at = _giving_up(invoice, stopped_by_us)
        planned = invoice.next_payment_attempt if invoice.auto_advance else None
        return Sighting(
            failed_at=time_of(invoice.status_transitions.finalized_at or invoice.created),
            attempts=invoice.attempt_count,
            next_attempt_at=time_of(planned) if planned else None,
            last_step=last_step,
            gave_up_at=time_of(gave_up_at) if gave_up_at else None,
            cut_short=stopped_by_us,
        )
    return None


def _giving_up(invoice: stripe.Invoice, stopped_by_us: bool) -> tuple[LastStep | None, int | None]:
    subscription = dig(invoice, "parent", "subscription_details", "subscription")
    if id_of(dig(subscription, "latest_invoice")) != invoice.id:
        return None, None
    match subscription.status:
        case "canceled" if dig(subscription, "cancellation_details", "reason") == "payment_failed":
            return LastStep.CANCELS, subscription.ended_at
        case "paused":
            pause = dig(subscription, "status_details", "paused")
            return _PAUSES.get(dig(pause, "subscription", "type")), dig(pause, "transitioned_at")
        case "unpaid":
            return LastStep.MARKS_UNPAID, None
        case "past_due" if invoice.attempt_count and not (invoice.next_payment_attempt or stopped_by_us):
            return LastStep.NOTHING, None
    return None, None


def _greeting(key_accepted: bool, headers: Mapping[str, str] | None) -> Greeting:
    with suppress(ValueError):
        return Greeting(key_accepted, parsedate_to_datetime((headers or {}).get("Date", "")))
    return Greeting(key_accepted, None)
