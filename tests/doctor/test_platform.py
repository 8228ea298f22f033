import re
from datetime import timedelta

import pytest

from billing.doctor.findings import Check
from billing.stripe.events import EVENT_TYPES
from bot.doctor import printing
from bot.telegram import client as telegram_client
from sandbox.stripe.model.resources import WebhookEndpoint
from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.doctor.doctoring import OF_A_TENANT, at_stripe, codes, examine, run_init, troubles
from tests.platform.conftest import admission, jazz, operator, settings, yoga  # noqa: F401

# ruff: noqa: F811
thorough = pytest.mark.thorough
THEIR_OWN = {"Your account", "Your bot", "Chats", "Stripe retries", "Background work"}


def checks_in(report):
    return set(re.findall(r"^[^\w\s]\S* ([\w ,]+): ", report.replace("ℹ️", "✅"), re.MULTILINE))


async def test_each_sees_only_their_own_checks(world, operator, link, buyer, yoga, jazz):
    await yoga.customer(buyer).joins(yoga.link)
    for chat in (world.channel, yoga.channel, jazz.channel):
        chat.username = f"open{abs(chat.id)}"
    world.stripe.requests.clear()

    at_yoga, at_jazz = await yoga.creator.says("/doctor"), await jazz.creator.says("/doctor")

    assert checks_in(at_yoga) == checks_in(at_jazz) == THEIR_OWN
    assert {request.path for request in world.stripe.requests if not request.account} == {
        f"/v2/core/accounts/{shop.stripe.id}" for shop in (yoga, jazz)
    }
    assert (f"token of @{yoga.bot.username}, and" in at_yoga, "the shared bot" in at_jazz) == (True, True)
    assert await yoga.creator.at(yoga.bot).says("/doctor") == at_yoga
    assert "Stripe" not in await operator.at(yoga.bot).says("/doctor")

    reports = {"Yoga Club": at_yoga, "Jazz Notes": at_jazz, "Chess Lab": await operator.says("/doctor")}
    for name, report in reports.items():
        assert f"Anyone can read {name} without" in report
        assert [each for each in (*reports, "Ben") if each in report] == [name]
    assert {"Stripe Connect", "Disk"} <= checks_in(reports["Chess Lab"])


async def test_sound_platform_lacks_only_a_backup_of_its_creators_offers(world, buyer, jazz):
    await run_init(world)
    await jazz.customer(buyer).joins(jazz.link)

    findings = await examine(world)

    assert {finding.check for finding in findings} == set(Check) - OF_A_TENANT
    assert troubles(findings) == {"backup": "never_backed_up"}
    assert {each.check: each.sign.symptom for each in findings if each.check.startswith("connect")} == {
        "connect": "connect_ready",
        "connect_webhook": "webhook_right",
        "connect_delivery": "delivered",
    }
    assert not re.search("Jazz|Joao|Ben", printing.as_json(findings))


@pytest.mark.parametrize(
    ("change", "found"),
    quick_and_thorough(
        ({"enabled_events": list(EVENT_TYPES)}, "webhook_lacks_events"),
        ({"disabled": True}, "webhook_disabled"),
        ({"url": "http://localhost:1/webhooks/stripe"}, "webhook_elsewhere"),
    ),
)
async def test_one_endpoint_does_not_stand_in_for_the_other(world, change, found):
    _, connect = await run_init(world)
    await at_stripe(world, lambda stripe: stripe.v1.webhook_endpoints.update_async(connect, change))

    wrong = troubles(await examine(world))

    assert (wrong.get("webhook"), wrong.get("connect_webhook")) == (None, found)


@thorough
async def test_connect_secret_that_is_left_out(world):
    await run_init(world)
    only_own = world.settings.stripe_webhook_secret[:1]

    assert troubles(await examine(world, stripe_webhook_secret=only_own)) == {"connect_webhook": "webhook_secret_wrong"}


@thorough
async def test_connect_events_that_are_refused(world, buyer, jazz):
    world.stripe.objects(WebhookEndpoint)[1].secret = "whsec_rolled"
    await world.pass_time(timedelta(minutes=2))
    await jazz.customer(buyer).joins(jazz.link)
    await world.pass_time(hours(1))

    assert await codes(world, Check.CONNECT_DELIVERY) == {"undelivered": ()}


@thorough
async def test_platform_without_accounts_v2(world):
    world.stripe.switches.accounts_v2_access_blocked = True

    assert troubles(await examine(world)) == {"connect": "accounts_blocked"}


@thorough
async def test_creator_is_told_how_their_account_stands(world, operator):
    creator = world.add_creator("Joao")
    await creator.enrols()
    assert "You have no Stripe account here yet" in await creator.says("/doctor")

    account = await creator.opens_stripe_account()
    assert (await creator.says("/doctor")).startswith("Nothing needs your attention.")

    for mishap, said in [(account.restrict, "does not let it take cards"), (account.disconnect, "is disconnected")]:
        mishap()
        await world.settle()
        assert said in await creator.says("/doctor")

    await operator.says("/platform")
    for button in ("Joao", "Suspend", "Yes, suspend"):
        await operator.presses(button)
    assert "Your sales are suspended" in await creator.says("/doctor")


@thorough
async def test_creator_is_told_of_their_bot_and_never_sent_to_the_server(world, yoga):
    async with telegram_client.connected(yoga.bot.token, world.telegram_url) as elsewhere:
        await elsewhere.set_webhook(f"http://localhost:1/{yoga.bot.token}")
        reports = [await yoga.creator.says("/doctor")]
        await world.pass_time(timedelta(minutes=16))
        reports += [await yoga.creator.says("/doctor")]
        await elsewhere.delete_webhook()
        reports += [await yoga.creator.says("/doctor")]
    yoga.bot.revoke_token()
    await world.pass_time(timedelta(minutes=16))
    world.stripe.faults.add("GET", "accounts", status=401, times=None)
    reports += [await yoga.creator.says("/doctor")]

    diverted, taken_back, unheard, revoked = reports
    assert "to localhost, and not to me" in diverted
    assert taken_back.startswith("Nothing needs your attention.")
    assert "are not all reaching me" in unheard
    assert "Telegram rejects the token of @" in revoked
    assert "Your account: Could not check just now." in revoked
    assert not re.search(r"doorkeep|server|\bkey|[A-Z]{3,}_[A-Z]{3,}", " ".join(reports))


@thorough
async def test_retry_settings_and_stuck_work_are_each_creators_own(world, operator, buyer, yoga, jazz):
    jazz.stripe.switches.retry_days = ()
    await jazz.customer(buyer).joins(jazz.link)
    buyer.card.declines()
    await world.pass_to_renewal(plus=hours(1))
    assert "They seem to be off" in await jazz.creator.says("/doctor")

    world.stripe.faults.add("GET", "subscriptions|invoices", status=500, times=None, account=jazz.stripe.id)
    await world.pass_time(days(3))

    assert re.search(r"\d of my tasks for you keeps? failing", await jazz.creator.says("/doctor"))
    assert (await yoga.creator.says("/doctor")).startswith("Nothing needs your attention.")
    assert "Too few renewals have failed" in await operator.says("/doctor")
