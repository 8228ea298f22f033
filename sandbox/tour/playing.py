"""Playing the chapters in order, up to the first thing that is not as it should be."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sandbox.telegram import NotPossible
from sandbox.tour.chapters import CHAPTERS
from sandbox.tour.story import Story, Unmet
from sandbox.tour.timeline import Timeline
from sandbox.world import PageRefused, World

START = datetime(2027, 3, 10, 12, tzinfo=UTC)


async def play() -> bool:
    """Says whether every check held."""
    with TemporaryDirectory(prefix="doorkeep-tour-") as data_dir:
        # Nothing here outlives the tour, so nothing need wait for the disk.
        database_url = f"sqlite://{data_dir}/tour.sqlite3?synchronous=OFF"
        async with World(Path(data_dir), start=START, database_url=database_url).running() as world:
            return await _tell(Story(world, Timeline(world)))


async def _tell(story: Story) -> bool:
    timeline = story.timeline
    timeline.open()
    try:
        for number, (title, chapter) in enumerate(CHAPTERS, start=1):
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
