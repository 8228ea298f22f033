"""The world begins on a Wednesday at noon."""

import asyncio

import pytest

from billing import jobs
from billing.figures.digest import send_digests
from sandbox.world import days, hours

TO_MONDAY_AT_NINE = days(4) + hours(21)


@pytest.fixture(autouse=True)
def with_digests(world):
    world.digests = True


async def test_one_digest_arrives_on_monday_and_none_after_a_quiet_week(world, creator, member):
    await world.pass_time(TO_MONDAY_AT_NINE - hours(1))
    assert not creator.told("Your week")

    world.clock.move_to(world.clock.now() + hours(1))
    process = world.process
    await asyncio.gather(*(process.beside(jobs.do(process.doorkeep.shared, send_digests)) for _ in range(3)))
    await world.stop()
    await world.start()
    await world.pass_time(days(1))
    await world.pass_time(days(7))

    (digest,) = creator.told("Your week")
    assert "8 Mar 2027 – 14 Mar 2027\n\nMembers: 1 (was 0)" in digest.text
    assert not member.told("Your week")


@pytest.mark.thorough
async def test_a_digest_that_telegram_could_not_take_is_sent_later(world, creator, member):
    world.telegram.faults.add("sendMessage")
    await world.pass_time(TO_MONDAY_AT_NINE)
    assert not creator.told("Your week")

    await world.pass_time(hours(1))
    await world.pass_time(hours(1))

    assert len(creator.told("Your week")) == 1
