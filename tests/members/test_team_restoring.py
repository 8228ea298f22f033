import pytest

from sandbox.world import days
from tests.operations.test_after_a_restore import back_up, restore


@pytest.mark.thorough
async def test_lifetime_bought_after_the_backup_is_found(world, creator, buyer):
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", world.channel, price="€200", interval="Lifetime")
    file = await back_up(world)
    await world.pass_time(days(1))
    await buyer.opens(link)
    assert await (await buyer.opens_page(buyer.buttons[0])).pay(buyer.card.number)

    await restore(world, file)
    await world.pass_time(days(1))

    assert "€200.00 for Chess Lab" in await buyer.says("/receipts")
