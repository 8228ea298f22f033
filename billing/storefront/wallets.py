"""Stripe shows Apple Pay and Google Pay only on a domain that is registered with the account that is paid."""

import structlog

from billing import creators
from billing.platform.values import AccountState
from billing.records.database import change
from billing.services import Services

log = structlog.get_logger()


async def register_domain(services: Services) -> None:
    """A chore, so that a visit makes nothing in Stripe. Cards work without it."""
    if services.mailer is None or services.creator.account_state is not AccountState.READY:
        return
    creator, domain = await creators.row(), services.links.domain
    if creator.wallet_domain == domain:
        return
    if refused := await services.collector.register_domain(domain):
        log.warning("wallets are off on the storefront", creator=creator.id, why=refused.detail)
    else:
        await change(creator, wallet_domain=domain)
