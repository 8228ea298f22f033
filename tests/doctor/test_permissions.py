import ast
import re
from pathlib import Path

import pytest

from billing.doctor.findings import Check
from billing.stripe import client
from billing.stripe.permissions import FOR_A_PLATFORM, NEEDED, lacking
from sandbox.world import Shop, days
from tests.doctor.doctoring import codes, restart

ROOT = Path(__file__).parents[2]
READS = "list", "retrieve", "search", "list_line_items", "list_lines"
PLUMBING = "http.close_async", "super().request_async"
PATH = r"/v[12]/[\w/]+"
EVERY = *NEEDED, *FOR_A_PLATFORM
GENERAL = "listing.py", "permissions.py"
"""They are given the resource by their callers."""
AS_STRIPE_NAMES_THEM = {
    "Charges and Refunds: Write": "charge_write",
    "Coupons: Write": "coupon_write",
    "Customers: Write": "customer_write",
    "Invoices: Write": "invoice_write",
    "Payment Methods: Write": "payment_method_write",
    "Prices: Write": "plan_write",
    "Products: Write": "product_write",
    "Setup Intents: Write": "setup_intent_write",
    "Subscriptions: Write": "subscription_write",
    "Disputes: Read": "dispute_read",
    "Events: Read": "event_read",
    "Payment Intents: Read": "payment_intent_read",
    "Webhook Endpoints: Read": "webhook_read",
}
PLATFORMS_OWN = "v2_account_storer_write", "application_fee_write"


def calls_in(source):
    """Each call to Stripe, as the name by which it reaches its resource and whether it writes."""
    aliases = dict(re.findall(r"(\w+) = [\w.]+\.(\w+)$", source, re.MULTILINE))
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name("listed" | "page"), [_, kind, *_]):
                yield ast.unparse(kind).rpartition(".")[2], False
            case ast.Call(ast.Attribute(attr="raw_request_async"), [verb, path, *_]):
                paths = re.findall(PATH, ast.unparse(path)) or ["an unknown path"]
                yield from ((each.rstrip("/"), ast.unparse(verb) != "'get'") for each in paths)
            case ast.Call(ast.Attribute(service, method) as called) if method.endswith("_async"):
                if ast.unparse(called) not in PLUMBING:
                    name = ast.unparse(service)
                    yield aliases.get(name, name).rpartition(".")[2], method.removesuffix("_async") not in READS


def names_of(resource):
    service = re.sub("(?<=.)(?=[A-Z])", "_", resource.__name__).lower() + "s"
    return {resource.__name__, f"/v1/{resource.OBJECT_NAME}s", service}


def uncovered(source):
    granted = [(name, each.write) for each in EVERY for resource in each.resources for name in names_of(resource)]
    return {(name, writes) for name, writes in calls_in(source) if not {(name, True), (name, writes)} & set(granted)}


def test_list_covers_every_call_that_the_adapter_makes():
    sources = [file.read_text() for file in (ROOT / "billing/stripe").rglob("*.py") if file.name not in GENERAL]

    assert {("invoices", True), ("Dispute", False), ("/v1/events", False)} <= set().union(*map(calls_in, sources))
    assert set().union(*map(uncovered, sources)) == set()


@pytest.mark.parametrize(
    "call",
    [
        "client.v1.payouts.list_async()",
        "client.v1.disputes.close_async(id)",
        "api.payment_intents.cancel_async(id)",
        "listed(client, stripe.CreditNote)",
        "client.raw_request_async('get', f'/v1/mandates/{id}')",
        "client.raw_request_async('post', '/v1/events')",
        "client.raw_request_async(verb, path)",
    ],
)
def test_call_that_the_list_does_not_cover_is_found(call):
    assert uncovered(call)


def test_page_lists_the_same_permissions():
    rows = re.findall(r"^\| ([\w ]+) \| (Read|Write) \|", (ROOT / "docs/doctor.md").read_text(), re.MULTILINE)

    assert rows == [(each.name, "Write" if each.write else "Read") for each in EVERY]


