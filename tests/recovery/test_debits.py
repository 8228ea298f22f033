import pytest

from sandbox.world import Card, PageRefused, days
from tests.cases import quick_and_thorough

IBAN = "DE89370400440532013000"


@pytest.fixture
async def debtor(world, creator, buyer, link):
    """A member who pays by bank debit, and whose first one has cleared."""
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.pass_time(days(5))
    await buyer.opens_latest_invite()
    return buyer


async def test_debits_are_off_until_the_offer_turns_them_on(buyer, link):
    page = await buyer.opens_checkout(link)

    assert page.scene["form"]["elements"]["allowedPaymentMethodTypes"] == ["card"]
    assert not await page.pay(IBAN)


@pytest.mark.parametrize(
    ("price", "account"), quick_and_thorough(("9 usd", "ach:000123456789"), ("€9", IBAN), ("£9", "bacs:00012345"))
)
async def test_first_debit_admits_once_it_has_cleared(world, creator, buyer, price, account):
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", price=price)
    await creator.takes_debits()

    page = await buyer.opens_checkout(link)
    await page.pay(account)
    assert "on its way" in page.text
    await world.pass_time(days(4))
    assert "payment pending" in await buyer.says("/status")
    assert not buyer.told("Here is your way")

    await world.pass_time(days(1))
    await buyer.opens_latest_invite()
    assert buyer in world.channel


@pytest.mark.parametrize("choice", ["once it clears", "at once"])
async def test_first_debit_that_fails_leaves_no_access_and_no_subscription(world, creator, buyer, link, choice):
    await creator.takes_debits(choice)
    world.stripe.bank.set(IBAN, "insufficient_funds")
    await (await buyer.opens_checkout(link)).pay(IBAN)
    if choice == "at once":
        await buyer.opens_latest_invite()
        assert buyer in world.channel

    await world.pass_time(days(40))

    assert buyer not in world.channel
    assert buyer.told("did not go through")
    assert len(buyer.at_stripe("charge")) == 1
    await buyer.joins(link)
    assert buyer in world.channel


async def test_renewal_that_is_processing_keeps_access_and_shows_as_pending(world, debtor):
    await world.pass_to_renewal(plus=days(4))
    assert debtor in world.channel
    assert "payment pending" in await debtor.says("/status")

    await world.pass_time(days(2))
    assert "active" in await debtor.says("/status")
    assert "SEPA account •••• 3000" in debtor.last.text


@pytest.mark.parametrize("policy", quick_and_thorough(None, "Fixed"))
async def test_failed_debit_is_not_retried_by_us_and_access_lasts_to_the_end_of_collection(world, debtor):
    world.stripe.bank.set(IBAN, "insufficient_funds")

    await world.pass_to_renewal(plus=days(28))
    assert debtor in world.channel
    assert debtor.told("returned the debit unpaid")
    await world.pass_time(days(2))

    assert debtor not in world.channel
    assert len(debtor.declines) == 1


async def test_failed_debit_is_repaired_with_a_card(world, debtor):
    world.stripe.bank.set(IBAN, "account_closed")
    await world.pass_to_renewal(plus=days(6))

    assert await debtor.replaces_card()
    await world.pass_time(days(30))

    assert len(debtor.payments) == 3


async def test_reversed_debit_takes_its_period_back_after_a_warning(world, debtor):
    world.stripe.bank.reverse(debtor.payments[0]["id"])
    await world.pass_time(days(0.9))
    assert debtor.told("took back a payment")
    assert debtor in world.channel

    await world.pass_time(days(40))
    assert debtor not in world.channel
    assert len(debtor.at_stripe("charge")) == 1

    assert await (await debtor.opens_page("Subscribe again")).pay(Card(world).number)
    await debtor.opens_latest_invite()
    assert debtor in world.channel


@pytest.mark.thorough
async def test_cancelling_first_does_not_keep_the_period_of_a_reversed_debit(world, debtor):
    await debtor.cancels()

    world.stripe.bank.reverse(debtor.payments[0]["id"])
    await world.pass_time(days(0.9))
    assert debtor in world.channel
    await world.pass_time(days(0.2))
    assert debtor not in world.channel


@pytest.mark.thorough
async def test_old_debit_reversed_shortens_the_time_that_is_left(world, debtor):
    await world.pass_time(days(160))

    world.stripe.bank.reverse(debtor.payments[0]["id"])
    await world.pass_time(days(1.1))

    assert debtor not in world.channel


async def test_account_without_debits_falls_back_to_cards_and_says_so(world, creator, buyer, link):
    await creator.takes_debits()
    world.stripe.dashboard.deactivate_debits()

    with pytest.raises(PageRefused, match="terms_changed"):
        await buyer.buys(link)

    assert await buyer.buys(link)
    assert creator.told("Stripe refused to take bank debits")


