"""Connected accounts: made through Accounts v2, and described to v1 as well."""

from datetime import UTC, datetime

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model.resources import Account, Json
from sandbox.stripe.model.store import Store

_COUNTRIES = frozenset(
    "AE AT AU BE BG BR CA CH CY CZ DE DK EE ES FI FR GB GI GR HK HR HU IE IT JP LI LT LU LV MT MX MY NL "  # noqa: SIM905
    "NO NZ PL PT RO SE SG SI SK TH US".split()
)
_STATUS_DETAILS = {
    "pending": {"code": "requirements_pending_verification", "resolution": "no_resolution"},
    "restricted": {"code": "requirements_past_due", "resolution": "provide_info"},
    "unsupported": {"code": "unsupported_country", "resolution": "no_resolution"},
}
_DISABLED_REASONS = {
    "pending": "requirements.pending_verification",
    "restricted": "requirements.past_due",
    "unsupported": "other",
}
_REQUIREMENT = "external_account"


def create(platform: Store, country: str, fields: Json) -> Store:
    store = platform.connect()
    store.account = Account(
        dict.fromkeys(("contact_email", "contact_phone", "display_name")) | fields,
        id=store.account_id,
        object=Account.kind,
        applied_configurations=["merchant"],
        closed=False,
        created=timestamp(platform.now),
        dashboard="full",
        livemode=platform.livemode,
    )
    store.account.country = country
    store.account.card_payments = "restricted" if country in _COUNTRIES else "unsupported"
    return store


def reach(platform: Store, account_id: str) -> Store:
    """The account that a `Stripe-Account` header names. With none, it is the platform's own."""
    if account_id in ("", platform.account_id):
        return platform
    store = platform.connected.get(account_id)
    if store is None or store.disconnected:
        message = (
            f"The provided key does not have access to account '{account_id}' (or that account does not exist). "
            "Application access may have been revoked."
        )
        raise Refusal(message, status=403, code="account_invalid")
    return store


def finish_onboarding(store: Store) -> None:
    account, seconds = _account(store), round(store.switches.review_minutes * 60)
    if account.card_payments == "restricted":
        set_status(store, "pending" if seconds else "active")
        account.reviewed_at = store.now + seconds if seconds else None


def set_status(store: Store, card_payments: str) -> None:
    account, before = _account(store), as_v1(store)
    if account.card_payments == "unsupported":
        raise Refusal(f"Stripe offers no card payments in {account.country}.")
    account.card_payments, account.reviewed_at = card_payments, None
    account.details_submitted |= card_payments != "restricted"
    store.touches += 1
    after = as_v1(store)
    previous = {field: value for field, value in before.items() if after[field] != value}
    if previous and store.switches.v2_accounts_emit_account_updated:
        store.emit("account.updated", after, previous)


def disconnect(store: Store) -> None:
    if store.disconnected:
        raise Refusal(f"Account {store.account_id} is disconnected already.")
    application = {"id": store.application, "object": "application", "name": "Stand-in Studio"}
    store.emit("account.application.deauthorized", application)
    _account(store).disconnected = True


def can_charge(store: Store) -> bool:
    return store.account is None or store.account.card_payments == "active"


def require_charges(store: Store) -> None:
    if not can_charge(store):
        raise Refusal(f"Your account cannot currently make {'live ' if store.livemode else ''}charges.")


def require_new_sales(store: Store) -> None:
    if store.switches.restriction_refuses == "creation":
        require_charges(store)


def as_v2(store: Store, include: list[str]) -> Json:
    """A part that is not named in `include` is null, whatever it holds."""
    account = _account(store)
    collectors = dict.fromkeys(("fees_collector", "losses_collector", "requirements_collector"), "stripe")
    parts = {
        "defaults": {"currency": None, "locales": None, "responsibilities": collectors},
        "future_requirements": {"entries": [], "summary": None},
        "identity": {"country": account.country, "entity_type": None},
        "requirements": _requirements(account),
    }
    shown = {name: part if name in include else None for name, part in parts.items()}
    return account | shown | {"configuration": _configuration(account, include)}


def as_v1(store: Store) -> Json:
    own = _own_account(store)
    if (account := store.account) is None:
        return own
    status, name = account.card_payments, account["display_name"]
    due = [_REQUIREMENT] if status == "restricted" else []
    return own | {
        "business_profile": own["business_profile"] | {"name": name},
        "capabilities": {"card_payments": status if status in ("active", "pending") else "inactive"},
        "charges_enabled": status == "active",
        "country": account.country,
        "details_submitted": account.details_submitted,
        "email": account["contact_email"],
        "metadata": account["metadata"],
        "payouts_enabled": status == "active",
        "requirements": {"currently_due": due, "past_due": due, "disabled_reason": _DISABLED_REASONS.get(status)},
        "settings": own["settings"] | {"dashboard": {"display_name": name, "timezone": "Etc/UTC"}},
    }


def timestamp(moment: int) -> str:
    """v2 writes its times in RFC 3339."""
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def _account(store: Store) -> Account:
    assert store.account is not None, "the platform is not a connected account"
    return store.account


def _configuration(account: Account, include: list[str]) -> Json | None:
    if not any(name.startswith("configuration.") for name in include):
        return None
    status = account.card_payments
    capability = {"status": status, "status_details": [] if status == "active" else [_STATUS_DETAILS[status]]}
    merchant = {"applied": True, "capabilities": {"card_payments": capability}}
    return {"customer": None, "merchant": merchant if "configuration.merchant" in include else None, "recipient": None}


def _requirements(account: Account) -> Json:
    if account.card_payments not in ("pending", "restricted"):
        return {"entries": [], "summary": {"minimum_deadline": None}}
    entry = {
        "awaiting_action_from": "stripe" if account.card_payments == "pending" else "user",
        "description": _REQUIREMENT,
        "errors": [],
        "impact": {"restricts_capabilities": None},
        "minimum_deadline": {"status": "past_due"},
        "requested_reasons": [{"code": "routine_onboarding"}],
    }
    return {"entries": [entry], "summary": {"minimum_deadline": {"status": "past_due", "time": None}}}


def _own_account(store: Store) -> Json:
    return {
        "id": store.account_id,
        "object": "account",
        "business_profile": {"name": "Stand-in Studio", "support_email": None, "url": None},
        "capabilities": {"card_payments": "active"},
        "charges_enabled": True,
        "country": "US",
        "default_currency": "usd",
        "details_submitted": True,
        "email": "owner@example.com",
        "payouts_enabled": True,
        "settings": {
            "branding": {},
            "card_payments": {},
            "dashboard": {"display_name": "Stand-in Studio", "timezone": "Etc/UTC"},
            "payments": {},
        },
        "type": "standard",
    }
