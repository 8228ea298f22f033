"""Opening DATA_DIR and the database, with what goes wrong put in the operator's terms."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

from billing.records import database, dumping
from billing.records.engine import Claimed
from billing.records.migrating import NewerDatabase, NoSnapshot
from bot.errors import BadSettings, why
from bot.settings import DataSettings


@asynccontextmanager
async def opened(settings: DataSettings, *, patient: bool = False) -> AsyncIterator[None]:
    async with AsyncExitStack() as stack:
        with in_folder(settings), in_database(settings):
            await stack.enter_async_context(
                database.opened(settings.database, snapshots=settings.data_dir, patient=patient)
            )
        yield


@asynccontextmanager
async def claimed(settings: DataSettings, team: int | None, *, refusal: str) -> AsyncIterator[None]:
    """Keep out every process that is not of this team. None works alone."""
    async with AsyncExitStack() as stack:
        try:
            with in_folder(settings), in_database(settings):
                await stack.enter_async_context(database.engine_for(settings.database).claimed(team))
        except Claimed:
            raise BadSettings(refusal) from None
        yield


async def insist_on_database(settings: DataSettings) -> None:
    """For a command that must not make an empty one by being run in the wrong folder."""
    with in_database(settings):
        if not await dumping.holds_data(database.engine_for(settings.database)):
            raise BadSettings(f"There is no Doorkeep database in {settings.database_setting}.")


async def holds_live_data(settings: DataSettings) -> bool | None:
    """None if it has never been served. Nothing is made or migrated."""
    engine = database.engine_for(settings.database)
    with in_database(settings):
        if not await dumping.holds_data(engine):
            return None
        async with engine.reading() as read:
            modes = [bool(row["live"]) async for row in read("SELECT live FROM installation")]
    return modes[0] if modes else None


@contextmanager
def in_folder(settings: DataSettings) -> Iterator[None]:
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise BadSettings(f"DATA_DIR cannot be written to: {error.strerror}.") from None


@contextmanager
def in_database(settings: DataSettings) -> Iterator[None]:
    try:
        yield
    except NewerDatabase as newer:
        raise BadSettings(
            f"The database in {settings.database_setting} is newer than this Doorkeep: it has had migration {newer}. "
            "Upgrade Doorkeep, or restore the snapshot that was taken into DATA_DIR before that migration."
        ) from None
    except NoSnapshot as error:
        raise BadSettings(f"Nothing was migrated, since no snapshot could be taken into DATA_DIR: {error}.") from None
    except database.ERRORS as error:
        raise BadSettings(f"The database in {settings.database_setting} cannot be opened: {why(error)}.") from None
