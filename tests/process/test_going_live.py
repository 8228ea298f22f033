"""From test keys to live keys, with `doorkeep init`."""

import asyncio
import errno
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from billing.operations import going_live
from billing.records import archive
from billing.records.models import Offer, Plan
from billing.records.tables import parents_of
from billing.stripe import client as stripe_client
from bot.cli import app
from bot.serving import sharing
from bot.settings import load
from sandbox.loopback import serving
from sandbox.stripe import StripeStandIn
from sandbox.world import Creator, Shop, days
from tests.cases import quick_and_thorough
from tests.process.operating import rows_of
from tests.selling.selling_steps import adds_plan, makes_code, prices

ENV = Path(".env")


@pytest.fixture(params=quick_and_thorough("sqlite", "postgres"))
def either_database(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url.partition("?")[0]


class Operator:
    """Stripe's two modes share nothing, so live mode is a second stand-in."""

    def __init__(self, world, live):
        self.world, self.test, self.live = world, world.stripe, live

    async def inits(self, stripe, *more, flags=()):
        world = self.world
        answers = [world.telegram.token, world.creator.id, stripe.secret_key, stripe.publishable_key, *more, world.url]
        environment = {
            "TELEGRAM_API_URL": world.telegram_url,
            "STRIPE_API_URL": stripe.url,
            "DATABASE_URL": world.settings.database_url,
            "DATA_DIR": str(world.settings.data_dir),
        }
        typed = "".join(f"{answer}\n" for answer in answers)
        connected = stripe_client.connected

        def by_key(key, _address):
            return connected(key, self.live.url if key == self.live.secret_key else self.test.url)

        with patch.object(stripe_client, "connected", by_key):
            return await asyncio.to_thread(
                CliRunner().invoke, app, ["init", *flags], input=typed, env=environment, catch_exceptions=False
            )

    async def goes_live(self, *flags):
        await self.world.stop()
        return await self.inits(self.live, "yes", flags=flags)

    async def starts_live(self):
        saved = load().model_dump(include={"stripe_secret_key", "stripe_publishable_key", "stripe_webhook_secret"})
        self.world.settings = self.world.settings.model_copy(update=saved | {"stripe_api_url": self.live.url})
        self.world.stripe = self.live
        await self.world.start()

    async def rows(self, query):
        return await rows_of(self.world.settings.database, query)


@pytest.fixture
async def operator(world):
    live = StripeStandIn(world.clock, seed=1, mode="live")
    async with serving(live.app) as live.url:
        operator = Operator(world, live)
        assert (await operator.inits(world.stripe)).exit_code == 0
        yield operator
    await live.close()


async def as_after_moving_in():
    await Offer.all().update(watching=False)
    theirs = {"amount_minor": 500, "currency": "eur", "interval": "month", "stripe_price_id": "price_theirs"}
    await Plan.create(offer=await Offer.get(), adopted=True, on_sale=False, **theirs)


class TestOnEitherDatabase:
    @pytest.fixture
    def database_url(self, either_database):
        return either_database.partition("?")[0]

    @pytest.mark.parametrize("policy", ["Fixed"])
    async def test_what_was_set_up_sells_in_live_mode_and_testers_are_forgotten(self, world, creator, link, operator):
        assistant = Creator(world, world.telegram.add_user("Asha"))
        await creator.says("/team")
        await creator.presses("Invite an assistant")
        await assistant.opens((await creator.presses("Copy the link")).copied)
        await adds_plan(creator, "€12", "Monthly")
        once = await makes_code(creator, "once", "€2", limit="1")
        half = await makes_code(creator, "half", "50%", "For ever")
        ann, bob, cal = world.add_buyer("Ann\x1b[2J", username="ann"), world.add_buyer("Bob"), world.add_buyer("Cal")
        await ann.joins(once)
        await bob.joins(half)
        bob.card.declines()
        await world.pass_to_renewal(plus=days(10))
        await world.process.inside(as_after_moving_in())
        policies = await operator.rows("SELECT policies FROM offer")

        result = await operator.goes_live()

        inside, banned = result.output.split("Still inside")[1].split("Still banned")
        assert result.exit_code == 0
        assert "Ann\\x1b[2J (@ann) in Chess Lab" in inside
        assert f"Bob ({bob.id}) in Chess Lab" in banned
        assert await operator.rows("SELECT policies FROM offer") == policies
        assert await operator.rows("SELECT watching, adopted FROM offer, plan") == [(True, False)]
        assert await operator.rows("SELECT name FROM person ORDER BY id") == [("Maya",), ("Asha",)]
        assert await operator.rows("SELECT id FROM payment UNION SELECT id FROM shift") == []
        (kept,) = world.settings.data_dir.glob("test-data-*.backup")
        assert sum(len(batch.rows) for batch in archive.batches_in(kept) if batch.table == "membership") == 2
        assert len(operator.test.all("webhook_endpoint")) == 1  # The world's own.

        await operator.starts_live()
        assert prices(world) == [(1200, "month")]
        dan = world.add_buyer("Dan")
        ann.stripe = cal.stripe = operator.live
        await cal.joins(link)
        await dan.joins(once)
        await ann.buys(half)
        assert [[each["amount"] for each in buyer.payments] for buyer in (cal, dan, ann)] == [[1200], [1000], [600]]
        assert all(buyer in world.channel for buyer in (cal, dan, ann))
        assert "Only an owner" in await assistant.says("/newoffer")
        assert await creator.open_alerts() == []

    @pytest.mark.thorough
    async def test_members_who_paid_in_stars_are_carried_over(self, world, creator, link, operator):
        await creator.takes_stars()
        ann, bob, cal = map(world.add_buyer, ("Ann", "Bob", "Cal"))
        ann.user.stars = bob.user.stars = 5000
        await ann.joins_in_stars(link)
        await cal.joins(link)
        await bob.joins(link)
        bob.card.declines()
        await world.pass_time(days(32))
        await bob.pays_in_stars()
        await adds_plan(creator, "€12", "Monthly")
        await adds_plan(creator, "€9", "Monthly")  # The twin of the plan that they hold.

        result = await operator.goes_live()
        await operator.starts_live()

        assert "paid for in Stars (2)" in result.output
        assert ("Cal" in result.output, "Ann" in result.output) == (True, False)
        assert "Members: 2" in await creator.says("/stats")
        assert await operator.rows("SELECT DISTINCT currency FROM payment") == [("xtr",)]
        await ann.cancels()
        await world.pass_time(days(35))
        assert (ann in world.channel, bob in world.channel) == (False, True)
        assert [len(each.user.charges) for each in (ann, bob)] == [2, 2]
        await bob.cancels()
        assert await (await bob.opens_page("Subscribe by card")).pay(bob.card.number)
        assert await creator.open_alerts() == []

    async def test_it_waits_for_serve_to_stop(self, world, link, operator):
        before = ENV.read_bytes()

        async with sharing.admitted(world.settings):
            result = await operator.inits(operator.live, "yes")

        assert (result.exit_code, ENV.read_bytes()) == (2, before)
        assert "Stop it" in result.stderr
        assert {request.method for request in operator.live.requests} == {"GET"}


class TestOnAPlatform:
    @pytest.fixture
    def settings(self):
        return {"platform": "anyone"}

    @pytest.fixture
    async def shop(self, world, operator):
        assert (await operator.inits(operator.test, flags=["--platform", "anyone"])).exit_code == 0
        return await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=True)

    @pytest.mark.thorough
    async def test_stars_that_would_go_on_renewing_are_warned_of(self, buyer, operator, shop):
        buyer.user.stars = 500
        await shop.creator.takes_stars(offer="Yoga Club")
        await shop.customer(buyer).joins_in_stars(shop.link)

        assert "subscriptions in Stars (1) are real" in (await operator.goes_live()).output

    @pytest.mark.thorough
    async def test_creators_join_anew_and_sell_through_the_live_connect_webhook(self, world, buyer, operator, shop):
        await world.creator.says("/platform")
        await world.creator.presses("Usual fee")
        await world.creator.says("10")
        await shop.customer(buyer).joins(shop.link)
        test_secrets = load().stripe_webhook_secret

        result = await operator.goes_live()

        assert (result.exit_code, "the other creators (1)" in result.output) == (0, True)
        assert len(operator.test.all("webhook_endpoint")) == 2  # The world's own.
        assert [bool(each["application"]) for each in operator.live.all("webhook_endpoint")] == [True, False]
        assert (load().platform, len(set(load().stripe_webhook_secret) - set(test_secrets))) == ("anyone", 2)
        assert len(load().stripe_webhook_secret) == 2

        await operator.starts_live()
        anew = await Shop.opened(shop.creator, "Yoga Live", own_bot=False)
        await anew.customer(buyer).joins(anew.link)

        assert buyer in anew.channel
        assert [fee["amount"] for fee in operator.live.all("application_fee")] == [90]
        assert {event["pending_webhooks"] for event in anew.stripe.all("event")} == {0}
        assert shop.stripe.id not in {request.account for request in operator.live.requests}

    @pytest.mark.thorough
    async def test_it_is_turned_off_only_when_no_creator_is_left(self, operator, shop):
        before = ENV.read_bytes(), operator.test.all("webhook_endpoint")

        refused = await operator.inits(operator.test, flags=["--platform", "off"])

        assert (refused.exit_code, "holds other creators (1)" in refused.stderr) == (2, True)
        assert (ENV.read_bytes(), operator.test.all("webhook_endpoint")) == before

        assert (await operator.goes_live("--platform", "off")).exit_code == 0
        assert (load().platform, len(operator.live.all("webhook_endpoint"))) == ("off", 1)


