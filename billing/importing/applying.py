"""Bringing a previewed list in, all or nothing.

One transaction for a long list would lock everyone else out for many seconds. So one short transaction stores the
whole list, and from then on it is certain: its parts go in one by one, and after a crash a chore takes in the rest.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from time import monotonic
from typing import NamedTuple

from billing.adopting.tying import tie_unless_duplicate
from billing.errors import Denied
from billing.importing.known import slices
from billing.importing.previewing import Preview, Step
from billing.importing.reading import Progress, unshown
from billing.moving_in.bringing import Listed, bring_in
from billing.records.database import atomic, insert_like, query
from billing.records.lookups import find, get, marks
from billing.records.models import Adoptee, ListPart, Offer, Person
from billing.records.values import from_json, to_json
from billing.services import Services
from billing.spelling import folded

DATES_AT_ONCE = 500
TIES_AT_ONCE = 20
BURST_SECONDS, PAUSE_SECONDS = 0.5, 0.11
"""SQLite has no queue for its lock. A process that waits for it tries every 0.1 seconds, and must find it free."""
_FILL_IN = "UPDATE person SET name = $2, searchable = $3, email = $4 WHERE id = $1 AND creator_id = $creator"


class _Entry(NamedTuple):
    telegram_id: int
    name: str
    email: str
    offer_id: int
    adoptee_id: int | None
    terms: tuple[int, datetime, bool] | None
    """Those of `Listed`."""


async def accept(preview: Preview, *, by: int | None = None) -> None:
    parts = await asyncio.to_thread(_parts, preview.steps)
    await _store([ListPart(actor_id=by, entries=entries) for entries in parts])


async def finish(services: Services, progress: Progress = unshown) -> None:
    """Take in whatever has been accepted. Several processes may do so at once."""
    waiting = await query("SELECT id FROM listpart WHERE creator_id = $creator ORDER BY id")
    rested_at = monotonic()
    for done, part in enumerate(waiting, 1):
        await _take(part["id"], services.now())
        services.work_arrived.set()
        progress(done / len(waiting))
        if monotonic() - rested_at > BURST_SECONDS:
            await asyncio.sleep(PAUSE_SECONDS)
            rested_at = monotonic()


def _parts(steps: list[Step]) -> list[object]:
    ties, dates = [_entry(each) for each in steps if each.adoptee], [_entry(each) for each in steps if each.listed]
    return [to_json(part) for part, _ in (*slices(ties, TIES_AT_ONCE), *slices(dates, DATES_AT_ONCE))]


def _entry(step: Step) -> _Entry:
    row, adoptee_id = step.row, step.adoptee.id if step.adoptee else None
    terms = (step.listed.plan_id, step.listed.paid_until, step.listed.ended) if step.listed else None
    return _Entry(row.telegram_id, row.name, row.email, step.offer.id, adoptee_id, terms)


@atomic
async def _store(parts: list[ListPart]) -> None:
    await ListPart.bulk_create(parts)


@atomic
async def _take(part_id: int, now: datetime) -> None:
    for part in await find(ListPart, id=part_id):
        await _bring(from_json(list[_Entry], part.entries), now, part.actor_id)
        await part.delete()


async def _bring(entries: list[_Entry], now: datetime, by: int | None) -> None:
    people, lists = await _people(entries), defaultdict(list)
    for entry in entries:
        if entry.terms:
            lists[entry.offer_id].append(Listed(people[entry.telegram_id], *entry.terms))
        elif entry.adoptee_id:
            await _tie(entry.adoptee_id, people[entry.telegram_id], now, by)
    for offer_id, listed in lists.items():
        await bring_in(await get(Offer, offer_id), listed, now, by=by)


async def _tie(adoptee_id: int, person_id: int, now: datetime, by: int | None) -> None:
    """One that has ended or been claimed since the preview is left as it now is."""
    for adoptee in await find(Adoptee, id=adoptee_id):
        with suppress(Denied):
            await tie_unless_duplicate(adoptee, await get(Person, person_id), now, by=by)


async def _people(entries: Sequence[_Entry]) -> dict[int, int]:
    """Their ids, by their Telegram ids. A list fills in what we lack, except about someone who has erased it."""
    named = {entry.telegram_id: entry for entry in entries}
    among = f"FROM person WHERE telegram_id IN ({marks(len(named))}) AND creator_id = $creator"
    known = {person["telegram_id"]: person for person in await query(f"SELECT * {among}", *named)}
    for telegram_id, person in known.items():
        entry = named[telegram_id]
        name, email = person["name"] or entry.name, person["email"] or entry.email or None
        if person["erased_at"] is None and (name, email) != (person["name"], person["email"]):
            await query(_FILL_IN, person["id"], name, person["searchable"] or folded(name), email)
    unknown = [entry for entry in named.values() if entry.telegram_id not in known]
    values = [[entry.telegram_id, entry.name, folded(entry.name), entry.email or None] for entry in unknown]
    await insert_like(Person(), ["telegram_id", "name", "searchable", "email"], values)
    return {each["telegram_id"]: each["id"] for each in await query(f"SELECT id, telegram_id {among}", *named)}
