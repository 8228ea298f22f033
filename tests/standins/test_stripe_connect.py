"""Connected accounts: onboarding, what keeps them apart, their events and the platform's fees."""

import re
from dataclasses import replace
from datetime import timedelta

import aiohttp
import pytest
import stripe
from aiohttp import web

from sandbox.loopback import serving
from sandbox.stripe.model import timers
from tests.standins.stripe_shop import GOOD, RENEWAL, open_shop, shop_fixture  # noqa: F401

ACCOUNT = {
    "contact_email": "ada@example.com",
    "display_name": "Chess Lab",
    "dashboard": "full",
    "identity": {"country": "de"},
    "defaults": {"responsibilities": {"fees_collector": "stripe", "losses_collector": "stripe"}},
    "configuration": {"merchant": {"capabilities": {"card_payments": {"requested": True}}}},
    "metadata": {"creator": "7"},
}
URLS = {"refresh_url": "http://127.0.0.1/refresh", "return_url": "http://127.0.0.1/return"}
EVERY_PART = ["configuration.merchant", "defaults", "future_requirements", "identity", "requirements"]
RENEWED = RENEWAL + timedelta(hours=1)


async def connect(shop, onboarded=True, **changes):
    """The shop as it is with a new account's `Stripe-Account` header, and that account."""
    account = shop.standin.account((await shop.client().v2.core.accounts.create_async(ACCOUNT | changes)).id)
    if onboarded:
        account.finish_onboarding()
    return replace(shop, account=account.id), account


async def status_of(shop, account):
    read = await shop.client().v2.core.accounts.retrieve_async(account.id, {"include": EVERY_PART})
    return read.configuration.merchant.capabilities.card_payments.status


async def link_for(shop, account):
    use_case = {"type": "account_onboarding", "account_onboarding": URLS}
    return (await shop.client().v2.core.account_links.create_async({"account": account.id, "use_case": use_case})).url


async def subscribe(seller, **terms):
    customer = await seller.api.customers.create_async()
    card = await seller.api.payment_methods.attach_async("pm_card_visa", {"customer": customer.id})
    items = [{"price": await seller.price()}]
    return await seller.api.subscriptions.create_async(
        {"customer": customer.id, "items": items, "default_payment_method": card.id} | terms
    )


def fees(shop):
    return [(fee["amount"], fee["amount_refunded"]) for fee in shop.standin.all("application_fee")]


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
async def heard(shop):
    """What an ordinary endpoint and a Connect one have accepted."""
    heard, secrets = {"own": [], "connect": []}, {}

    async def receive(request):
        name, signature = request.match_info["name"], request.headers["Stripe-Signature"]
        heard[name].append(shop.client().construct_event(await request.read(), signature, secrets[name]).to_dict())
        return web.Response()

    app = web.Application()
    app.router.add_post("/{name}", receive)
    async with serving(app) as url:
        secrets["own"] = shop.standin.webhooks.add_endpoint(f"{url}/own")
        terms = {"url": f"{url}/connect", "enabled_events": ["*"], "connect": True}
        secrets["connect"] = (await shop.api.webhook_endpoints.create_async(terms)).secret
        yield heard


async def test_an_account_is_made_once_and_shows_only_what_is_included(shop):
    accounts = shop.client().v2.core.accounts
    made = await accounts.create_async(ACCOUNT, {"idempotency_key": "k"})
    shop.wait(days=2)
    assert (await accounts.create_async(ACCOUNT, {"idempotency_key": "k"})).id == made.id
    assert [account.id for account in shop.standin.accounts] == [made.id]
    assert (made.configuration, made.identity, made.metadata.creator) == (None, None, "7")
    read = await accounts.retrieve_async(made.id, {"include": ["identity"]})
    assert (read.configuration, read.identity.country) == (None, "DE")


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"identity": None}, "identity_country_required"),
        ({"identity": {"country": "Germany"}}, "invalid_fields"),
        ({"contact_email": None}, "invalid_fields"),
        ({"contact_email": "ada"}, "email_invalid"),
        ({"type": "standard"}, "invalid_fields"),
        ({"metadata": {"creator": 7}}, "invalid_fields"),
        ({"dashboard": "express"}, None),
    ],
)
async def test_a_bad_account_is_refused(shop, changes, code):
    with pytest.raises(stripe.InvalidRequestError) as refused:
        await connect(shop, **changes)
    assert (refused.value.code, shop.standin.accounts) == (code, [])


