from datetime import UTC, datetime

from markupsafe import Markup

from billing.records import database, walls
from billing.records.tables import children_first


def text_of(html):
    return Markup(html.partition("<body")[2].partition(">")[2]).striptags()


def next_charge(subscription):
    return datetime.fromtimestamp(subscription["items"]["data"][0]["current_period_end"], UTC)


def kept(buyer):
    """What each of their payments comes to, after refunds."""
    return [charge["amount"] - charge["amount_refunded"] for charge in buyer.payments]


def running(world):
    return [each for each in world.stripe.everywhere("subscription") if each["status"] != "canceled"]


async def everything_stored(world):
    async def read():
        with walls.lifted():
            tables = [table._meta.db_table for table in children_first()]
            return {table: await database.query(f'SELECT * FROM "{table}" ORDER BY id') for table in tables}

    return await world.process.beside(read())


async def opens_card(creator, web_buyer):
    return await creator.says(f"/members {web_buyer.address}")
