"""Making the checks. They run side by side, and one that cannot be made says so and stops no other."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial

from billing import creators
from billing.doctor import records
from billing.doctor.findings import Check, Finding, Severity, Sign, Symptom, sign
from billing.platform.values import CreatorView
from billing.ports import AccountLost, Clock, KeyRejected, TryLater
from billing.records import database, dumping, migrating, walls
from billing.records.models import Installation
from billing.stripe import client as stripe_client
from billing.stripe.setup import Scope
from bot import data
from bot.doctor import at_stripe, at_telegram, machine, public, tenant
from bot.doctor.patient import NoRecords, Patient
from bot.errors import BadSettings
from bot.settings import Settings
from bot.telegram import client as telegram_client
from bot.telegram.fleet import Fleet

Examination = Callable[[Patient], Awaitable[list[Sign]]]

PATIENCE_SECONDS = 45
_AT_TELEGRAM = Check.TOKEN, Check.UPDATES, Check.CHATS
_OF_AN_INSTALLATION: Mapping[Check, Examination] = {
    Check.TOKEN: at_telegram.token,
    Check.UPDATES: at_telegram.updates,
    Check.CHATS: at_telegram.chats,
    Check.KEY: at_stripe.key,
    Check.PERMISSIONS: at_stripe.permissions,
    Check.WEBHOOK: partial(at_stripe.webhook, Scope.OWN),
    Check.DELIVERY: at_stripe.delivery,
    Check.ADDRESS: public.address,
    Check.DATABASE: machine.database,
    Check.CLOCK: at_stripe.clock,
    Check.DISK: machine.disk,
    Check.BACKUP: machine.backup,
    Check.RETRIES: at_stripe.retries,
}
_OF_A_PLATFORM: Mapping[Check, Examination] = {
    **_OF_AN_INSTALLATION,
    Check.CONNECT: at_stripe.connect,
    Check.CONNECT_WEBHOOK: partial(at_stripe.webhook, Scope.CONNECT),
    Check.CONNECT_DELIVERY: at_stripe.connect_delivery,
}


async def from_inside(settings: Settings, clock: Clock, fleet: Fleet, creator: CreatorView) -> list[Finding]:
    """For the process that serves, within this creator's walls. Only the house sees the installation."""
    found = await records.read(clock.now())
    if creator.is_house:
        return await _examine(settings, clock, found)
    own: Mapping[Check, Examination] = {
        Check.ACCOUNT: partial(tenant.account, creator),
        Check.BOT: partial(tenant.bot, creator),
        Check.CHATS: at_telegram.chats,
        Check.RETRIES: at_stripe.retries,
        Check.WORK: tenant.work,
    }
    async with stripe_client.to_all_accounts(settings.stripe_secret_key, settings.stripe_api_url) as clients:
        patient = Patient(settings, clock, fleet.bot_for(creator.bot), clients, found, tenant=creator)
        return _worst_first(await _make_all(own, patient))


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
        stripe_client.to_all_accounts(settings.stripe_secret_key, settings.stripe_api_url) as clients,
    ):
        patient = Patient(settings, clock, bot, clients, None if isinstance(found, Sign) else found)
        signs = await _make_all(_OF_A_PLATFORM if patient.is_platform else _OF_AN_INSTALLATION, patient)
    if not isinstance(found, records.Records):
        signs[Check.DATABASE] = [found or sign(Symptom.NO_DATABASE, setting=settings.database_setting)]
    return _worst_first(signs)


def _worst_first(signs: Mapping[Check, list[Sign]]) -> list[Finding]:
    findings = [Finding(check, each) for check in Check for each in signs.get(check, ())]
    return sorted(findings, key=lambda finding: list(Severity).index(finding.severity))


async def _make_all(checks: Mapping[Check, Examination], patient: Patient) -> dict[Check, list[Sign]]:
    made = await asyncio.gather(*(_make(check, examine, patient) for check, examine in checks.items()))
    return dict(zip(checks, made, strict=True))


async def _make(check: Check, examine: Examination, patient: Patient) -> list[Sign]:
    """A tenant is told what stopped a check only if it is theirs to put right."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await examine(patient)
    except TimeoutError:
        return [sign(Symptom.TOO_SLOW)]
    except AccountLost:
        return [sign(Symptom.NEEDS_ACCOUNT)]
    except telegram_client.TokenRejected:
        return [sign(Symptom.NEEDS_TOKEN)]
    except KeyRejected:
        cause = Symptom.NEEDS_KEY
    except (TryLater, *telegram_client.REFUSALS):
        cause = Symptom.TELEGRAM_SILENT if check in _AT_TELEGRAM else Symptom.STRIPE_SILENT
    except (NoRecords, *database.ERRORS):
        cause = Symptom.NEEDS_RECORDS
    return [sign(Symptom.NEEDS_PLATFORM if patient.tenant else cause)]
