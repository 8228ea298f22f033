"""Proving that an email address is one's own, by a code sent to it.

Whoever asks learns nothing about the address: every request is kept, limited and answered alike, and the letter is
left to the worker, so that neither the time taken nor a mail server's failure shows whether one was due.
"""

import re
import secrets
import unicodedata
from datetime import datetime, timedelta

from tortoise.queryset import QuerySet

from billing.adopting.naming import mailbox_of
from billing.adopting.values import ClaimRefusal, Tie
from billing.errors import Denied
from billing.records.database import atomic, change
from billing.records.lookups import get
from billing.records.models import Adoptee, ClaimCode, Person
from billing.roster.emails import read_address
from billing.roster.people import profile_of
from billing.services import Services
from billing.tokens import digest

DIGITS = 8
LIFETIME = timedelta(minutes=15)
TRIES = 5
MOST_A_DAY = 5
"""For one person, and for one address."""
_DAY = timedelta(days=1)


@atomic
async def ask(services: Services, typed: str, telegram_id: int) -> str:
    """Gives the address as it was understood."""
    address, person, now = read_address(typed), await Person.get(telegram_id=telegram_id), services.now()
    mailbox, recent = mailbox_of(address), ClaimCode.filter(asked_at__gt=now - _DAY)
    if max(await recent.filter(person=person).count(), await recent.filter(mailbox=mailbox).count()) >= MOST_A_DAY:
        raise Denied(ClaimRefusal.TOO_MANY_CODES)
    await ClaimCode.create(
        person=person,
        mailbox=mailbox,
        asked_at=now,
        tries_left=TRIES,
        lane=f"mailbox:{services.creator.id}:{mailbox}",
        due_at=now,
    )
    services.work_arrived.set()
    return address


async def send(services: Services, request: ClaimCode) -> None:
    adoptee = await claimable_at(request.mailbox).select_related("offer").first()
    if not (services.mailer and adoptee and adoptee.email and request.person_id and _is_live(request, services.now())):
        return
    code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
    await change(request, digest=digest(code))
    language = profile_of(await get(Person, request.person_id)).language
    await services.mailer.send_code(code, adoptee.offer.name, adoptee.email, language)


async def proven_mailbox(typed: str, person: Person, now: datetime) -> str:
    """A code works once, and only for whoever asked for it. What cannot be a code costs no try."""
    code = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed))
    if not re.fullmatch(f"[0-9]{{{DIGITS}}}", code):
        raise Denied(ClaimRefusal.NOT_A_CODE)
    outcome = await _try(code, person, now)
    if isinstance(outcome, ClaimRefusal):
        raise Denied(outcome)
    return outcome.mailbox


def claimable_at(mailbox: str) -> QuerySet[Adoptee]:
    return Adoptee.filter(mailbox=mailbox, tie__in=(Tie.UNCLAIMED, Tie.DUPLICATE)).order_by("id")


async def forget_old(now: datetime) -> None:
    await ClaimCode.filter(asked_at__lte=now - _DAY, due_at=None).delete()


@atomic
async def _try(code: str, person: Person, now: datetime) -> ClaimCode | ClaimRefusal:
    """A refusal is returned, since raising it would roll the spent try back."""
    request = await ClaimCode.filter(person=person).order_by("-id").first()
    if request is None or not _is_live(request, now):
        return ClaimRefusal.DEAD_CODE
    right = secrets.compare_digest(request.digest or "", digest(code))
    await change(request, tries_left=0 if right else request.tries_left - 1)
    if right:
        return request
    return ClaimRefusal.WRONG_CODE if request.tries_left else ClaimRefusal.DEAD_CODE


def _is_live(request: ClaimCode, now: datetime) -> bool:
    return request.tries_left > 0 and now < request.asked_at + LIFETIME
