"""What work is done, in what order, and through which indexes."""

import asyncio
import json
import logging
import re
import sqlite3
from contextlib import closing
from itertools import groupby

import pytest
from yarl import URL

from benchmarks import sending
from billing.urgency import is_urgent
from billing.work import slots
from billing.work.due import ROLLING_AUDIT
from billing.work.pacing import Pacer
from sandbox.stripe.model.resources import Event
from sandbox.world import days, hours

GROWING = "alert|inboxitem|intent|membership|notice|person|recovery|seat|timelineentry|unreachable"
SHARED_BY_MANY = "creator_id|offer_id|plan_id|chat_id|bot_id"
SLOW_STEP = re.compile(rf"SCAN ({GROWING})\b|SEARCH ({GROWING})\b.*\(({SHARED_BY_MANY})=\?\)")


async def test_renewal_that_succeeds_is_two_reads(world, member):
    await world.pass_time(ROLLING_AUDIT)
    before = len(world.stripe.requests)

    await world.pass_to_renewal(plus=hours(3))

    reads = [request.path for request in world.stripe.requests[before:] if request.path != "/v1/events"]
    assert len(member.payments) == 2
    assert reads == ["/v1/invoices", "/v1/subscriptions"]


async def test_payer_and_person_typing_go_ahead_of_failed_renewals(world, link, monkeypatch):
    monkeypatch.setattr(slots, "LANES_PER_JOB", 1)
    members, payer, typist = [world.add_buyer("Ben") for _ in range(5)], world.add_buyer("Nadia"), world.creator
    for member in members:
        await member.buys(link)
        member.card.declines()
    await world.pass_to_renewal(plus=-hours(0.1))
    page = await payer.opens_checkout(link)
    step = (await page.begin())["step"]
    await world.settle()
    before = len(world.telegram.calls)

    world.clock.move_to(world.clock.now() + hours(0.1))
    world.stripe.run_due()
    await world.stripe.webhooks.deliver()
    world.clock.move_to(world.clock.now() + hours(0.1))
    page.confirm(step, payer.card.number)
    typist.user.send("/help")
    await world.settle()

    told = [call.params["chat_id"] for call in world.telegram.calls[before:] if call.method == "sendMessage"]
    assert payer.told("Here is your way")
    assert {int(each) for each in told[-2:]} <= {member.id for member in members}


async def test_payer_goes_ahead_though_an_earlier_webhook_began_their_review(world, link, buyer, monkeypatch):
    in_hand, heard, urgencies = asyncio.Event(), asyncio.Event(), []

    async def slow_turn(*_):
        urgencies.append(is_urgent())
        in_hand.set()
        await heard.wait()

    async def hears(kind):
        event = next(each for each in reversed(world.stripe.objects(Event)) if each["type"] == kind)
        await sending.send(iter([json.dumps(dict(event)).encode()]), URL(world.url).port, secret, connections=1)

    [secret] = world.settings.stripe_webhook_secret
    page = await buyer.opens_checkout(link)
    step = (await page.begin())["step"]
    await world.settle()
    world.stripe.webhooks.drop = True
    page.confirm(step, buyer.card.number)
    monkeypatch.setattr(Pacer, "wait", slow_turn)

    await hears("customer.subscription.updated")
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(world.settle())
        await in_hand.wait()
        await hears("invoice.paid")
        heard.set()

    assert buyer.told("Here is your way")
    assert [urgent for urgent, _ in groupby(urgencies)] == [False, True]


@pytest.mark.parametrize(("typing", "connections"), [(True, 32), (True, 1), (False, 32)])
async def test_flood_of_webhooks_gives_way_to_someone_who_waits(world, member, monkeypatch, typing, connections):
    in_hand, over, pauses = asyncio.Event(), asyncio.Event(), []

    async def slow_turn(*_):
        in_hand.set()
        await over.wait()

    async def pause(seconds):
        pauses.append(seconds)

    monkeypatch.setattr(Pacer, "wait", slow_turn)
    monkeypatch.setattr(world.clock, "sleep", pause)
    event = world.stripe.objects(Event)[-1]
    bodies = (json.dumps(dict(event) | {"id": f"evt_{number}"}).encode() for number in range(64))
    [secret] = world.settings.stripe_webhook_secret
    async with asyncio.TaskGroup() as tasks:
        if typing:
            tasks.create_task(member.says("/help"))
            await in_hand.wait()
        await sending.send(bodies, URL(world.url).port, secret, connections=connections)
        over.set()

    assert bool(pauses) == (typing and connections > 1)


class TestOnSqlite:
    @pytest.fixture
    def database_url(self, sqlite_url):
        return sqlite_url

    async def test_no_query_in_a_members_story_walks_the_members(self, world, link, buyer, caplog, monkeypatch):
        monkeypatch.setattr("billing.jobs.do", lambda *_: _nothing())
        with caplog.at_level(logging.DEBUG, "tortoise.db_client"):
            await buyer.joins(link)
            await world.pass_to_renewal()
            buyer.card.declines()
            await world.pass_to_renewal(plus=days(9))
            assert buyer not in world.channel
            await buyer.replaces_card()
            await buyer.opens_latest_invite()
            await buyer.cancels()

        queries = {record.args[0]: record.args[1] for record in caplog.records if record.msg == "%s: %s"}
        queries = {sql: values for sql, values in queries.items() if not sql.endswith(" 1=0")}
        assert len(queries) > 50
        with closing(sqlite3.connect(world.settings.database.removeprefix("sqlite://").partition("?")[0])) as database:
            plans = {
                sql: database.execute(f"EXPLAIN QUERY PLAN {sql}", values or ()) for sql, values in queries.items()
            }
            slow = [f"{step}: {sql}" for sql, plan in plans.items() for *_, step in plan if SLOW_STEP.match(step)]
        assert not slow, "\n".join(slow)


async def _nothing():
    """Chores are not paid for by the event."""
