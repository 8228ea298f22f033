"""A benchmark that reports no 429 must be able to give one, and one that counts bots must notice a dead one."""

import pytest
from aiohttp import web

from benchmarks import history, members, platform
from benchmarks.figures import Spoiled
from benchmarks.gates import Arrival, StripeGate, TelegramGate
from benchmarks.stage import Stage


def statuses(gate, path, times, account=""):
    refusals = [gate.refusal_of(Arrival(at, "GET", path, "", account)) for at in times]
    return [200 if refusal is None else refusal.status for refusal in refusals]


def test_telegram_refuses_the_31st_message_in_a_second():
    times = [10 + place / 100 for place in range(30)] + [10.99, 11]

    assert statuses(TelegramGate(web.Application()), "/bot1/sendMessage", times) == [200] * 30 + [429, 200]


def test_stripe_refuses_a_sustained_30_a_second_to_one_endpoint_and_not_25():
    for rate, refused in ((25, False), (30, True)):
        times = [10 + place / rate for place in range(300)]
        assert (429 in statuses(StripeGate(web.Application()), "/v1/invoices", times)) is refused


def test_each_bot_and_each_account_has_a_limit_of_its_own():
    telegram, stripe, at_once = TelegramGate(web.Application()), StripeGate(web.Application()), [10] * 40

    bots = [statuses(telegram, f"/bot{number}/sendMessage", at_once) for number in (1, 2)]
    accounts = [statuses(stripe, "/v1/invoices", at_once, account) for account in ("acct_1", "acct_2")]

    for first, second in (bots, accounts):
        assert first == second
        assert set(first) == {200, 429}


@pytest.mark.thorough
async def test_the_roll_call_passes_while_every_bot_answers_and_not_with_one_dead(monkeypatch):
    monkeypatch.setattr(platform, "CREATORS", 3)
    async with platform.Platform.set_up() as stage:
        await stage.fill_up()
        async with stage.serve():
            await platform.call_roll(stage.shops)
            stage.shops[-1].bot.revoke_token()
            with pytest.raises(Spoiled, match="1 of 1 bots"):
                await platform.call_roll(stage.shops[-1:], patience_seconds=1)


@pytest.mark.thorough
async def test_the_seeded_members_and_their_past_fit_the_schema():
    async with Stage.set_up(interval="Monthly") as stage:
        members.store(stage.database, 100, known=[])
        history.add(stage.database, stage.telegram.bot.id)

        assert members.count(stage.database, "membership") == 101
        assert members.count(stage.database, "recovery") > 0
        assert members.count(stage.database, "pragma_foreign_key_check") == 0
