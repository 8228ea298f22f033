"""Making every check. They run side by side, and one that cannot be made says so and stops no other."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from billing import creators
from billing.doctor import records
from billing.doctor.findings import Check, Finding, Severity, Sign, Symptom, sign
from billing.ports import Clock, KeyRejected, TryLater
from billing.records import database, dumping, migrating, walls
from billing.records.models import Installation
from billing.stripe import client as stripe_client
from bot import data
from bot.doctor import at_stripe, at_telegram, machine, public
from bot.doctor.patient import NoRecords, Patient
from bot.settings import BadSettings, Settings
from bot.telegram import client as telegram_client

PATIENCE_SECONDS = 45
_AT_TELEGRAM = Check.TOKEN, Check.UPDATES, Check.CHATS
_CHECKS: dict[Check, Callable[[Patient], Awaitable[list[Sign]]]] = {
    Check.TOKEN: at_telegram.token,
    Check.UPDATES: at_telegram.updates,
    Check.CHATS: at_telegram.chats,
    Check.KEY: at_stripe.key,
    Check.PERMISSIONS: at_stripe.permissions,
    Check.WEBHOOK: at_stripe.webhook,
    Check.DELIVERY: at_stripe.delivery,
    Check.ADDRESS: public.address,
    Check.DATABASE: machine.database,
    Check.CLOCK: at_stripe.clock,
    Check.DISK: machine.disk,
    Check.BACKUP: machine.backup,
    Check.RETRIES: at_stripe.retries,
}


async def from_inside(settings: Settings, clock: Clock) -> list[Finding]:
    """For the process that serves, whose database is open."""
    return await _examine(settings, clock, await records.read(clock.now()))


async def from_outside(settings: Settings, clock: Clock) -> list[Finding]:
    async with AsyncExitStack() as stack:
        return await _examine(settings, clock, await _look_in(stack, settings, clock))


async def _look_in(stack: AsyncExitStack, settings: Settings, clock: Clock) -> records.Records | Sign | None:
    """Unlike `serve`, it neither makes a database nor migrates one."""
    try:
        with data.in_database(settings):
            applied = await dumping.applied_migrations(database.engine_for(settings.database))
            if set(applied) < migrating.known():
                return sign(Symptom.DATABASE_OLDER) if applied else None
            await stack.enter_async_context(database.opened(settings.database))
            if await Installation.exists():
                stack.enter_context(walls.within(await creators.house_id()))
            return await records.read(clock.now())
    except BadSettings as problem:
        return sign(Symptom.DATABASE_BROKEN, why=str(problem))


async def _examine(settings: Settings, clock: Clock, found: records.Records | Sign | None) -> list[Finding]:
    async with (
        telegram_client.connected(settings.bot_token, settings.telegram_api_url) as bot,
        stripe_client.connected(settings.stripe_secret_key, settings.stripe_api_url) as stripe,
    ):
        patient = Patient(settings, clock, bot, stripe, None if isinstance(found, Sign) else found)
        signs = dict(zip(Check, await asyncio.gather(*(_make(check, patient) for check in Check)), strict=True))
    if not isinstance(found, records.Records):
        signs[Check.DATABASE] = [found or sign(Symptom.NO_DATABASE, setting=settings.database_setting)]
    findings = [Finding(check, each) for check in Check for each in signs[check]]
    return sorted(findings, key=lambda finding: list(Severity).index(finding.severity))


async def _make(check: Check, patient: Patient) -> list[Sign]:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await _CHECKS[check](patient)
    except TimeoutError:
        return [sign(Symptom.TOO_SLOW)]
    except telegram_client.TokenRejected:
        return [sign(Symptom.NEEDS_TOKEN)]
    except KeyRejected:
        return [sign(Symptom.NEEDS_KEY)]
    except (TryLater, *telegram_client.REFUSALS):
        return [sign(Symptom.TELEGRAM_SILENT if check in _AT_TELEGRAM else Symptom.STRIPE_SILENT)]
    except (NoRecords, *database.ERRORS):
        return [sign(Symptom.NEEDS_RECORDS)]
