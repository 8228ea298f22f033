"""Limits on what anyone at all can try, against card testing and floods of email."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from billing.errors import Denied
from billing.records.database import atomic, change
from billing.records.models import WebAttempt
from billing.storefront.values import Act, ShopRefusal
from billing.tokens import digest

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
Most = Mapping[timedelta, int]

BY_NETWORK: Mapping[Act, Most] = {
    Act.START: {HOUR: 20, DAY: 60},
    Act.PAY: {HOUR: 10, DAY: 30},
    Act.ASK_FOR_LINK: {HOUR: 10, DAY: 30},
}
BY_MAILBOX: Mapping[Act, Most] = {
    Act.START: {HOUR: 10, DAY: 30},
    Act.PAY: {HOUR: 6, DAY: 15},
    Act.ASK_FOR_LINK: {HOUR: 3, DAY: 6},
}
BY_OFFER: Mapping[Act, Most] = {
    Act.START: {HOUR: 2000, DAY: 10_000},
    Act.PAY: {HOUR: 100, DAY: 400},
    Act.ASK_FOR_LINK: {HOUR: 500, DAY: 2000},
}


@atomic
async def count(act: Act, offer_code: str, network: str, address: str, now: datetime) -> None:
    """One that is refused is not counted, so one network cannot use up an offer's."""
    whose = {"network": digest(network), "mailbox": _mailbox(address), "offer_code": offer_code}
    for column, limits, refusal in (
        ("network", BY_NETWORK, ShopRefusal.BUSY_NETWORK),
        ("mailbox", BY_MAILBOX, ShopRefusal.BUSY_MAILBOX),
        ("offer_code", BY_OFFER, ShopRefusal.BUSY_OFFER),
    ):
        for period, most in limits[act].items():
            if await WebAttempt.filter(act=act, at__gt=now - period, **{column: whose[column]}).count() >= most:
                raise Denied(refusal)
    await WebAttempt.create(None, act=act, at=now, **whose)


async def excuse(offer_code: str, address: str) -> None:
    """The attempts that made a purchase do not count against its offer, or a good launch would close it."""
    theirs = WebAttempt.filter(offer_code=offer_code, mailbox=_mailbox(address)).order_by("-id")
    for act in (Act.START, Act.PAY):
        if latest := await theirs.filter(act=act).first():
            await change(latest, offer_code=None)


def _mailbox(address: str) -> str:
    """Most mail servers ignore whatever follows a plus, and the largest ignores dots."""
    name, _, domain = address.lower().rpartition("@")
    return digest(f"{name.partition('+')[0].replace('.', '')}@{domain}")
