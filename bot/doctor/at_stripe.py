"""The key, Connect, the webhooks, the clock and the retry settings."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from billing.doctor import records
from billing.doctor.findings import Sign, Symptom, gathered, sign
from billing.ports import AccountLost, TryLater
from billing.rules.inference import Fight, Inferred, LastStep, fight_with, infer
from billing.stripe import inspecting
from billing.stripe.inspecting import Delivery, Endpoint
from billing.stripe.permissions import FOR_A_PLATFORM, NEEDED, ON_CONNECTED_ACCOUNTS, Permission, lacking
from billing.stripe.setup import Scope
from bot.doctor.patient import NoRecords, Patient
from bot.doctor.public import host_of
from bot.serving.webhooks import STRIPE_WEBHOOK

MOST_SKEW = timedelta(minutes=1)
PROMPTLY = timedelta(minutes=1)


async def key(patient: Patient) -> list[Sign]:
    if not (await inspecting.greet(patient.stripe)).key_accepted:
        return [sign(Symptom.KEY_REJECTED)]
    return [sign(Symptom.LIVE_KEY if patient.settings.live else Symptom.TEST_KEY)]


async def permissions(patient: Patient) -> list[Sign]:
    wanted = (*NEEDED, *FOR_A_PLATFORM) if patient.is_platform else NEEDED
    missing = await lacking(patient.stripe, wanted, live=patient.settings.live)
    return _lacks(missing, Symptom.LACKS_PERMISSIONS, Symptom.LACKS_EXTRAS) or [sign(Symptom.PERMITTED)]


async def connect(patient: Patient) -> list[Sign]:
    """Only a restricted key is tried on a creator's account, since the failed calls show in their log."""
    if not await inspecting.may_open_accounts(patient.stripe):
        return [sign(Symptom.ACCOUNTS_BLOCKED)]
    if not patient.settings.stripe_secret_key.startswith("rk_"):
        return [sign(Symptom.CONNECT_READY)]
    with suppress(AccountLost):
        if account_id := await _connected_account(patient):
            missing = await lacking(patient.clients.on(account_id), ON_CONNECTED_ACCOUNTS, live=patient.settings.live)
            signs = _lacks(missing, Symptom.LACKS_ON_CONNECTED, Symptom.LACKS_EXTRAS_ON_CONNECTED)
            return signs or [sign(Symptom.CONNECT_READY)]
    return [sign(Symptom.CONNECT_UNTRIED)]


async def clock(patient: Patient) -> list[Sign]:
    asked_at = patient.clock.now()
    if (theirs := (await inspecting.greet(patient.stripe)).time) is None:
        raise TryLater("Stripe's answer had no date")
    skew = max(asked_at - theirs, theirs - patient.clock.now())
    if skew > MOST_SKEW:
        return [sign(Symptom.CLOCK_WRONG, count=round(skew / timedelta(minutes=1)))]
    return [sign(Symptom.CLOCK_RIGHT)]


async def webhook(scope: Scope, patient: Patient) -> list[Sign]:
    everyones = await inspecting.endpoints(patient.stripe, patient.settings.stripe_webhook_secret)
    if ours := _ours(patient, scope, everyones):
        return list(_wrong_with(ours)) or [sign(Symptom.WEBHOOK_RIGHT if ours.secret_held else Symptom.WEBHOOK_BY_HAND)]
    if moved := next((each for each in everyones if each.scope is scope and each.secret_held), None):
        return [sign(Symptom.WEBHOOK_ELSEWHERE, host=host_of(moved.url), url=_address(patient))]
    return [sign(Symptom.WEBHOOK_MISSING, url=_address(patient))]


async def delivery(patient: Patient) -> list[Sign]:
    everyones = await inspecting.endpoints(patient.stripe, patient.settings.stripe_webhook_secret)
    ours = _ours(patient, Scope.OWN, everyones)
    if ours is None or not ours.enabled:
        return [sign(Symptom.NEEDS_WEBHOOK)]
    last = await inspecting.last_delivery(patient.stripe, ours, patient.clock.now())
    deaf = [each for each in everyones if each.url == ours.url and each.scope is Scope.CONNECT]
    others = sum(each.enabled for each in everyones if each not in deaf) - 1
    return [await _judge(patient, last, others)]


