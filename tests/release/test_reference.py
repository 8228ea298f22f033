"""docs/reference.md names what there is, and nothing else."""

import re
from pathlib import Path

from bot.settings import Settings
from tests.release import surface

ROOT = Path(__file__).parents[2]


def table(heading):
    """The rows of the first table under this heading of the reference."""
    section = (ROOT / "docs/reference.md").read_text().partition(f"# {heading}\n")[2]
    rows = re.search(r"^\| ---.*\n((?:\|.*\n)+)", section, re.MULTILINE)[1]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows.splitlines()]


def named_under(heading):
    return {name.strip("`") for names, *_ in table(heading) for name in names.split(", ")}


def test_commands():
    documented = {
        re.match(r"[a-z ]*[a-z]", usage)[0]: re.findall(r"(?:\[| )(--[\w-]+|[A-Z]+)(?: [A-Z]+)?", usage)
        for usage in named_under("Commands")
    }

    assert {name: set(words) for name, words in documented.items()} == {
        name: {surface.spellings(param)[0] for param in command.params}
        for name, command in surface.cli_commands().items()
    }


def test_flags():
    params = [param for command in surface.cli_commands().values() for param in command.params]

    assert named_under("Flags") == {word for param in params for word in surface.spellings(param) if word[0] == "-"}


def test_settings_and_their_defaults():
    defaults = {name.strip("`"): default for name, default, _ in table("Settings")}

    assert defaults.keys() == set(map(str.upper, Settings.model_fields))
    for name, field in Settings.model_fields.items():
        assert (defaults[name.upper()] == "required") == field.is_required(), name
        assert field.is_required() or field.default is None or defaults[name.upper()] == f"`{field.default}`", name


def test_example_of_the_settings():
    named = re.findall(r"^(?:# )?([A-Z_]+)=", (ROOT / ".env.example").read_text(), re.MULTILINE)

    assert set(named) == set(map(str.upper, Settings.model_fields))


async def test_routes(world):
    served = {f"{route.method} {route.resource.canonical}" for route in surface.served_routes(world)}

    assert named_under("Routes") == served


def test_bot_commands():
    assert named_under("Bot commands") == surface.bot_commands()
