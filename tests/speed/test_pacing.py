import asyncio

import pytest
from aiogram import Bot
from aiogram.methods import SendDocument, SendMessage, SendPhoto

from billing.urgency import UrgentFirstLock, urgency
from billing.work.pacing import LocalTurns, Pacer, Rate
from bot.redis import turns
from bot.telegram.pacing import Paced
from sandbox.world import World
from tests.servers import Redis

HOUR = 3600
HOURLY = Rate("messages", 1 / HOUR)


class Sleepers:
    """A clock on which nobody wakes."""

    def __init__(self):
        self.hours = []

    async def sleep(self, seconds):
        self.hours.append(round(seconds / HOUR))
        await asyncio.Event().wait()


@pytest.fixture
async def redis():
    redis = Redis()
    await redis.start()
    yield redis
    await redis.stop()


async def test_urgent_call_passes_a_backlog_but_not_the_limit():
    clock = Sleepers()
    pacer = Pacer(clock, LocalTurns())
    with urgency(False):
        backlog = [asyncio.create_task(pacer.wait(HOURLY)) for _ in range(10)]
    urgent = [asyncio.create_task(pacer.wait(HOURLY)) for _ in range(2)]
    await asyncio.sleep(0)

    assert [task.done() for task in backlog] == [True] + [False] * 9
    assert [task.done() for task in urgent] == [True, False]
    assert clock.hours == [1, 1]
    for task in backlog + urgent:
        task.cancel()


async def test_photos_and_documents_take_turns_with_messages(monkeypatch):
    monkeypatch.setattr("bot.telegram.pacing.MESSAGES_A_SECOND", 1 / HOUR)
    paced, sent = Paced(Pacer(Sleepers(), LocalTurns())), []

    async def send(bot, method):
        sent.append(method)

    calls = SendMessage(chat_id=1, text="a"), SendPhoto(chat_id=1, photo="b"), SendDocument(chat_id=1, document="c")
    with urgency(False):
        sending = [asyncio.create_task(paced(send, Bot("1:token"), call)) for call in calls]
    await asyncio.sleep(0)

    assert sent == [calls[0]]
    for task in sending:
        task.cancel()


async def test_urgent_write_has_one_bulk_write_ahead_of_it():
    lock, order = UrgentFirstLock(), []

    async def write(name):
        async with lock:
            order.append(name)

    async with asyncio.TaskGroup() as tasks, lock:
        with urgency(False):
            for _ in range(3):
                tasks.create_task(write("bulk"))
        tasks.create_task(write("urgent"))
        await asyncio.sleep(0)

    assert order == ["bulk", "urgent", "bulk", "bulk"]


async def test_processes_share_a_limit_and_keep_their_own_while_redis_is_down(redis, monkeypatch):
    async def hours_to_wait(*processes):
        return [round(await process.book("messages", HOUR) / HOUR) for process in processes]

    monkeypatch.setattr(turns, "ALONE_SECONDS", 0)
    async with turns.opened(redis.url, "ours") as one, turns.opened(redis.url, "ours") as other:
        assert await hours_to_wait(one, other, one) == [0, 1, 2]

        await redis.stop()
        assert await hours_to_wait(one, other, one) == [0, 0, 1]

        await redis.start()
        assert await hours_to_wait(one, other, one) == [0, 1, 2]


async def test_messages_take_turns_in_redis_and_go_out_without_it(tmp_path, redis, monkeypatch):
    monkeypatch.setattr("bot.telegram.pacing.MESSAGES_A_SECOND", 1 / HOUR)
    async with World(tmp_path, redis_url=redis.url).running() as world:
        buyer, installation_id = world.add_buyer("Ben"), world.process.doorkeep.shared.installation_id
        await buyer.says("/start")
        async with turns.opened(redis.url, installation_id) as other_process:
            assert await other_process.book(f"telegram:{world.telegram.bot_id}", HOUR) > HOUR / 2

        await redis.stop()
        await buyer.says("/start")

        assert len(buyer.user.received) == 2
