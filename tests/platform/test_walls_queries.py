"""A query cannot forget its creator."""

import pytest
from tortoise.expressions import Subquery

from billing.records import database, lookups, walls
from billing.records.database import query
from billing.records.models import Creator, Owned, Person, Teammate
from billing.records.tables import children_first, parents_of
from tests.conftest import START

INSTALLATION_WIDE = {
    "Installation": "its id, mode, heartbeat and usual fee",
    "BackupLog": "a backup is of the whole database",
    "Lease": "it holds only a lane's name, which has its creator's id or Stripe's for a charge",
    "Leap": "the same",
}
OURS, THEIRS = 1, 2


@pytest.fixture
async def opened(database_url):
    """Two creators who each know one person, and have made them an owner."""
    async with database.opened(database_url):
        for creator_id in (OURS, THEIRS):
            with walls.lifted():
                await Creator.create(joined_at=START, events_read_at=START)
            with walls.within(creator_id):
                await Teammate.create(person=await Person.create(telegram_id=creator_id, name="Ben"))
        yield


async def test_every_table_is_walled_or_is_the_installations(opened):
    walled = {model for model in children_first() if issubclass(model, Owned | Creator)}

    assert {model.__name__ for model in children_first() if model not in walled} == set(INSTALLATION_WIDE)
    assert not any(parents_of(model) for model in children_first() if model not in walled)
    for model in walled:
        with pytest.raises(walls.Breach):
            await model.all()
        with walls.within(OURS), pytest.raises(walls.Breach):
            await query(f'SELECT * FROM "{model._meta.db_table}"')


WAYS_TO_ASK = {
    "filter": lambda: Person.filter(id=THEIRS),
    "exclude": lambda: Person.exclude(id=OURS),
    "exists": lambda: Person.exists(id=THEIRS),
    "get_or_none": lambda: Person.get_or_none(id=THEIRS),
    "in_bulk": lambda: Person.in_bulk([THEIRS], "id"),
    "count": lambda: Person.filter(creator_id=THEIRS).count(),
    "values": lambda: Person.filter(id=THEIRS).values("name"),
    "join": lambda: Teammate.filter(person__telegram_id=THEIRS).select_related("person"),
    "subquery": lambda: Person.filter(id__in=Subquery(Teammate.filter(id=THEIRS).values("person_id"))),
    "update": lambda: Person.filter(id=THEIRS).update(name="Changed"),
    "delete": lambda: Teammate.filter(id=THEIRS).delete(),
    "lookup": lambda: lookups.find(Person, id=THEIRS),
    "creator": lambda: Creator.filter(id=THEIRS),
    "sql": lambda: query("SELECT * FROM person WHERE id = $1 AND creator_id = $creator", THEIRS),
}


@pytest.mark.parametrize("ask", WAYS_TO_ASK.values(), ids=WAYS_TO_ASK)
async def test_row_is_found_only_within_its_creators_walls(opened, ask):
    with pytest.raises(walls.Breach):
        await ask()
    with walls.within(OURS):
        assert not await ask()
    with walls.within(THEIRS):
        assert await ask()


@pytest.mark.parametrize(
    "sql",
    [
        "select name from person",
        "SELECT lane FROM lease JOIN person ON true",
        "SELECT lane FROM lease, person",
        "SELECT lane FROM lease WHERE EXISTS (SELECT 1 FROM\n person)",
        "UPDATE person SET name = ''",
        'DELETE FROM "Teammate"',
        "INSERT INTO teammate (creator_id, person_id, assistant) VALUES (2, 1, true)",
    ],
)
async def test_sql_that_forgets_its_creator_is_refused(opened, sql):
    with pytest.raises(walls.Breach):
        await query(sql)
    with walls.within(OURS), pytest.raises(walls.Breach):
        await query(sql)


async def test_row_is_made_only_for_the_creator_in_hand(opened):
    with pytest.raises(walls.Breach):
        await Person.create(telegram_id=3)
    with walls.lifted(), pytest.raises(walls.Breach):
        await Person.create(telegram_id=3)


async def test_row_that_was_carried_over_the_wall_cannot_be_written(opened):
    with walls.lifted():
        post, creator = await Teammate.get(id=THEIRS), await Creator.get(id=THEIRS)

    with walls.within(OURS):
        for write in (
            lambda: database.change(post, assistant=True),
            lambda: database.change(creator, suspended=True),
            lambda: Person.create(telegram_id=3, creator=creator),
            post.delete,
        ):
            with pytest.raises(walls.Breach):
                await write()