@pytest.mark.thorough
async def test_no_changes_nothing(world, member, operator):
    before = ENV.read_bytes()
    await world.stop()

    result = await operator.inits(operator.live, "", "maybe", " No ")

    assert (result.exit_code, ENV.read_bytes(), result.output.count("should be yes or no")) == (1, before, 2)
    assert {request.method for request in operator.live.requests} == {"GET"}
    await world.start()
    assert "Chess Lab" in await member.says("/status")


def no_space(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


MISHAPS = {
    "lost reply": lambda live, _: live.faults.add("POST", "prices", status=0, after=True),
    "no permission": lambda live, _: live.faults.add("POST", "prices", status=403),
    "no backup": lambda _, patches: patches.setattr(os, "fsync", no_space),
    "no .env": lambda _, patches: patches.setattr("bot.setup.env_file.save", no_space),
    "no commit": lambda _, patches: patches.setattr(going_live, "change", no_space),
}


@pytest.mark.parametrize("mishap", quick_and_thorough(*MISHAPS))
async def test_run_that_stops_halfway_loses_nothing_and_the_next_finishes_it(
    world, creator, member, link, operator, monkeypatch, mishap
):
    await adds_plan(creator, "€50", "Lifetime")
    await adds_plan(creator, "€50", "Pass", days="90")
    with monkeypatch.context() as patches:
        MISHAPS[mishap](operator.live, patches)
        result = await operator.goes_live()

    assert (result.exit_code, "`doorkeep init` again" in result.stderr) == (1, True)
    assert await operator.rows("SELECT live, (SELECT count(*) FROM payment) FROM installation") == [(False, 1)]
    assert load().live == (mishap == "no commit")

    assert (await operator.goes_live()).exit_code == 0
    made = [len(operator.live.all(kind)) for kind in ("product", "price", "webhook_endpoint")]
    in_use = await operator.rows("SELECT stripe_price_id FROM plan ORDER BY id")
    assert made == [1, 3, 1]
    assert in_use == [(price["id"],) for price in operator.live.all("price")]


@pytest.mark.thorough
async def test_live_data_never_goes_back_and_is_not_carried_over_twice(world, buyer, link, operator):
    await operator.goes_live()
    await operator.starts_live()
    await buyer.joins(link)
    before = ENV.read_bytes()

    back, again = await operator.inits(operator.test), await operator.inits(operator.live)

    assert (back.exit_code, again.exit_code, ENV.read_bytes()) == (2, 0, before)
    assert "the database holds live members" in back.output
    assert "Chess Lab" in await buyer.says("/status")


async def test_what_carries_over_needs_nothing_that_does_not(world):
    """A new column that names something of test mode must be dealt with in `going_live.switch`."""
    carried = set(going_live.CARRIED_OVER)

    assert {parent for table in carried for parent in parents_of(table)} <= carried
    assert {name for table in carried for name in table._meta.fields_map if "stripe" in name} == {
        "stripe_account",
        "stripe_coupon_id",
        "stripe_price_id",
        "stripe_product_id",
    }


@pytest.mark.thorough
@pytest.mark.parametrize("settings", [{"mail": True}])
async def test_domain_is_registered_for_wallets_in_live_mode_too(link, operator):
    await operator.goes_live()
    await operator.starts_live()

    assert [len(stripe.all("payment_method_domain")) for stripe in (operator.test, operator.live)] == [1, 1]
