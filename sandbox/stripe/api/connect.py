"""Connected accounts, and the links that onboard them."""

import re

from sandbox.stripe.api.routing import Call, endpoint
from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.model import accounts
from sandbox.stripe.model.resources import Account, AccountLink, Json
from sandbox.stripe.model.store import Store

LINK_LIFETIME = 5 * 60
_MODELLED_SETUP = {
    "configuration": {"merchant": {"capabilities": {"card_payments": {"requested": True}}}},
    "dashboard": "full",
    "defaults": {"responsibilities": {"fees_collector": "stripe", "losses_collector": "stripe"}},
}


@endpoint(
    "POST /v2/core/accounts",
    Account.kind,
    "Create",
    "configuration.merchant.capabilities.card_payments.requested contact_email dashboard defaults.responsibilities "
    "display_name identity.country include metadata",
)
def create_account(call: Call) -> Json:
    _require_access(call)
    for param, value in _MODELLED_SETUP.items():
        if call.params.get(param) != value:
            raise not_modelled(f"accounts whose `{param}` is not {value}")
    _check_email(call)
    fields = call.pick("contact_email", "display_name") | {"metadata": call.metadata()}
    return accounts.as_v2(accounts.create(call.store, _country(call), fields), call.params.get("include", []))


@endpoint("GET /v2/core/accounts/:id", Account.kind, "Retrieve", "include")
def retrieve_account(call: Call) -> Json:
    return accounts.as_v2(_connected(call, call.subject_id), call.params.get("include", []))


@endpoint(
    "POST /v2/core/account_links", AccountLink.kind, "Create", "account use_case.account_onboarding use_case.type"
)
def create_link(call: Call) -> Json:
    store, use_case = _connected(call, call.params["account"]), call.params["use_case"]
    _check_use_case(call, use_case)
    link = store.add(AccountLink, account=store.account_id, use_case=use_case, expires_at=store.now + LINK_LIFETIME)
    times = {field: accounts.timestamp(link[field]) for field in ("created", "expires_at")}
    shown = {field: value for field, value in link.items() if field != "id"}
    return shown | times | {"url": f"{store.url}/onboarding/{link.id}"}


def _require_access(call: Call) -> None:
    if call.store.account is not None:
        raise not_modelled("Accounts v2 on behalf of a connected account")
    if call.store.switches.accounts_v2_access_blocked:
        raise Refusal("Accounts v2 is not enabled for your platform.", code="accounts_v2_access_blocked")


def _connected(call: Call, account_id: str) -> Store:
    _require_access(call)
    if account_id in ("", call.store.account_id):
        raise not_modelled("the platform's own account in Accounts v2")
    return accounts.reach(call.store, account_id)


def _country(call: Call) -> str:
    country: str | None = call.params.get("identity", {}).get("country")
    if country is None:
        message = "The field identity.country is required before setting configuration.merchant."
        raise Refusal(message, code="identity_country_required")
    if not re.fullmatch(r"[A-Za-z]{2}", country):
        raise Refusal("identity.country: it must be an ISO 3166-1 alpha-2 code.", code="invalid_fields")
    return country.upper()


def _check_email(call: Call) -> None:
    email = call.params.get("contact_email")
    if email is None and call.store.switches.merchant_needs_contact_email:
        message = "If configuration.merchant is supplied, the Account must have a contact email."
        raise Refusal(message, code="invalid_fields")
    if email is not None and not re.fullmatch(r"[^@\s]+@[^@\s]+\.[^@\s]+", email):
        raise Refusal(f"Invalid email address: {email}", code="email_invalid")


def _check_use_case(call: Call, use_case: Json) -> None:
    if use_case["type"] != "account_onboarding":
        raise not_modelled(f"links of the type `{use_case['type']}`")
    if "account_onboarding" not in use_case:
        raise Refusal("use_case.account_onboarding: it is required for this type.", code="invalid_fields")
    urls, scheme = use_case["account_onboarding"], "https" if call.store.livemode else "https?"
    for param in ("refresh_url", "return_url"):
        if param in urls and not re.fullmatch(rf"{scheme}://[^/\s]+\S*", urls[param]):
            raise Refusal(f"{param}: it must be a URL, and in live mode an HTTPS one.", code="invalid_fields")
