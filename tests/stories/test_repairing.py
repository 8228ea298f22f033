import pytest

from sandbox.world import Card, days, hours
from tests.cases import quick_and_thorough

pytestmark = pytest.mark.parametrize("policy", ["Fixed"])


@pytest.fixture
async def debtor(world, member):
    member.card.declines()
    await world.pass_to_renewal()
    return member


async def by_new_card(world, member):
    assert await member.replaces_card()


async def by_pay_now(world, member):
    member.card.works()
    assert await member.pays_now()


async def on_stripes_page(world, member):
    world.stripe.browser.pay_hosted_invoice(member.invoice["id"], Card(world).number)


async def in_the_dashboard(world, member):
    member.card.works()
    world.stripe.dashboard.pay(member.invoice["id"])


async def marked_as_paid(world, member):
    world.stripe.dashboard.mark_paid(member.invoice["id"])


async def forgiven(world, member):
    world.stripe.dashboard.forgive(member.invoice["id"])


@pytest.mark.parametrize(
    "pays", [on_stripes_page, *quick_and_thorough(by_pay_now, by_new_card, in_the_dashboard, marked_as_paid, forgiven)]
)
async def test_whoever_collects_first_the_recovery_happens_once(world, debtor, pays):
    world.stripe.webhooks.duplicate = True
    await pays(world, debtor)

    await world.pass_time(days(10))

    assert debtor in world.channel
    assert len(debtor.told("that is settled")) == 1
    assert not debtor.told("eminder")
    assert len(debtor.declines) == 1
    assert len(debtor.payments) == (1 if pays in (marked_as_paid, forgiven) else 2)


async def test_new_card_pays_there_and_then_and_is_used_from_then_on(world, debtor):
    await debtor.replaces_card()
    assert debtor.invoice["status"] == "paid"

    await world.pass_to_renewal()

    assert [p["payment_method_details"]["card"]["last4"] for p in debtor.payments[1:]] == [debtor.card.last4] * 2


async def test_pay_now_that_is_declined_says_why(debtor):
    page = await debtor.opens_page("Pay now")

    assert not await page.pay(None)
    assert "not enough funds" in page.problem


async def test_other_memberships_on_the_old_card_each_get_a_button(world, creator, member):
    await world.pass_time(days(10))
    await member.buys(await creator.sells("Openings"))
    old = member.card
    old.declines()
    await world.pass_to_renewal()

    await member.replaces_card()
    (notice,) = member.told(f"still use Visa •••• {old.last4}")
    page = await member.opens_page("Change card for Openings", notice)
    await page.pay(member.card.number)
    await world.pass_time(days(15))

    assert len(member.declines) == 1
    assert len(member.payments) == 4


@pytest.mark.parametrize("leaves", ["requires_action", "requires_payment_method"])
async def test_renewal_that_needs_authentication_is_confirmed_on_the_page(world, member, leaves):
    world.stripe.switches.authentication_leaves = leaves
    member.card.needs_authentication()
    await world.pass_to_renewal(plus=days(2))
    assert "wants the payment confirmed" in member.last.text

    assert await (await member.opens_page("Confirm the payment")).pay(None)

    assert len(member.payments) == 2
    assert "that is settled" in member.last.text


async def test_member_paying_in_the_same_second_as_our_retry_is_charged_once(world, debtor):
    debtor.card.works()
    invoice = debtor.invoice["id"]
    world.stripe.faults.before("POST", "/pay$", lambda: world.stripe.browser.pay_hosted_invoice(invoice, "4242" * 4))

    await world.pass_time(hours(30))

    assert len(debtor.payments) == 2
    assert len(debtor.told("that is settled")) == 1


async def test_invoice_that_stripe_will_take_no_more_attempts_on_is_replaced(world, debtor):
    world.stripe.switches.confirm_limit = 2
    for _ in range(2):
        await debtor.pays_now()

    assert await debtor.replaces_card()

    await world.pass_time(days(10))
    assert debtor in world.channel
    assert len(debtor.payments) == 2
    assert [s["status"] for s in debtor.at_stripe("subscription")] == ["canceled", "active"]
