import asyncio
from types import SimpleNamespace

from bot.telegram.polling import poll


async def test_quiet_bots_polls_do_not_end_together():
    asked = asyncio.Queue()

    class QuietBot(SimpleNamespace):
        async def __call__(self, asking, request_timeout):
            asked.put_nowait((asking.timeout, request_timeout))
            await asyncio.Event().wait()

    polls = [asyncio.create_task(poll(QuietBot(id=8_000_000_000 + number), None)) for number in range(40)]
    waits = [await asked.get() for _ in polls]
    for each in polls:
        each.cancel()

    assert len(set(waits)) >= 20
    assert all(0 < seconds < patience for seconds, patience in waits)