async def test_each_missing_permission_is_found_and_nothing_is_changed(world):
    async def lacks(*granted, live=False):
        async with client.connected(world.stripe.restricted_key(*granted), world.stripe.url) as stripe:
            return await lacking(stripe, EVERY, live=live)

    extras = "webhook_write", "payment_method_domain_write", "billing_clock_write"
    everything = [*AS_STRIPE_NAMES_THEM.values(), *PLATFORMS_OWN, *extras]
    assert await lacks() == list(EVERY)
    assert await lacks(*everything) == await lacks(*everything[:-1], live=True) == []
    assert await lacks(*(each.replace("write", "read") for each in everything)) == [e for e in EVERY if e.write]
    assert await lacks(*set(everything) - {"v2_account_storer_write"}, "connected_account_write") == [FOR_A_PLATFORM[0]]
    assert {request.status for request in world.stripe.requests if request.method != "GET"} <= {400, 403, 404}
    assert world.stripe.accounts == []


@pytest.mark.thorough
async def test_key_with_just_these_sells_recovers_and_satisfies_the_doctor(world, creator, buyer):
    key = world.stripe.restricted_key(*AS_STRIPE_NAMES_THEM.values())
    await restart(world, stripe_secret_key=key)
    await creator.connects(world.channel)
    await buyer.joins(await creator.sells("Chess Lab", world.channel))
    buyer.card.declines()
    await world.pass_to_renewal(plus=days(1))
    await buyer.replaces_card()

    assert len(buyer.payments) == 2
    assert 403 not in {request.status for request in world.stripe.requests}
    assert set(await codes(world, Check.PERMISSIONS)) == {"lacks_extras"}

    weaker = world.stripe.restricted_key(*set(AS_STRIPE_NAMES_THEM.values()) - {"plan_write", "event_read"})
    found = await codes(world, Check.PERMISSIONS, stripe_secret_key=weaker)
    assert found["lacks_permissions"] == ("Prices: Write", "Events: Read")
    assert await codes(world, Check.KEY, stripe_secret_key=weaker) == {"test_key": ()}


@pytest.mark.thorough
@pytest.mark.parametrize("settings", [{"platform": "anyone"}])
async def test_platforms_key_with_just_these_serves_a_creator_and_satisfies_the_doctor(world, buyer):
    usual = set(AS_STRIPE_NAMES_THEM.values())
    key = world.stripe.restricted_key(*usual, *PLATFORMS_OWN, on_connected=usual - {"webhook_read"})
    await restart(world, stripe_secret_key=key)
    shop = await Shop.opened(world.add_creator("Joao"), "Jazz Notes", own_bot=False)
    await shop.customer(buyer).joins(shop.link)

    assert buyer in shop.channel
    assert 403 not in {request.status for request in world.stripe.requests}
    assert set(await codes(world, Check.PERMISSIONS)) == {"lacks_extras"}
    extras = "Payment Method Domains: Write (wallets)", "Test Clocks: Write (/rehearse)"
    assert await codes(world, Check.CONNECT) == {"lacks_extras_on_connected": extras}

    weaker = {"stripe_secret_key": world.stripe.restricted_key(*usual, on_connected=usual - {"plan_write"})}
    lacks = ("Accounts v2: Write", "Application Fees: Write")
    assert (await codes(world, Check.PERMISSIONS, **weaker))["lacks_permissions"] == lacks

    weaker = {"stripe_secret_key": world.stripe.restricted_key(*PLATFORMS_OWN, on_connected=usual - {"plan_write"})}
    assert (await codes(world, Check.CONNECT, **weaker))["lacks_on_connected"] == ("Prices: Write",)

    shop.stripe.disconnect()
    assert await codes(world, Check.CONNECT) == {"connect_untried": ()}
