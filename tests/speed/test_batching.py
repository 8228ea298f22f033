import asyncio

import pytest

from billing.work.batching import Batcher


class Disk:
    def __init__(self):
        self.written, self.full = [], False
        self.busy, self.ready = asyncio.Event(), asyncio.Event()

    async def write(self, batch):
        self.busy.set()
        await self.ready.wait()
        if self.full:
            raise OSError
        self.written.append(batch)


async def test_what_arrives_during_a_write_shares_the_next_and_waits_for_it():
    disk = Disk()
    batcher = Batcher(disk.write)
    first = asyncio.create_task(batcher.write(1))
    await disk.busy.wait()
    later = [asyncio.create_task(batcher.write(item)) for item in (2, 3, 4)]
    await asyncio.sleep(0)
    assert not any(task.done() for task in [first, *later])

    later.pop().cancel()
    disk.ready.set()
    await asyncio.gather(first, *later)

    assert disk.written == [[1], [2, 3, 4]]


async def test_failed_write_fails_its_whole_batch_and_no_other():
    disk = Disk()
    disk.ready.set()
    batcher, disk.full = Batcher(disk.write), True
    for write in [asyncio.create_task(batcher.write(item)) for item in (1, 2)]:
        with pytest.raises(OSError):
            await write

    disk.full = False
    await batcher.write(3)

    assert disk.written == [[3]]
