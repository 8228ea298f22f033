"""Everything that is held about one person, as one document."""

import json
from collections.abc import Mapping
from typing import Any

from tortoise.expressions import Q

from billing.records.models import (
    Adoptee,
    Alert,
    Application,
    Chat,
    ClaimCode,
    Digest,
    FormerCustomer,
    Gift,
    Intent,
    Invitation,
    Membership,
    Notice,
    Offer,
    Payment,
    Person,
    Plan,
    Promo,
    Record,
    Recovery,
    Redemption,
    Rehearsal,
    Seat,
    StarPayment,
    StarSubscription,
    Stay,
    Teammate,
    TimelineEntry,
    Unreachable,
    WebPurchase,
)
from billing.records.values import to_json

_OWN, _BY_MEMBERSHIP = ("person_id",), ("membership__person_id",)
SECTIONS: Mapping[str, tuple[type[Record], tuple[str, ...]]] = {
    "person": (Person, ("id",)),
    "memberships": (Membership, _OWN),
    "payments": (Payment, _BY_MEMBERSHIP),
    "payments_in_stars": (StarPayment, _BY_MEMBERSHIP),
    "subscriptions_in_stars": (StarSubscription, _BY_MEMBERSHIP),
    "failed_renewals": (Recovery, _BY_MEMBERSHIP),
    "requests_to_stripe": (Intent, _BY_MEMBERSHIP),
    "promo_codes_used": (Redemption, _BY_MEMBERSHIP),
    "gifts": (Gift, ("giver_id", *_BY_MEMBERSHIP)),
    "adopted_subscriptions": (Adoptee, _OWN),
    "purchases_on_the_web": (WebPurchase, ("claimant_id",)),
    "former_stripe_customers": (FormerCustomer, _BY_MEMBERSHIP),
    "claim_codes": (ClaimCode, _OWN),
    "stays": (Stay, _BY_MEMBERSHIP),
    "seats": (Seat, _OWN),
    "timeline": (TimelineEntry, _OWN),
    "notices": (Notice, _BY_MEMBERSHIP),
    "alerts": (Alert, _OWN),
    "unreachable": (Unreachable, _OWN),
    "team": (Teammate, _OWN),
    "team_invitations": (Invitation, ("inviter_id", "guest_id")),
    "rehearsals": (Rehearsal, ("owner_id", "guest_id")),
    "digests": (Digest, _OWN),
    "applications": (Application, _OWN),
}
"""Each table that refers to a person, and the ways in which it does."""
_NAMED: Mapping[str, tuple[type[Record], tuple[str, ...]]] = {
    "offer": (Offer, ("name",)),
    "chat": (Chat, ("title",)),
    "plan": (Plan, ("amount_minor", "currency", "interval", "days")),
    "promo": (Promo, ("code",)),
}
"""What their rows point to, so that no id is a riddle."""
_WORKERS = {"lane", "due_at", "wakes", "failures"}
_SECRETS = {"key", "token", "digest"}
_OTHER_PEOPLES = {"actor_id", "messages"}


async def document(telegram_id: int) -> bytes:
    person = await Person.get(telegram_id=telegram_id)
    held = {name: await _rows(model, ways, person) for name, (model, ways) in SECTIONS.items()}
    rows = [row for section in held.values() for row in section]
    for name, (model, columns) in _NAMED.items():
        ids = {row.get(f"{name}_id") for row in rows} - {None}
        held[f"{name}s"] = await model.filter(id__in=ids).order_by("id").values("id", *columns)
    return json.dumps(to_json(held), ensure_ascii=False, indent=2).encode()


async def _rows(model: type[Record], ways: tuple[str, ...], person: Person) -> list[dict[str, Any]]:
    theirs = Q(**dict.fromkeys(ways, person.id), join_type="OR")
    left_out = _WORKERS | _SECRETS | _OTHER_PEOPLES
    rows = await model.filter(theirs).order_by("id").values()
    return [{column: value for column, value in row.items() if column not in left_out} for row in rows]
