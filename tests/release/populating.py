"""An installation with something in its tables, made by using it."""

import sqlite3
from contextlib import closing

from bot.backups import sealing, taking
from sandbox.world import Shop, days, storefront_of
from tests.members.members_acts import records_outside, refunds
from tests.platform.operating import sets_fee
from tests.platform.walls_shops import house_shop, stock
from tests.selling.selling_steps import makes_code

SECRET_KEY = "the secret key of the stored formats"
SETTINGS = {"platform": "anyone", "mail": True, "secret_key": SECRET_KEY}
DATABASE, BACKUP = "doorkeep.sqlite3", "daily.backup"


async def populate(world):
    world.digests = True
    world.stripe.switches.retry_days = ()
    house = await house_shop(world, "Chess Lab", "€9")
    await sets_fee(world.creator, "5")
    yoga = await Shop.opened(world.add_creator("Yuki"), "Yoga Club", own_bot=True, price="€20")
    recovering, lapsing, refunded, outside = map(world.add_buyer, ("Ben", "Lena", "Rita", "Olga"))
    for member in (recovering, lapsing, refunded):
        await member.joins(house.link)
        member.card.declines()
    await refunds(house.creator, refunded)
    await outside.opens(house.link)
    await records_outside(house.creator, outside, "2027-12-01", "€50")

    await stock(world, Quist=yoga)  # A month passes.
    await recovering.replaces_card()
    await house.creator.chooses_policy("Fixed")
    await house.creator.takes_stars()
    in_stars = world.add_buyer("Стелла")
    in_stars.user.stars = 5000
    await in_stars.joins_in_stars(house.link)
    await world.add_buyer("Paco").joins(await makes_code(house.creator, "SPRING", "10%"))
    await world.pass_time(days(10))
    await world.add_web_buyer("rita@example.com").joins(storefront_of(world, house.link), refunded)

    await world.stop()
    await world.pass_time(days(1))
    await world.start()
    await house.creator.says("/rehearse")
    await house.creator.presses("Rehearse Chess Lab")
    await world.stop()


async def keep(world, folder):
    """Write the database, and a daily backup of it."""
    folder.mkdir(parents=True)
    plain = (await taking.take(world.settings, folder / "plain", world.clock.now())).file
    sealing.seal(plain, folder / BACKUP, SECRET_KEY)
    plain.unlink()
    with closing(sqlite3.connect(world.settings.data_dir / DATABASE)) as database:
        database.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512")
        database.execute("VACUUM INTO ?", [str(folder / DATABASE)])
