import pytest

from bot.settings import Settings
from tests.process.operating import ServedWorld


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
async def served(tmp_path):
    async with ServedWorld(tmp_path).running() as world:
        yield world
