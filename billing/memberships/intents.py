"""Write the intent, make the call, write the outcome."""

import secrets
from datetime import datetime
from typing import get_args

from billing.memberships import sources
from billing.records.database import atomic, change
from billing.records.lookups import find
from billing.records.models import Intent, Membership
from billing.records.values import from_json, to_json
from billing.roster import timeline
from billing.rules.actions import Action, Attempt, Outcome
from billing.rules.ledger import Ledger
from billing.rules.settling import settle
from billing.services import Services

_ACTIONS: dict[str, type[Action]] = {kind.__name__: kind for kind in get_args(Action)}


async def perform(services: Services, membership: Membership, action: Action) -> Outcome:
    """Call straight after a review, which has settled every intent that is too old to replay."""
    call = await sources.call_for(services, membership, action)
    intent, replay = await _intend(membership, action, services.now())
    outcome = await call(intent.key)
    if replay and outcome is Outcome.NOT_MADE:
        return Outcome.UNKNOWN  # That the replay was turned away says nothing about the first call.
    await _record(membership, intent, outcome, services.now())
    return outcome


async def settled_attempts(membership: Membership, ledger: Ledger, now: datetime) -> tuple[Attempt, ...]:
    """What we have asked of the collector, after letting this read settle the calls that got no answer."""
    intents = await _made(membership)
    for intent in intents:
        if intent.outcome is Outcome.UNKNOWN:
            await _record(membership, intent, settle(_attempt(intent), ledger, now), now)
    return tuple(map(_attempt, intents))


async def attempts_of(membership: Membership) -> tuple[Attempt, ...]:
    return tuple(map(_attempt, await _made(membership)))


async def _made(membership: Membership) -> list[Intent]:
    return [each for each in await find(Intent, membership_id=membership.id) if each.outcome is not Outcome.NOT_MADE]


@atomic
async def _intend(membership: Membership, action: Action, now: datetime) -> tuple[Intent, bool]:
    for intent in await Intent.filter(membership=membership, outcome=Outcome.UNKNOWN):
        if _attempt(intent).action == action:
            return intent, True
    kind, key = type(action).__name__, secrets.token_hex(16)
    return await Intent.create(membership=membership, kind=kind, details=to_json(action), key=key, at=now), False


@atomic
async def _record(membership: Membership, intent: Intent, outcome: Outcome, now: datetime) -> None:
    if outcome is not intent.outcome:
        await change(intent, outcome=outcome)
        by = membership.person.telegram_id if intent.details.get("by_member") else None
        await timeline.note(membership, now, f"{intent.kind}: {outcome}", intent.details.get("cause"), by)


def _attempt(intent: Intent) -> Attempt:
    return Attempt(from_json(_ACTIONS[intent.kind], intent.details), intent.at, intent.outcome)
