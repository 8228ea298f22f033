"""Reading the dashboard and an export, as their owner would."""

import csv
import io
import re

from markupsafe import Markup

from billing.rules.money import Money
from locales import Words


async def look(world, init_data, **choice):
    headers = {"Authorization": f"tma {init_data}"}
    async with world.http.post(f"{world.url}/app/dashboard/look", json=choice, headers=headers) as response:
        return response.status, await response.json()


async def dashboard(owner, **choice):
    """The text of each panel, by its id."""
    status, answer = await look(owner.world, owner.user.init_data(), **choice)
    assert status == 200, answer
    panels = re.findall(r'<section id="([\w-]+)">(.*?)</section>', answer["html"], re.DOTALL)
    return {
        name: Markup(re.sub(r"<svg.*?</svg>|(?=<)", " ", html, flags=re.DOTALL)).striptags() for name, html in panels
    }


async def exported(owner):
    seen = len(owner.user.received)
    await owner.says("/export")
    return [message.file for message in owner.user.received[seen:] if message.file]


def rows_of(content, delimiter=","):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def shown(minor, currency="eur"):
    return Words("en").show(Money(minor, currency))
