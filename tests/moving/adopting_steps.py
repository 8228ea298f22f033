"""A creator who was selling in Stripe before Doorkeep came."""

import csv
import io

import pytest

from billing.moving_in import watching
from billing.records.models import Offer

GOOD, FAILING = "4242424242424242", "5555555555554444"


class Club:
    def __init__(self, world):
        self.world = world
        self.dashboard = world.stripe.dashboard
        self.product = self.dashboard.create_product("Old Club")
        self.price = self.dashboard.create_price(self.product, 700)
        self.coaching = self.dashboard.create_price(self.dashboard.create_product("Coaching"), 4000)
        self._requests_before = len(world.stripe.requests)

    def sells(self, to=None, card=GOOD, *, name="Ada Lovelace", email=None, price=None, days_ago=10, **terms):
        """With `to`, the subscription's metadata names that Telegram user."""
        customer = self.dashboard.create_customer(name, email)
        terms.setdefault("metadata", {"telegram_id": str(to.id)} if to else {})
        return self.dashboard.subscribe(customer, price or self.price, card, days_ago=days_ago, **terms)

    def sells_overdue(self, to=None, **terms):
        """Its renewal fails as soon as Stripe catches up."""
        self.world.stripe.bank.set(FAILING, None)
        sold = self.sells(to, FAILING, days_ago=33, **terms)
        self.world.stripe.bank.set(FAILING, "insufficient_funds")
        return sold

    def subscription(self, subscription_id):
        return next(each for each in self.world.stripe.all("subscription") if each["id"] == subscription_id)

    def invoices(self, subscription_id):
        everyones = self.world.stripe.all("invoice")
        return [each for each in everyones if each["parent"]["subscription_details"]["subscription"] == subscription_id]

    @property
    def writes(self):
        requests = self.world.stripe.requests[self._requests_before :]
        return [(each.method, each.path) for each in requests if each.method != "GET"]

    async def previews(self, *prices):
        await self.world.creator.says("/adopt")
        for price in prices or ["Old Club"]:
            await self.world.creator.presses(price)
        await self.world.creator.presses("Preview")
        return self.world.creator.last.text

    async def adopts(self, *prices):
        await self.previews(*prices)
        await self.world.creator.presses("Adopt them")
        return self.world.creator.told("adopted into")[-1].text

    async def turns_on(self):
        async def turn_on():
            offer = await Offer.get(name="Chess Lab")
            await watching.turn_on(offer.id, self.world.clock.now())

        await self.world.process.inside(turn_on())
        await self.world.settle()

    async def unclaimed(self):
        """The rows of the mail-merge file."""
        creator = self.world.creator
        if "No adopted subscription" in await creator.says("/unclaimed"):
            return []
        await creator.presses("Get all the links")
        return list(csv.DictReader(io.StringIO(creator.last.file.content.decode("utf-8-sig"))))

    async def link_for(self, subscription_id):
        await self.world.creator.says(f"/unclaimed {subscription_id}")
        return (await self.world.creator.presses("Copy the link")).copied


@pytest.fixture(name="club")
def club_fixture(world, link):
    return Club(world)


async def claims(person, link):
    await person.opens(link)
    await person.presses("It is mine")


async def gets_in(person):
    await person.says("/status")
    await person.opens_latest_invite()
    assert person in person.world.channel