async def test_v2_can_be_blocked_and_does_not_replay_the_refusal(shop):
    shop.standin.switches.accounts_v2_access_blocked = True
    with pytest.raises(stripe.InvalidRequestError) as refused:
        await shop.client().v2.core.accounts.create_async(ACCOUNT, {"idempotency_key": "k"})
    assert refused.value.code == "accounts_v2_access_blocked"
    shop.standin.switches.accounts_v2_access_blocked = False
    await shop.client().v2.core.accounts.create_async(ACCOUNT, {"idempotency_key": "k"})


@pytest.mark.parametrize(("action", "status"), [("finish", "active"), ("later", "restricted")])
async def test_a_link_works_once_and_returns_either_way(shop, http, action, status):
    _, account = await connect(shop, onboarded=False)
    url = await link_for(shop, account)
    assert "Chess Lab" in await (await http.get(url, allow_redirects=False)).text()
    assert (await http.get(url, allow_redirects=False)).headers["Location"] == URLS["refresh_url"]
    left = await http.post(url, data={"action": action}, allow_redirects=False)
    assert (left.headers["Location"], await status_of(shop, account)) == (URLS["return_url"], status)


async def test_a_link_expires(shop, http):
    url = await link_for(shop, (await connect(shop, onboarded=False))[1])
    shop.wait(minutes=5)
    assert (await http.get(url, allow_redirects=False)).headers["Location"] == URLS["refresh_url"]


async def test_a_review_takes_time_and_some_countries_never_pass(shop):
    shop.standin.switches.review_minutes = 10
    (_, account), (_, abroad) = await connect(shop), await connect(shop, identity={"country": "AQ"})
    assert await status_of(shop, account) == "pending"
    shop.move_to(shop.standin.next_due())
    assert (await status_of(shop, account), await status_of(shop, abroad)) == ("active", "unsupported")


async def test_accounts_share_no_objects_keys_events_or_faults(shop):
    (ada, _), (bob, _) = await connect(shop), await connect(shop)
    made = [await each.api.customers.create_async({}, {"idempotency_key": "k"}) for each in (shop, ada, bob)]
    assert len({customer.id for customer in made}) == len(shop.standin.everywhere("customer")) == 3
    assert [record.account for record in shop.standin.requests[-3:]] == ["", ada.account, bob.account]
    for stranger in (shop, bob):
        with pytest.raises(stripe.InvalidRequestError, match="No such customer"):
            await stranger.api.customers.retrieve_async(made[1].id)
    shop.standin.faults.add("GET", "/events", account=bob.account)
    assert {event.account for event in (await ada.api.events.list_async()).data} == {ada.account}
    with pytest.raises(stripe.APIError):
        await bob.api.events.list_async()
    with pytest.raises(stripe.PermissionError):
        await replace(shop, account="acct_unknown").api.customers.list_async()


async def test_other_accounts_leave_the_platforms_ids_alone(shop):
    await (await connect(shop))[0].subscribe()
    async with open_shop() as alone:
        assert (await shop.subscribe()).id == (await alone.subscribe()).id


async def test_one_bank_declines_everywhere_and_each_dashboard_decides_what_follows(shop):
    (ada, strict), (bob, patient) = await connect(shop), await connect(shop)
    strict.switches.retry_days = ()
    await ada.subscribe()
    await bob.subscribe()
    shop.standin.bank.set(GOOD, "insufficient_funds")
    shop.move_to(RENEWED)
    assert [each["status"] for each in shop.standin.everywhere("subscription")] == ["canceled", "past_due"]
    first, renewal = patient.all("charge")
    assert patient.initiator_of(renewal["id"]) == "stripe"
    assert shop.standin.bank.dispute(first["id"]) == patient.all("dispute")[0]["id"]


