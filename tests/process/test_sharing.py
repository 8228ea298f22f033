"""What goes wrong only on PostgreSQL, or only with a second process."""

import asyncio
from datetime import timedelta

import pytest
from yarl import URL

from billing.messages import alerts
from billing.operations import installation
from billing.records.models import Alert, Creator, Outage, Person
from billing.roster import people
from billing.views import AlertKind, Profile
from bot.errors import BadSettings
from bot.serving import sharing
from sandbox.clock import MovableClock
from sandbox.loopback import reserve
from sandbox.world.process import Process

pytestmark = pytest.mark.thorough
FIT = {"telegram_mode": "webhook", "redis_url": "redis://127.0.0.1", "secret_key": "one key for every process"}


@pytest.fixture
def database_url(postgres_url):
    return postgres_url


async def test_racers_make_one_row_between_them(world):
    async def race():
        creator, now = await Creator.get(), world.clock.now()
        await asyncio.gather(*(people.meet(Profile(7, "Ben", None, "en")) for _ in range(20)))
        await asyncio.gather(*(alerts.raise_(AlertKind.WORK_STUCK, creator, now) for _ in range(20)))
        return await Person.filter(telegram_id=7).count(), await Alert.all().count()

    assert await world.process.inside(race()) == (1, 1)


async def test_outage_is_recorded_once_however_many_notice_it(world):
    began = world.clock.now()
    over = began + timedelta(hours=1)

    async def come_back():
        starts = [installation.start(live=False, owner_ids=[world.creator.id], now=over) for _ in range(3)]
        await asyncio.gather(*starts, *(installation.notice_outage(over) for _ in range(3)))
        return await Outage.all().values_list("started_at", "ended_at"), len(await people.owners())

    assert await world.process.inside(come_back()) == ([(began, over)], 1)


async def test_nul_in_a_name_stops_nothing(world, link):
    buyer = world.add_buyer("B\0en")

    await buyer.joins(link)

    assert buyer in world.channel


async def test_updates_keep_their_order_though_one_clock_is_ahead(world, buyer):
    answers = [await buyer.says(command) for command in ("/terms", "/help")]
    ahead = await Process.started(world.settings, MovableClock(world.clock.now() + timedelta(seconds=2)), reserve())
    try:
        for number, (process, text) in enumerate([(ahead, "/terms"), (world.process, "/help")], start=10**6):
            person = {"id": buyer.id, "is_bot": False, "first_name": "Ben"}
            chat = {"id": buyer.id, "type": "private"}
            message = {"message_id": number, "date": world.clock.unix(), "chat": chat, "from": person, "text": text}
            await process.inside(process.doorkeep.updates.store([{"update_id": number, "message": message}]))
        await world.pass_time(timedelta(seconds=3))
    finally:
        await ahead.stop()

    assert [message.text for message in buyer.user.received] == answers * 2


@pytest.mark.parametrize(
    "misfit", [{"telegram_mode": "polling"}, {"redis_url": None}, {"secret_key": "another key altogether"}]
)
async def test_only_like_processes_serve_together(world, misfit):
    fit, unfit = world.settings.model_copy(update=FIT), world.settings.model_copy(update=FIT | misfit)

    for first, second in [(fit, unfit), (unfit, fit)]:
        with pytest.raises(BadSettings, match="To serve together"):
            async with sharing.admitted(first), sharing.admitted(second):
                pass
    async with sharing.admitted(fit), sharing.admitted(fit):
        pass


async def test_unknown_user_is_named_and_the_password_is_not(world):
    url = str(URL(world.settings.database).with_user("stranger").with_password("hunter3"))
    settings = world.settings.model_copy(update={"database_url": url})

    with pytest.raises(BadSettings, match=r"DATABASE_URL cannot be opened.*stranger") as raised:
        async with sharing.admitted(settings):
            pass

    assert "hunter3" not in f"{raised.value} {settings!r}"
    assert url in settings.secrets
