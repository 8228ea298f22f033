"""Playing the chapters in order, up to the first thing that is not as it should be."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeVar

from sandbox.telegram import NotPossible
from sandbox.tour import platform, stars
from sandbox.tour.chapters import CHAPTERS
from sandbox.tour.story import Story, Telling, Unmet
from sandbox.world import PageRefused, World

Told = TypeVar("Told", bound=Telling)
START = datetime(2027, 3, 10, 12, tzinfo=UTC)


async def play(tour: Literal["cards", "platform", "stars"] = "cards") -> bool:
    """Says whether every check held."""
    match tour:
        case "cards":
            async with _world() as world:
                return await _tell(Story(world), CHAPTERS)
        case "platform":
            async with _world(platform="anyone") as world:
                return await _tell(platform.TwoShops(world), platform.CHAPTERS)
        case "stars":
            async with _world(mail=True) as world:
                return await _tell(stars.TwoWays(world), stars.CHAPTERS)


@asynccontextmanager
async def _world(**settings: Any) -> AsyncIterator[World]:
    with TemporaryDirectory(prefix="doorkeep-tour-") as data_dir:
        # Nothing here outlives the tour, so nothing need wait for the disk.
        database_url = f"sqlite://{data_dir}/tour.sqlite3?synchronous=OFF"
        async with World(Path(data_dir), start=START, database_url=database_url, **settings).running() as world:
            yield world


async def _tell(story: Told, chapters: Sequence[tuple[str, Callable[[Told], Awaitable[None]]]]) -> bool:
    timeline = story.timeline
    timeline.open()
    try:
        for number, (title, chapter) in enumerate(chapters, start=1):
            timeline.heading(f"{number}. {title}")
            await chapter(story)
    except Unmet as unmet:
        timeline.fail(f"Expected: {unmet}")
        return False
    except (NotPossible, PageRefused, LookupError) as obstacle:
        timeline.fail(f"Expected to get through “{story.scene}”, but: {obstacle}")
        return False
    timeline.close(f"All {story.checks} checks held. This was a simulation, and no money moved.")
    return True
