"""The public surface, read from the code and from what it answers. Each part is a set of lines."""

import asyncio
import json
import re
from enum import Enum
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin, get_type_hints
from unittest.mock import patch

from aiogram.filters import Command
from aiogram.fsm.storage.memory import MemoryStorage
from prometheus_client.parser import text_string_to_metric_families
from typer.main import get_command
from typer.testing import CliRunner

from billing.doctor.findings import Severity
from billing.operations.audit import Problem
from bot import cli
from bot.settings import Settings
from handlers.dispatching import dispatcher
from miniapp import api, dashboard
from sandbox.world import hours, storefront_of

METRICS_TOKEN = "a-long-enough-token"
EVERYTHING_ON = {"platform": "anyone", "mail": True, "metrics_token": METRICS_TOKEN}


def cli_commands():
    root = get_command(cli.app)
    return {"doorkeep": root} | {f"doorkeep {name}": command for name, command in root.commands.items()}


def spellings(param):
    return param.opts if param.param_type_name == "option" else [param.name.upper()]


def commands():
    for name, command in cli_commands().items():
        yield name
        kinds = get_type_hints(command.callback)
        for param in command.params:
            for word in spellings(param):
                yield f"{name} {word}"
                yield from (f"{name} {word} {choice}" for choice in choices(kinds[param.name]))


def settings():
    for name, field in Settings.model_fields.items():
        yield name.upper()
        yield from (f"{name.upper()}={choice}" for choice in choices(field.annotation))


def choices(kind):
    if isinstance(kind, type) and issubclass(kind, Enum):
        return [each.value for each in kind]
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for each in get_args(kind) for choice in choices(each)]


def served_routes(world):
    return [route for route in world.process.doorkeep.app.router.routes() if route.method != "HEAD"]


def routes(world):
    """A part that is one of a few words gives a route for each."""
    for route in served_routes(world):
        pattern = route.get_info().get("pattern")
        few = dict(re.findall(r"\(\?P<(\w+)>([\w|]+)\)", pattern.pattern if pattern else ""))
        parts = route.resource.canonical.split("/")
        for path in product(*(few.get(part.strip("{}"), part).split("|") for part in parts)):
            yield f"{route.method} {'/'.join(path)}"


def filters(event):
    """Those of each handler that a platform has for this kind of event."""
    root = dispatcher(SimpleNamespace(is_on=True), None, MemoryStorage(), None)
    handlers = [handler for router in root.chain_tail for handler in router.observers[event].handlers]
    return [each.callback for handler in handlers for each in handler.filters]


def bot_commands():
    return {f"/{name}" for each in filters("message") if isinstance(each, Command) for name in each.commands}


def fields(document, path=""):
    """Such as `findings[].check`."""
    if isinstance(document, list):
        for each in document:
            yield from fields(each, f"{path}[]")
    elif isinstance(document, dict):
        for name, value in document.items():
            yield (inner := f"{path}.{name}".lstrip("."))
            yield from fields(value, inner)


def labelled(label, lines):
    return {f"{label}: {line}" for line in lines}


async def answers(world, link):
    """Brings about something of every kind, since an empty list shows no fields, and then asks for each report."""
    member = world.add_buyer("Ben")
    calls = await _page_calls(world, member, link)
    await world.add_creator("Joao").enrols()
    member.card.declines()
    await world.pass_to_renewal(plus=hours(1))
    return {
        "The pages' calls": calls,
        "Health and metrics": await _monitoring(world),
        "Reports in JSON": await _reports(world, member),
        "Columns of the export": await _columns(world),
    }


async def _page_calls(world, member, link):
    checkout, visitor = await member.opens_checkout(link), world.add_web_buyer("ann@example.com")
    replies = {"checkout look": checkout.scene, "checkout begin": await checkout.begin()}
    await checkout.pay(member.card.number)
    await member.opens_latest_invite()
    replies["checkout finish"] = await checkout.ask("finish")

    await visitor.buys(storefront_of(world, link))
    replies["account look"] = (await visitor.opens_account()).scene

    await world.creator.says("/stats")
    init_data = (await world.creator.presses("Open the dashboard")).init_data
    for call, authorization in {"dashboard look": f"tma {init_data}", "a refusal": ""}.items():
        headers = {"Authorization": authorization}
        async with world.http.post(f"{world.url}/app/dashboard/look", json={}, headers=headers) as response:
            replies[call] = await response.json()

    requests = {"checkout look": api.Look, "checkout begin": api.Begin, "dashboard look": dashboard.Choice}
    takes = (labelled(f"{call} takes", model.model_fields) for call, model in requests.items())
    return set().union(*takes, *(labelled(f"{call} gives", fields(reply)) for call, reply in replies.items()))


async def _monitoring(world):
    async with world.http.get(f"{world.url}/healthz") as response:
        health = await response.json()
    async with world.http.get(f"{world.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}) as response:
        samples = [each for family in text_string_to_metric_families(await response.text()) for each in family.samples]
    metrics = {each.name + ("{" + ",".join(sorted(each.labels)) + "}" if each.labels else "") for each in samples}
    return labelled("/healthz", fields(health)) | labelled("/metrics", metrics)


async def _reports(world, member):
    Path("good.csv").write_text("telegram_id,paid_until\n123456789,lifetime\n")
    Path("bad.csv").write_text("telegram_id,paid_until\n123456789,lifetime\n@ann,lifetime\n")
    member.user.leave(world.channel)
    examined = await _document(world, "doctor")
    documents = [
        ("doctor", examined),
        ("audit", await _document(world, "audit")),
        ("export", await _document(world, "export")),
        ("import --check", await _document(world, "import bad.csv --check")),
        ("import", await _document(world, "import bad.csv")),
        ("import", await _document(world, "import good.csv --yes")),
        # The names under `rows` are the tables', which are not public.
        ("backup", await _document(world, "backup new.backup") | {"rows": None}),
        ("restore", await _document(world, "restore new.backup", DATABASE_URL="sqlite://new.sqlite3") | {"rows": None}),
        ("simulate", await _document(world, "simulate --failures 1 --sensitivity")),
        ("a failure", await _document(world, "restore missing.backup")),
    ]
    values = [
        ("doctor", "findings[].check", [finding["check"] for finding in examined["findings"]]),
        ("doctor", "findings[].status", Severity),
        ("audit", "findings[].problem", Problem),
    ]
    return set().union(
        *(labelled(report, fields(document)) for report, document in documents),
        *(labelled(report, (f"{field} = {each}" for each in kind)) for report, field, kind in values),
    )


async def _columns(world):
    """A creator on a platform has the most."""
    written = await _document(world, "export theirs --creator 2")
    headings = {name: Path(each["file"]).read_text("utf-8-sig").splitlines()[0] for name, each in written.items()}
    return set().union(*(labelled(f"{name}.csv", heading.split(",")) for name, heading in headings.items()))


async def _document(world, command, **changes):
    given = world.settings.model_dump(exclude_none=True)
    environment = dict.fromkeys(map(str.upper, Settings.model_fields)) | {
        name.upper(): ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in given.items()
    }
    with patch("bot.logs.start"), patch("signal.signal"):  # Both belong to the process, and this is only a thread.
        arguments = [*command.split(), "--json"]
        run = await asyncio.to_thread(
            CliRunner().invoke, cli.app, arguments, env=environment | changes, catch_exceptions=False
        )
    return json.loads(run.stdout)