@pytest.mark.thorough
async def test_checkout_that_is_refused_for_another_reason_leaves_debits_on(world, creator, buyer, link):
    await creator.takes_debits()
    world.stripe.faults.add("POST", "/v1/subscriptions$", status=400)

    await (await buyer.opens_checkout(link)).pay(IBAN)

    assert [charge["status"] for charge in buyer.at_stripe("charge")] == ["pending"]
    assert await creator.open_alerts() == []


@pytest.mark.thorough
async def test_card_payer_gets_a_successor_after_the_account_has_stopped_taking_debits(world, creator, buyer, link):
    world.stripe.switches.retry_days = ()
    await creator.takes_debits()
    await buyer.joins(link)
    buyer.card.declines()
    await world.pass_to_renewal()
    world.stripe.dashboard.deactivate_debits()

    assert await buyer.replaces_card()

    assert [each["status"] for each in buyer.at_stripe("subscription")] == ["canceled", "trialing"]


@pytest.mark.thorough
async def test_failing_debits_do_not_buy_endless_access(world, creator, buyer, link):
    await creator.takes_debits("at once")
    world.stripe.bank.set(IBAN, "insufficient_funds")
    inside = 0
    for _ in range(4):
        await (await buyer.opens_checkout(link)).pay(IBAN)
        await buyer.opens_latest_invite()
        inside += buyer in world.channel
        await world.pass_time(days(5.01))
    assert inside == 1


@pytest.mark.thorough
async def test_member_let_in_on_trust_can_cancel(world, creator, member, link):
    await creator.takes_debits("at once")
    await member.says("/status")
    old = member.last
    await member.cancels()
    await world.pass_time(days(32))
    await (await member.opens_checkout(link)).pay(IBAN)
    await member.presses("Cancel membership", old)
    assert "cannot be stopped" in old.text


@pytest.mark.thorough
async def test_first_debit_slower_than_the_plan_still_lets_the_buyer_in(world, creator, buyer):
    world.stripe.switches.debit_days = 9
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", interval="Weekly")
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.pass_time(days(30))
    assert buyer.told("Here is your way")


@pytest.mark.thorough
async def test_repair_that_clears_after_its_period_keeps_the_member(world, creator, buyer):
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", interval="Weekly")
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.pass_time(days(5))
    await buyer.opens_latest_invite()
    world.stripe.bank.set(IBAN, "insufficient_funds")
    await world.pass_to_renewal(plus=days(5.1))
    world.stripe.bank.set(IBAN, None)
    await buyer.pays_now()
    await world.pass_time(days(7))
    assert buyer in world.channel


async def test_days_spent_waiting_for_a_first_debit_are_not_paid_for(debtor):
    assert debtor.told("paid until Thu 15 Apr")


@pytest.mark.thorough
async def test_cancelling_while_the_first_debit_clears_buys_one_period(world, creator, buyer, link):
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)

    await buyer.cancels()
    assert "You get the time that it pays for" in buyer.last.text
    await world.pass_time(days(45))

    assert buyer.told("Here is your way")
    assert len(buyer.at_stripe("charge")) == 1


async def test_first_debit_that_fails_after_stripe_has_renewed_ends_the_subscription(world, creator, buyer):
    world.stripe.switches.debit_days = 9
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", interval="Weekly")
    await creator.takes_debits()
    world.stripe.bank.set(IBAN, "insufficient_funds")
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.pass_time(days(10))

    world.stripe.bank.set(IBAN, None)
    await world.pass_time(days(20))

    assert buyer.subscription["status"] == "canceled"
    assert [charge["status"] for charge in buyer.at_stripe("charge")] == ["failed", "succeeded"]


async def test_reversal_stops_renewals_although_a_debit_is_always_on_its_way(world, creator, buyer):
    world.stripe.switches.debit_days = 9
    await creator.connects(world.channel)
    link = await creator.sells("Chess Lab", interval="Weekly")
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.pass_time(days(10))

    world.stripe.bank.reverse(buyer.payments[0]["id"])
    await world.pass_time(days(20))

    assert len(buyer.at_stripe("charge")) == 2


@pytest.mark.thorough
async def test_renewal_that_cleared_and_was_reversed_during_downtime_still_gets_a_warning(world, debtor):
    await world.stop()
    await world.pass_to_renewal(plus=days(6))
    world.stripe.bank.reverse(debtor.payments[1]["id"])
    await world.start()

    await world.pass_time(days(0.9))
    assert debtor in world.channel
    await world.pass_time(days(0.2))
    assert debtor not in world.channel


@pytest.mark.thorough
async def test_first_debit_that_cleared_and_was_reversed_during_downtime_admits_nobody(world, creator, buyer, link):
    await creator.takes_debits()
    await (await buyer.opens_checkout(link)).pay(IBAN)
    await world.stop()
    await world.pass_time(days(6))
    world.stripe.bank.reverse(buyer.payments[0]["id"])

    await world.start()

    assert buyer.subscription["status"] == "canceled"
    assert not buyer.told("Here is your way")
