import asyncio
import re
from email import message_from_bytes
from email.policy import default

import pytest
from aiosmtpd.smtp import SMTP

from sandbox.world import Card, Page, PageRefused, Shop, hours


class Mailbox:
    def __init__(self):
        self.letters = []
        self.answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.answer.startswith("250"):
            self.letters.append(message_from_bytes(envelope.content, policy=default))
        return self.answer


@pytest.fixture
def mailbox():
    return Mailbox()


@pytest.fixture
async def settings(mailbox):
    server = await asyncio.get_running_loop().create_server(lambda: SMTP(mailbox, hostname="mail"), "127.0.0.1", 0)
    async with server:
        yield {"smtp_url": f"smtp://127.0.0.1:{server.sockets[0].getsockname()[1]}?from=bot@example.com"}


@pytest.fixture
async def member(buyer, link):
    await (await buyer.opens_checkout(link)).pay(buyer.card.number, email=" Ben@Example.COM ")
    await buyer.opens_latest_invite()
    buyer.card.declines()
    return buyer


async def test_notice_that_telegram_refuses_goes_by_email_and_the_alert_says_so(world, creator, member, mailbox):
    member.user.block()
    await world.pass_to_renewal()

    (letter,) = mailbox.letters
    assert (letter["To"], letter["Subject"]) == ("Ben@example.com", "Your Chess Lab renewal is unpaid")
    assert "not enough funds" in letter.get_content()
    assert "<" not in letter.get_content()
    assert "also sent the notice to their email" in creator.last.text

    page = await Page(world, re.search(r"Pay it here: (\S+)", letter.get_content())[1]).open()
    assert await page.pay(Card(world).number)


async def test_member_whom_telegram_reaches_gets_no_email(world, member, mailbox):
    await world.pass_to_renewal()

    assert member.told("€9.00 renewal")
    assert not mailbox.letters


async def test_mail_server_that_is_down_delays_the_email_and_not_the_alert(world, creator, member, mailbox):
    mailbox.answer = "451 Try later"
    member.user.block()
    await world.pass_to_renewal()
    alert = creator.last
    assert "I cannot tell Ben" in alert.text
    assert "email" not in alert.text

    mailbox.answer = "250 OK"
    await world.pass_time(hours(1))

    assert len(mailbox.letters) == 1
    assert "also sent the notice to their email" in alert.text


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

    async def test_email_carries_the_creators_name(self, world, buyer, mailbox):
        shop = await Shop.opened(world.add_creator('Zoë "Z", <b@c.d>'), "Yoga Club", own_bot=True)
        member = shop.customer(buyer)
        await (await member.opens_checkout(shop.link)).pay(member.card.number, email="ben@example.com")
        member.card.declines()
        member.chat.block()

        await world.pass_to_renewal()

        ((sender,),) = [letter["From"].addresses for letter in mailbox.letters]
        assert (sender.display_name, sender.addr_spec) == ('Zoë "Z", <b@c.d>', "bot@example.com")
        assert shop.bot.username in mailbox.letters[0].get_content()