async def test_idle_accounts_are_not_searched_for_timers(shop, monkeypatch):
    sellers = [await connect(shop) for _ in range(5)]
    await sellers[0][0].subscribe()
    assert shop.standin.next_due() == RENEWAL - timedelta(days=7)
    searched, earliest = [], timers.earliest
    monkeypatch.setattr(timers, "earliest", lambda store: searched.append(store.account_id) or earliest(store))
    sellers[0][1].switches.upcoming_days = None
    assert (shop.standin.next_due(), searched) == (RENEWAL, [shop.standin.id, sellers[0][1].id])


async def test_a_restricted_account_can_be_read_but_not_charged_for(shop):
    seller, account = await connect(shop)
    await seller.subscribe()
    secret = (await seller.checkout()).latest_invoice.confirmation_secret.client_secret
    account.restrict()
    assert "cannot currently make charges" in account.browser.confirm(secret, GOOD).message
    with pytest.raises(stripe.InvalidRequestError, match="cannot currently make charges"):
        await seller.checkout()
    shop.move_to(RENEWED)
    assert (len(account.all("charge")), account.all("subscription")[0]["status"]) == (1, "past_due")
    assert not (await seller.api.accounts.retrieve_current_async()).charges_enabled
    account.reinstate()
    shop.wait(days=1)
    assert account.all("subscription")[0]["status"] == "active"


async def test_each_endpoint_hears_only_its_own_side(shop, heard):
    seller, account = await connect(shop)
    await subscribe(seller, application_fee_percent=10)
    await shop.standin.webhooks.deliver()
    assert [(event["type"], "account" in event) for event in heard["own"]] == [("application_fee.created", False)]
    assert {event["account"] for event in heard["connect"]} == {account.id}
    assert heard["connect"][0]["type"] == "account.updated"
    connected, own = (await shop.api.webhook_endpoints.list_async()).data
    assert (connected.application[:3], own.application) == ("ca_", None)
    with pytest.raises(stripe.InvalidRequestError, match="unknown parameter: connect"):
        await shop.api.webhook_endpoints.update_async(own.id, {"connect": True})
    assert await shop.standin.webhooks.post(account.all("event")[0] | {"livemode": True}, connect=True) == 200
    assert heard["connect"][-1]["livemode"]


async def test_after_a_disconnection_renewals_and_fees_go_on_unheard(shop, heard):
    seller, account = await connect(shop)
    await subscribe(seller, application_fee_percent=10)
    account.disconnect()
    shop.move_to(RENEWED)
    await shop.standin.webhooks.deliver()
    assert (heard["connect"][-1]["type"], fees(shop)) == ("account.application.deauthorized", [(90, 0), (90, 0)])
    with pytest.raises(stripe.PermissionError) as refused:
        await seller.api.subscriptions.list_async()
    assert refused.value.error.code == "account_invalid"


async def test_live_mode_shows_on_events_and_objects():
    async with open_shop(mode="live") as shop:
        seller, _ = await connect(shop)
        await subscribe(seller, application_fee_percent=10)
        shop.move_to(RENEWED)
        assert "'livemode': False" not in repr(shop.standin.everywhere("event"))


async def test_a_percentage_is_taken_from_each_payment(shop):
    seller, account = await connect(shop)
    subscription = await subscribe(seller, application_fee_percent=2.5)
    await seller.api.subscriptions.update_async(subscription.id, {"application_fee_percent": 10})
    shop.move_to(RENEWED)
    assert [intent["application_fee_amount"] for intent in account.all("payment_intent")] == [23, 90]
    charge = await seller.api.charges.retrieve_async(account.all("charge")[0]["id"], {"expand": ["application_fee"]})
    (fee,) = (await shop.api.application_fees.list_async({"charge": charge.id, "expand": ["data.charge"]})).data
    assert (charge.application_fee.id, fee.amount, fee.account, fee.charge.amount) == (fee.id, 23, account.id, 900)


