"""Stripe's test clocks."""

from datetime import datetime

import stripe

from billing.rehearsal.values import ClockReading
from billing.stripe.errors import answered, is_missing
from billing.stripe.objects import dig, time_of
from billing.views import Profile

SAVES_THEN_FAILS = "pm_card_chargeCustomerFail"


class StripeClocks:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._api = client.v1

    async def create(self, name: str, frozen_at: datetime) -> str:
        with answered():
            clocks = self._api.test_helpers.test_clocks
            return (await clocks.create_async({"name": name, "frozen_time": int(frozen_at.timestamp())})).id

    async def read(self, clock_id: str) -> ClockReading:
        with answered():
            clock = await self._api.test_helpers.test_clocks.retrieve_async(clock_id)
        return ClockReading(time_of(clock.frozen_time), clock.status == "advancing", clock.status == "internal_failure")

    async def advance(self, clock_id: str, to: datetime) -> None:
        with answered():
            await self._api.test_helpers.test_clocks.advance_async(clock_id, {"frozen_time": int(to.timestamp())})

    async def delete(self, clock_id: str) -> None:
        with answered():
            try:
                await self._api.test_helpers.test_clocks.delete_async(clock_id)
            except stripe.InvalidRequestError as error:
                if not is_missing(error):
                    raise

    async def add_customer(self, clock_id: str, buyer: Profile, labels: dict[str, str]) -> str:
        with answered():
            made = await self._api.customers.create_async(
                {"name": buyer.name, "metadata": labels, "test_clock": clock_id}
            )
        return made.id

    async def spoil_card(self, customer_id: str) -> None:
        with answered():
            card = await self._api.payment_methods.attach_async(SAVES_THEN_FAILS, {"customer": customer_id})
            for subscription in (await self._api.subscriptions.list_async({"customer": customer_id})).data:
                if subscription.status in ("active", "trialing"):
                    await self._api.subscriptions.update_async(subscription.id, {"default_payment_method": card.id})

    async def is_undelivered(self, clock_id: str, event_type: str) -> bool:
        with answered():
            events = await self._api.events.list_async({"type": event_type, "limit": 100})
        return any(
            each.pending_webhooks and dig(each, "data", "object", "test_clock") == clock_id for each in events.data
        )