async def connect_delivery(patient: Patient) -> list[Sign]:
    everyones = await inspecting.endpoints(patient.stripe, patient.settings.stripe_webhook_secret)
    ours, last = _ours(patient, Scope.CONNECT, everyones), None
    if ours is None or not ours.enabled:
        return [sign(Symptom.NEEDS_WEBHOOK)]
    with suppress(AccountLost):
        if account_id := await _connected_account(patient):
            last = await inspecting.last_delivery(patient.clients.on(account_id), ours, patient.clock.now())
    return [await _judge(patient, last, others=math.inf)]  # A creator can have endpoints that we cannot list.


async def retries(patient: Patient) -> list[Sign]:
    seen = [
        await inspecting.sighting(patient.stripe, invoice_id, stopped_by_us=stopped)
        for invoice_id, stopped in patient.records.failed_invoices.items()
    ]
    inferred = infer(filter(None, seen))
    if inferred.retries is None and inferred.last_step is None:
        return [sign(Symptom.RETRIES_UNSEEN)]
    return [*_schedule(inferred, patient.records.renewing), _last_step(inferred, patient.records.renewing)]


def _lacks(missing: list[Permission], needed: Symptom, extra: Symptom) -> list[Sign]:
    return gathered((extra if each.only_for else needed, str(each)) for each in missing)


async def _connected_account(patient: Patient) -> str | None:
    if patient.found is None:
        raise NoRecords
    return await records.connected_account()


def _schedule(inferred: Inferred, offers: list[records.RenewingOffer]) -> list[Sign]:
    fights = gathered(
        (Symptom[fight.name], offer.name)
        for offer in offers
        for fight in Fight
        if any(fight_with(inferred, policy, interval) is fight for interval, policy in offer.policies.items())
    )
    otherwise = {True: Symptom.RETRIES_ON, False: Symptom.RETRIES_OFF_UNUSED, None: Symptom.RETRIES_UNSEEN}
    return fights or [sign(otherwise[inferred.retries])]


def _last_step(inferred: Inferred, offers: list[records.RenewingOffer]) -> Sign:
    match inferred.last_step:
        case None:
            return sign(Symptom.LAST_STEP_UNSEEN)
        case LastStep.NOTHING:
            return sign(Symptom.LEAVES_PAST_DUE)
        case step:
            return sign(Symptom[step.name], (offer.name for offer in offers))


def _address(patient: Patient) -> str:
    return patient.settings.public_url + STRIPE_WEBHOOK


def _ours(patient: Patient, scope: Scope, everyones: list[Endpoint]) -> Endpoint | None:
    """The likeliest to work, if there are several at our address."""
    here = [each for each in everyones if each.scope is scope and each.url == _address(patient)]
    return max(here, key=lambda e: (e.secret_held is True, e.secret_held is None, e.enabled), default=None)


def _wrong_with(endpoint: Endpoint) -> Iterator[Sign]:
    if not endpoint.enabled:
        yield sign(Symptom.WEBHOOK_DISABLED)
    if endpoint.secret_held is False:
        yield sign(Symptom.WEBHOOK_SECRET_WRONG)
    if endpoint.lacks:
        yield sign(Symptom.WEBHOOK_LACKS_EVENTS, endpoint.lacks)
    if endpoint.version != inspecting.API_VERSION:
        yield sign(Symptom.WEBHOOK_VERSION, version=inspecting.API_VERSION)


async def _judge(patient: Patient, last: Delivery | None, others: float) -> Sign:
    """`others` is the most endpoints beside ours that the event can have been for."""
    if last is None:
        return sign(Symptom.NOTHING_SENT)
    arrived = not last.failing or (last.failing <= others and await _came_promptly(patient, last))
    return sign(Symptom.DELIVERED if arrived else Symptom.UNDELIVERED, at=last.at)


async def _came_promptly(patient: Patient, last: Delivery) -> bool:
    """Then the endpoint that is failing is another's. What we fetch from the list of events comes later."""
    heard_at = patient.found and await records.heard_of(last.event_id)
    return bool(heard_at and heard_at - last.at <= PROMPTLY)
