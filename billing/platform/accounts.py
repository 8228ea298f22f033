"""A creator's Stripe account: opening it, and following whether it can take cards."""

from datetime import datetime
from enum import StrEnum, auto

from billing import creators
from billing.errors import Denied, Why
from billing.operations import holds
from billing.platform import errands, overseeing
from billing.platform.values import AccountInfo, AccountState, CreatorView, ErrandKind
from billing.ports import Refused
from billing.records.database import atomic, change
from billing.records.models import Offer
from billing.roster import people
from billing.services import Services
from billing.views import HoldReason
from billing.work.lease import holding

START = "stripe"
"""The payload of the link by which Stripe sends a creator back to the bot."""
LONGEST_NAME = 64
_HOLDS = {
    AccountState.RESTRICTED: HoldReason.ACCOUNT_RESTRICTED,
    AccountState.DISCONNECTED: HoldReason.ACCOUNT_DISCONNECTED,
}


class AccountRefusal(StrEnum):
    IN_USE = auto()


def require(creator: CreatorView) -> None:
    if creator.stripe_account is None:
        raise Denied(Why.NO_ACCOUNT)


async def open_(services: Services, email: str, country: str) -> Refused | None:
    """One whose answer is lost stays empty and unused, so this needs no key."""
    async with holding(services, errands.lane_of(ErrandKind.CHECK_ACCOUNT)):
        creator = await creators.row()
        if creator.stripe_account is None:
            labels = {"doorkeep_installation": services.installation_id, "doorkeep_creator": str(creator.id)}
            opened = await services.platform.accounts.create(creator.name, email, country, labels)
            if isinstance(opened, Refused):
                return opened
            await change(
                creator, stripe_account=opened, account_state=AccountState.ONBOARDING, events_read_at=services.now()
            )
    return None


async def abandon(services: Services) -> None:
    """For one that was opened in the wrong country, say. An offer's ids would mean nothing in another."""
    async with holding(services, errands.lane_of(ErrandKind.CHECK_ACCOUNT)):
        if not await can_be_abandoned(await creators.in_hand()):
            raise Denied(AccountRefusal.IN_USE)
        await _forget(services.now())


async def can_be_abandoned(creator: CreatorView) -> bool:
    return creator.account_state not in (AccountState.NONE, AccountState.READY) and not await Offer.exists()


async def onboarding_link(services: Services, creator: CreatorView) -> str | None:
    """If Stripe has anything to ask of them."""
    if creator.stripe_account and creator.account_state in (AccountState.ONBOARDING, AccountState.RESTRICTED):
        return await services.platform.accounts.onboarding_link(
            creator.stripe_account, services.links.shared_bot(START)
        )
    return None


async def as_it_stands(services: Services, asker_id: int) -> CreatorView:
    """By a fresh read, since coming back from Stripe's form proves nothing."""
    services.throttle.count(asker_id, services.now())
    async with holding(services, errands.lane_of(ErrandKind.CHECK_ACCOUNT)):
        if await _read(services):
            await errands.send(ErrandKind.CHECK_ACCOUNT, services.now())
    return await creators.in_hand()


async def check_soon(services: Services) -> None:
    """A chore, in case the event was lost."""
    if services.creator.stripe_account:
        await errands.send(ErrandKind.CHECK_ACCOUNT, services.now())
        services.work_arrived.set()


async def check(services: Services) -> None:
    await _read(services)
    creator = await creators.row()
    if creator.account_state is not creator.account_state_told:
        await _tell(services, creators.view_of(creator), creator.account_state_told)
        await change(creator, account_state_told=creator.account_state)


async def _read(services: Services) -> bool:
    """Says whether its state changed."""
    if account_id := (await creators.row()).stripe_account:
        return await _record(await services.platform.accounts.read(account_id), services.now())
    return False


@atomic
async def _record(info: AccountInfo | None, now: datetime) -> bool:
    creator = await creators.row()
    before, after = creator.account_state, _state_of(info, creator.account_state)
    await change(creator, account_state=after, name=(info and info.name[:LONGEST_NAME]) or creator.name)
    await _hold_while(after, now)
    return after is not before


def _state_of(info: AccountInfo | None, before: AccountState) -> AccountState:
    if info is None:
        return AccountState.DISCONNECTED
    if info.takes_cards:
        return AccountState.READY
    return before if before is AccountState.ONBOARDING else AccountState.RESTRICTED


async def _hold_while(state: AccountState, now: datetime) -> None:
    for cause, reason in _HOLDS.items():
        await holds.keep_cut_off(reason, now, while_=state is cause)


@atomic
async def _forget(now: datetime) -> None:
    none = dict.fromkeys(["account_state", "account_state_told"], AccountState.NONE)
    await change(await creators.row(), stripe_account=None, wallet_domain="", **none)
    await _hold_while(AccountState.NONE, now)


async def _tell(services: Services, creator: CreatorView, last_told: AccountState) -> None:
    """Bad news reaches the creator's team as an alert."""
    if creator.account_state is AccountState.READY:
        for owner in await people.owners():
            await services.office.tell_of_account(creator, owner, as_operator=False)
    if creator.account_state in _HOLDS or last_told in _HOLDS:
        for operator in await overseeing.operators(services):
            await services.office.tell_of_account(creator, operator, as_operator=True)
