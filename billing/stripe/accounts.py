"""Creators' accounts, through Connect: v2, with a full Dashboard. Stripe collects fees and bears losses."""

import stripe

from billing.platform.values import AccountInfo
from billing.ports import Reason, Refused
from billing.stripe.errors import answered, code_of, is_disconnection
from billing.stripe.objects import dig


class StripeAccounts:
    def __init__(self, client: stripe.StripeClient) -> None:
        self._client = client

    async def create(self, name: str, email: str, country: str, labels: dict[str, str]) -> str | Refused:
        with answered():
            try:
                account = await self._client.v2.core.accounts.create_async(
                    {
                        "contact_email": email,
                        "display_name": name,
                        "metadata": labels,
                        "dashboard": "full",
                        "identity": {"country": country.lower()},
                        "defaults": {"responsibilities": {"fees_collector": "stripe", "losses_collector": "stripe"}},
                        "configuration": {"merchant": {"capabilities": {"card_payments": {"requested": True}}}},
                    }
                )
            except (stripe.InvalidRequestError, stripe.PermissionError) as refusal:
                return Refused(Reason.OTHER, _reason_for(refusal))
        return account.id

    async def onboarding_link(self, account_id: str, back_to: str) -> str:
        with answered():
            link = await self._client.v2.core.account_links.create_async(
                {
                    "account": account_id,
                    "use_case": {
                        "type": "account_onboarding",
                        "account_onboarding": {"refresh_url": back_to, "return_url": back_to},
                    },
                }
            )
        return link.url

    async def read(self, account_id: str) -> AccountInfo | None:
        with answered():
            try:
                account = await self._client.v2.core.accounts.retrieve_async(
                    account_id, {"include": ["configuration.merchant"]}
                )
            except stripe.StripeError as error:
                if is_disconnection(error) or error.http_status == 404:
                    return None
                raise
        if dig(account, "closed"):
            return None
        cards = dig(account, "configuration", "merchant", "capabilities", "card_payments", "status")
        return AccountInfo(dig(account, "display_name") or "", takes_cards=cards == "active")


def _reason_for(refusal: stripe.StripeError) -> str:
    """A refusal for want of a permission quotes part of the key."""
    code = code_of(refusal) or "permission denied"
    return code if isinstance(refusal, stripe.PermissionError) else refusal.user_message or code
