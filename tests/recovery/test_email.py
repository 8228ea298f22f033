import re

import pytest

from sandbox.world import Card, Page, PageRefused, Shop, hours


@pytest.fixture
def settings():
    return {"mail": True}


@pytest.fixture
async def member(buyer, link):
    await (await buyer.opens_checkout(link)).pay(buyer.card.number, email=" Ben@Example.COM ")
    await buyer.opens_latest_invite()
    buyer.card.declines()
    return buyer


async def test_notice_that_telegram_refuses_goes_by_email_and_the_alert_says_so(world, creator, member):
    member.user.block()
    await world.pass_to_renewal()

    (letter,) = world.mail.emails
    assert (letter.to, letter.subject) == ("Ben@example.com", "Your Chess Lab renewal is unpaid")
    assert "not enough funds" in letter.text
    assert "<" not in letter.text
    assert "also sent the notice to their email" in creator.last.text

    page = await Page(world, re.search(r"Pay it here: (\S+)", letter.text)[1]).open()
    assert await page.pay(Card(world).number)


async def test_member_whom_telegram_reaches_gets_no_email(world, member):
    await world.pass_to_renewal()

    assert member.told("€9.00 renewal")
    assert not world.mail.emails


async def test_mail_server_that_is_down_delays_the_email_and_not_the_alert(world, creator, member):
    world.mail.down = True
    member.user.block()
    await world.pass_to_renewal()
    alert = creator.last
    assert "I cannot tell Ben" in alert.text
    assert "email" not in alert.text

    world.mail.down = False
    await world.pass_time(hours(1))

    assert len(world.mail.emails) == 1
    assert "also sent the notice to their email" in alert.text


@pytest.mark.thorough
async def test_member_who_was_welcomed_by_email_hears_that_a_cancellation_is_undone(world, buyer, link):
    page = await buyer.opens_checkout(link)
    buyer.user.block()
    await page.pay(buyer.card.number, email="ben@example.com")
    world.stripe.dashboard.cancel(buyer.subscription["id"], at_period_end=True)
    await world.settle()
    assert "cancelled" in world.mail.emails[-1].text

    world.stripe.dashboard.edit(buyer.subscription["id"], cancel_at_period_end=False, cancel_at=None)
    await world.settle()

    assert "will go on" in world.mail.emails[-1].text


async def test_bad_address_is_refused_before_any_payment(buyer, link):
    page = await buyer.opens_checkout(link)

    for typed in ("ben", "ben@example.com\r\nBcc: all@example.com", "a@b.com, c@d.com", "x" * 5000 + "@example.com"):
        with pytest.raises(PageRefused, match="bad_email"):
            await page.pay(buyer.card.number, email=typed)
    assert not buyer.at_stripe("subscription")


class TestOnAPlatform:
    @pytest.fixture
    def settings(self, settings):
        return {**settings, "platform": "anyone"}

    async def test_email_carries_the_creators_name(self, world, buyer):
        shop = await Shop.opened(world.add_creator('Zoë "Z", <b@c.d>'), "Yoga Club", own_bot=True)
        member = shop.customer(buyer)
        await (await member.opens_checkout(shop.link)).pay(member.card.number, email="ben@example.com")
        member.card.declines()
        member.chat.block()

        await world.pass_to_renewal()

        (letter,) = world.mail.emails
        assert (letter.sender.display_name, letter.sender.addr_spec) == ('Zoë "Z", <b@c.d>', "bot@example.com")
        assert shop.bot.username in letter.text
