"""The account page."""

import pytest

from sandbox.world import Card, Page, PageRefused, days
from tests.storefront.steps import kept


async def test_first_emails_link_changes_the_card_shows_receipts_cancels_and_undoes_it(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    account, new = await ann.opens_account(), Card(world)
    assert "€9.00 for Chess Lab, paid on 10 Mar 2027" in account.text
    assert account.links["Receipt from Stripe"] == buyer.invoice["hosted_invoice_url"]

    assert await (await account.follows("Change card")).pay(new.number)
    assert new.last4 in (await account.open()).text
    await account.presses("Yes, cancel")
    assert "will not be charged again" in account.text
    assert ann.subscription["cancel_at_period_end"]
    await account.presses("Keep my membership")

    ann.card.declines()
    await world.pass_to_renewal()
    assert kept(ann) == [900, 900]


@pytest.mark.thorough
async def test_link_expires_and_the_storefront_sends_another_that_can_pay(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    ann.card.declines()
    await world.pass_to_renewal()
    with pytest.raises(PageRefused, match="have a new link emailed"):
        await ann.opens_account()

    await world.add_web_buyer("ANN@example.com").asks_for_link(shop)
    ann.card.works()

    assert await (await (await ann.opens_account()).follows("Pay now")).pay(None)
    assert kept(ann) == [900, 900]


async def test_only_its_own_link_opens_it(world, ann, buyer, shop):
    checkout = await ann._submits(shop, {})
    await (await ann.opens(checkout)).pay(ann.card.number)
    await ann.claims_as(buyer)

    for page in (
        Page(world, checkout.replace("/checkout/", "/account/")),
        Page(world, ann.account_link.replace("/account/", "/card/")),
        Page(world, ann.account_link[:-2]),
        Page(world, ann.account_link, buyer.user.init_data()),
    ):
        with pytest.raises(PageRefused, match="bad_link"):
            await page.open()


@pytest.mark.thorough
@pytest.mark.parametrize("undone", [False, True])
async def test_cancellation_before_the_claim_outlasts_it(world, ann, buyer, bought, undone):
    account = await ann.opens_account()
    assert account.links["Join in Telegram"] == ann.claim_link
    await account.presses("Yes, cancel")
    if undone:
        await account.presses("Keep my membership")
        assert "Cancel membership" in account.text
    assert ann.subscription["cancel_at_period_end"]

    await ann.claims_as(buyer)
    await world.pass_time(days(32))

    assert kept(ann) == ([900, 900] if undone else [900])


@pytest.mark.thorough
async def test_member_who_has_left_subscribes_again_with_no_claim(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    await buyer.cancels()
    await world.pass_time(days(32))
    await ann.asks_for_link(shop)

    assert await (await (await ann.opens_account()).follows("Subscribe again")).pay(ann.card.number)
    await buyer.opens_latest_invite()

    assert buyer in world.channel


@pytest.mark.thorough
async def test_link_dies_when_the_member_has_another_address(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    await buyer.cancels()

    await world.add_web_buyer("new@example.com").joins(shop, buyer)

    with pytest.raises(PageRefused, match="bad_link"):
        await ann.opens_account()


@pytest.mark.thorough
async def test_page_shows_a_payment_whose_webhook_came_first(world, ann, buyer, shop):
    await ann.joins(shop, buyer)
    await buyer.cancels()
    await world.pass_time(days(32))
    await ann.asks_for_link(shop)
    page = await (await ann.opens_account()).follows("Subscribe again")
    page.confirm((await page.begin())["step"], ann.card.number)
    await world.settle()

    assert "You are all set" in (await page.ask("finish"))["summary"]
    with pytest.raises(PageRefused, match="used_link"):
        await page.open()
