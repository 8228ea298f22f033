import pytest

from bot.settings import Settings
from tests.cases import quick_and_thorough
from tests.process.operating import ServedWorld
from tests.servers import new_database


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
async def served(tmp_path):
    async with ServedWorld(tmp_path).running() as world:
        yield world


@pytest.fixture(params=quick_and_thorough("sqlite", "postgres"))
def empty_url(request):
    """A database that has never been migrated."""
    return request.getfixturevalue(f"empty_{request.param}")


@pytest.fixture
def empty_sqlite(tmp_path):
    return f"sqlite://{tmp_path}/new.sqlite3"


@pytest.fixture
async def empty_postgres(postgres_template):
    async with new_database(postgres_template[0]) as url:
        yield url
