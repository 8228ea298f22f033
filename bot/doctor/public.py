"""Whether the public address leads to this very installation."""

from contextlib import suppress

import aiohttp
from aiohttp import web
from yarl import URL

from billing.doctor import records
from billing.doctor.findings import Sign, Symptom, sign
from bot.doctor.patient import NoRecords, Patient
from bot.settings import LOOPBACK

PULSE = "/healthz/pulse"
TIMEOUT_SECONDS = 10
_PREFIX = b"doorkeep "


async def answer_with_pulse(_: web.Request) -> web.Response:
    return web.Response(body=_PREFIX + (await records.pulse()).encode(), headers={"Cache-Control": "no-store"})


async def address(patient: Patient) -> list[Sign]:
    settings = patient.settings
    try:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS)) as http:
            found = await _who_answers(patient, http) or await _health(patient, http)
    except aiohttp.ClientConnectorDNSError:
        found = sign(Symptom.ADDRESS_UNRESOLVED, url=settings.public_url)
    except aiohttp.ClientSSLError:
        found = sign(Symptom.ADDRESS_UNTRUSTED, url=settings.public_url)
    except (aiohttp.ClientError, TimeoutError):
        found = sign(Symptom.ADDRESS_SILENT, url=settings.public_url)
    stripe_is_local = host_of(settings.stripe_api_url or "") in LOOPBACK
    if host_of(settings.public_url) in LOOPBACK and not stripe_is_local:
        return [found, sign(Symptom.ADDRESS_LOCAL, url=settings.public_url)]
    return [found]


def host_of(url: str) -> str:
    """The rest of somebody else's address may hold a secret. A bot's token often does."""
    with suppress(ValueError):
        return URL(url).host or "?"
    return "?"


async def _who_answers(patient: Patient, http: aiohttp.ClientSession) -> Sign | None:
    """None if we do. Stripe and Telegram follow no redirect, so neither does this."""
    url = patient.settings.public_url
    before = patient.found and await records.pulse()
    async with http.get(url + PULSE, allow_redirects=False) as reply:
        body = await reply.content.read(100)
    if reply.status != 200 or not body.startswith(_PREFIX):
        return sign(Symptom.ADDRESS_NOT_DOORKEEP, url=url, status=reply.status)
    if not before:
        raise NoRecords
    ours = body in (_PREFIX + pulse.encode() for pulse in (before, await records.pulse()))
    return None if ours else sign(Symptom.ADDRESS_ANOTHERS, url=url)


async def _health(patient: Patient, http: aiohttp.ClientSession) -> Sign:
    url = patient.settings.public_url
    async with http.get(f"{url}/healthz", allow_redirects=False) as reply:
        return sign(Symptom.ADDRESS_RIGHT, url=url) if reply.ok else sign(Symptom.UNHEALTHY, url=str(reply.url))