async def test_a_fee_needs_a_connected_account_and_a_sound_percentage(shop):
    seller, _ = await connect(shop)
    for caller, percent in ((shop, 10), (seller, 100.5), (seller, -1), (seller, 1.234)):
        with pytest.raises(stripe.InvalidRequestError, match="application_fee_percent"):
            await subscribe(caller, application_fee_percent=percent)


async def test_a_one_off_invoice_takes_an_amount_while_it_is_a_draft(shop):
    seller, account = await connect(shop)
    customer, invoices = (await seller.api.customers.create_async()).id, seller.api.invoices
    invoice = await invoices.create_async({"customer": customer, "currency": "eur", "application_fee_amount": 50})
    pricing = {"price": await seller.price(interval=None)}
    await seller.api.invoice_items.create_async({"customer": customer, "invoice": invoice.id, "pricing": pricing})
    await invoices.update_async(invoice.id, {"application_fee_amount": 70})
    await invoices.finalize_invoice_async(invoice.id)
    with pytest.raises(stripe.InvalidRequestError, match="draft"):
        await invoices.update_async(invoice.id, {"application_fee_amount": 80})
    account.browser.pay_hosted_invoice(invoice.id, GOOD)
    assert fees(shop) == [(70, 0)]


async def test_a_fee_goes_back_only_when_the_platform_says_so(shop):
    seller, account = await connect(shop)
    subscription = await subscribe(seller, application_fee_percent=10)
    charge = account.all("charge")[0]
    await seller.api.refunds.create_async({"charge": charge["id"], "amount": 100})
    account.dashboard.refund(subscription.latest_invoice, 100)
    assert fees(shop) == [(90, 0)]
    await seller.api.refunds.create_async({"charge": charge["id"], "amount": 300, "refund_application_fee": True})
    assert fees(shop) == [(90, 30)]
    assert (await shop.api.application_fees.refunds.create_async(charge["application_fee"])).amount == 60
    assert (await shop.api.application_fees.retrieve_async(charge["application_fee"])).refunded
    with pytest.raises(stripe.InvalidRequestError, match="already been refunded"):
        await shop.api.application_fees.refunds.create_async(charge["application_fee"])


async def test_a_fee_that_was_never_taken_cannot_be_refunded(shop):
    seller, account = await connect(shop)
    await subscribe(seller)
    with pytest.raises(stripe.InvalidRequestError, match="no application fee"):
        await seller.api.refunds.create_async(
            {"charge": account.all("charge")[0]["id"], "refund_application_fee": True}
        )


async def test_the_platform_cannot_change_a_subscription_that_it_did_not_make(shop):
    seller, account = await connect(shop)
    theirs = await seller.api.subscriptions.retrieve_async(account.dashboard.sell_something_else())
    assert (theirs.application, (await subscribe(seller)).application[:3]) == (None, "ca_")
    with pytest.raises(stripe.PermissionError):
        await seller.api.subscriptions.update_async(theirs.id, {"cancel_at_period_end": True})
    with pytest.raises(stripe.PermissionError):
        await seller.api.subscriptions.cancel_async(theirs.id)


async def test_a_browser_must_name_the_account_that_owns_the_secret(shop, http):
    (seller, account), (_, other) = await connect(shop), await connect(shop)
    invoice = (await seller.checkout()).latest_invoice
    secret = invoice.confirmation_secret.client_secret

    async def retrieve(**body):
        return await (
            await http.post(f"{shop.standin.url}/browser/retrieve", json=body | {"client_secret": secret})
        ).json()

    for wrong in (None, other.id):
        assert "No such payment_intent" in shop.standin.browser.confirm(secret, GOOD, account=wrong).message
        assert "error" in await retrieve(key=shop.standin.publishable_key, stripe_account=wrong)
    assert "intent" in await retrieve(key=shop.standin.publishable_key, stripe_account=account.id)
    account.disconnect()
    assert shop.standin.browser.confirm(secret, GOOD, account=account.id).code == "account_invalid"
    page = await (await http.get(invoice.hosted_invoice_url)).text()
    assert "intent" in await retrieve(key=re.search(r'data-key="(\w+)"', page)[1])
