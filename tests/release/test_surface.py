"""Nothing in surface.txt may disappear. To add what is new to it: DOORKEEP_RECORD=1 make test ARGS=tests/release"""

import os
from pathlib import Path

import pytest

from tests.release import surface
from tests.release.buttons import buttons

SNAPSHOT = Path(__file__).with_name("surface.txt")
PREAMBLE = """\
What people, their scripts and their old messages rely on. test_surface.py fails when a line stops being true, and says
how to add new ones. Links are frozen in test_links.py."""


@pytest.fixture
def settings():
    return surface.EVERYTHING_ON


def recorded():
    _, *parts = SNAPSHOT.read_text().split("\n# ")
    return {heading: set(filter(None, lines)) for heading, *lines in map(str.splitlines, parts)}


def record(parts):
    sections = ("\n".join([f"# {heading}", *sorted(lines)]) for heading, lines in parts.items())
    SNAPSHOT.write_text("\n\n".join([PREAMBLE, *sections]) + "\n")


async def test_nothing_public_disappears(world, link, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    promised = recorded()

    found = {
        "Commands": set(surface.commands()),
        "Settings": set(surface.settings()),
        "Routes": set(surface.routes(world)),
        "Bot commands": surface.bot_commands(),
        **await surface.answers(world, link),
        "Buttons": set(buttons({line.split()[0] for line in promised.get("Buttons", ())})),
    }

    gone = [line for heading, lines in promised.items() for line in sorted(lines - found.get(heading, set()))]
    assert not gone, "\n".join(["These are no longer so:", *gone])
    if os.environ.get("DOORKEEP_RECORD"):
        record(found)
    assert recorded().keys() == found.keys()
