"""What one creator can get hold of, such as an id, a label or a bot's token, opens nothing of another's."""

import re

import pytest

from billing.operations import restoring
from billing.records.database import change
from billing.records.models import Creator
from sandbox.telegram.webhook import SECRET_HEADER
from sandbox.world import Page, PageRefused, Shop, days
from tests.members.members_acts import gift_link
from tests.moving.adopting_steps import GOOD
from tests.platform.walls_shops import code_of, id_of, rows_of


async def member_of(shop, buyer):
    member = shop.customer(buyer)
    await member.joins(shop.link)
    return member


def calls_on(world, shop):
    return [call for call in world.stripe.requests if call.account == shop.stripe.id]


async def refusal(page):
    with pytest.raises(PageRefused) as refused:
        await page.open()
    return refused.value.status


async def adoptee_link(shop, email=None):
    creator, dashboard = shop.creator, shop.stripe.dashboard
    price = dashboard.create_price(dashboard.create_product("Old Club"), 700)
    dashboard.subscribe(dashboard.create_customer("Ada", email), price, GOOD, days_ago=10)
    await creator.says("/adopt")
    for label in ("Old Club", "Preview", "Adopt them"):
        await creator.presses(label)
    await creator.says("/unclaimed Ada")
    return (await creator.presses("Copy the link")).copied


async def test_event_counts_only_from_the_account_that_owns_it_and_in_our_mode(world, buyer, yoga, jazz):
    member = await member_of(yoga, buyer)
    world.stripe.webhooks.drop = True
    yoga.stripe.dashboard.cancel(member.subscription["id"])
    event, before, calls = yoga.stripe.all("event")[-1], await rows_of(yoga), calls_on(world, yoga)
    assert (event["type"], event["account"]) == ("customer.subscription.deleted", yoga.stripe.id)

    for number, wrong in enumerate(
        [{"account": jazz.stripe.id}, {"account": None}, {"account": "acct_unknown"}, {"livemode": True}]
    ):
        assert await world.stripe.webhooks.post(event | wrong | {"id": f"evt_{number}"}, connect=True) == 200
        await world.settle()
        assert (await rows_of(yoga), calls_on(world, yoga)) == (before, calls), wrong

    await world.stripe.webhooks.post(event, connect=True)
    await world.settle()
    assert "will not be charged again" in await member.says("/status")


@pytest.mark.thorough
async def test_subscription_with_anothers_labels_buys_nothing_even_after_a_restore(world, buyer, yoga, jazz):
    freeloader, paying = world.add_buyer("Fred"), await member_of(jazz, buyer)
    labels, dashboard = paying.subscription["metadata"] | {"telegram_id": str(freeloader.id)}, yoga.stripe.dashboard
    assert code_of(jazz) in labels.values()
    before = await rows_of(jazz)

    price = dashboard.create_price(dashboard.create_product("Jazz Notes"), 1000)
    dashboard.subscribe(dashboard.create_customer("Fred", metadata=labels), price, GOOD, metadata=labels)
    await world.settle()

    async def look_for_newcomers():
        await change(await Creator.get(), restored_from=world.clock.now() - days(1))
        await restoring.find_newcomers(await world.process.services(creator_id))

    creator_id = await id_of(yoga)
    await world.process.inside(look_for_newcomers(), creator_id)
    await world.settle()

    assert await rows_of(jazz) == before
    await freeloader.opens(jazz.channel.invite_link(jazz.creator.user, join_request=True))
    assert freeloader not in jazz.channel


async def test_init_data_opens_only_the_pages_of_the_bot_that_signed_it(world, buyer, yoga, jazz):
    def page(shop, signed_by):
        return Page(world, f"{world.url}/app/checkout/{code_of(shop)}", buyer.at(signed_by.bot).chat.init_data())

    assert await refusal(page(jazz, signed_by=yoga)) == await refusal(page(yoga, signed_by=jazz)) == 401
    assert "Yoga Club" in (await page(yoga, signed_by=yoga).open()).text
    assert "Jazz Notes" in (await page(jazz, signed_by=jazz).open()).text


async def test_signed_link_opens_only_the_offer_that_it_was_made_for(world, buyer, yoga, jazz):
    await jazz.customer(buyer).opens_checkout(jazz.link)
    link = (await yoga.customer(buyer).opens_checkout(yoga.link)).scene["browserLink"]

    assert await refusal(Page(world, link.replace(code_of(yoga), code_of(jazz)))) == 401
    assert "Yoga Club" in (await Page(world, link).open()).text


async def test_each_webhook_takes_only_its_own_bots_secret(world, yoga):
    pottery = await Shop.opened(world.add_creator("Pia"), "Pottery", own_bot=True)
    hooks = [bot.webhook for bot in (world.telegram.bot, yoga.bot, pottery.bot)]

    async def status(url, secret):
        async with world.http.post(url, json={"update_id": 1}, headers={SECRET_HEADER: secret}) as response:
            return response.status

    statuses = [[await status(hook.url, other.secret) for other in hooks] for hook in hooks]
    assert statuses == [[200, 403, 403], [403, 200, 403], [403, 403, 200]]


@pytest.mark.thorough
async def test_own_bot_does_not_know_anothers_links(world, buyer, yoga, jazz):
    links = jazz.link, await gift_link(jazz.creator), await adoptee_link(jazz)
    visitor, before = yoga.customer(buyer), await rows_of(jazz)

    for link in links:
        payload = link.partition("=")[2]
        made_up = re.sub("[0-9a-f]{4}$", "0000", payload)
        assert await visitor.says(f"/start {payload}") == await visitor.says(f"/start {made_up}")

    assert await rows_of(jazz) == before
    for link in links:
        await buyer.opens(link)
        assert "Jazz Notes" in buyer.last.text


@pytest.mark.thorough
async def test_own_bot_in_anothers_chat_leaves_it_alone(world, buyer, yoga, jazz):
    jazz.channel.set_bot_rights(jazz.creator.user, bot=yoga.bot)
    jazz.channel.promote(yoga.creator.user)
    assert "already sells that chat" in await yoga.creator.at(yoga.bot).connects(jazz.channel)
    calls, heard = len(world.telegram.calls), len(yoga.creator.chat.received)

    member = await member_of(yoga, buyer)
    await member.opens(jazz.channel.invite_link(jazz.creator.user, join_request=True))
    await world.add_buyer("Sam").opens(jazz.channel.invite_link(jazz.creator.user))
    await world.pass_time(days(1))

    assert member not in jazz.channel
    by_own_bot = [call for call in world.telegram.calls[calls:] if call.bot_id == yoga.bot.id]
    assert not [call for call in by_own_bot if str(jazz.channel.id) in str(call.params)]
    assert not [message for message in yoga.creator.chat.received[heard:] if "Sam" in message.text]
    assert jazz.creator.told("Sam got into Jazz Notes")


@pytest.mark.thorough
async def test_picking_anothers_chat_tells_nothing_of_it(world, jazz):
    rival, unsold = world.add_creator("Rita"), world.telegram.add_chat("Unsold", owner=jazz.creator.user)
    await rival.enrols()
    jazz.channel.set_bot_rights(jazz.creator.user, restrict=False)

    async def answer_about(chat):
        await rival.says("/connect")
        rival.chat.pick_chat(chat, enforce=False)
        await world.settle()
        return rival.last.text

    assert await answer_about(jazz.channel) == await answer_about(unsold)


@pytest.mark.thorough
async def test_chat_that_has_changed_hands_is_out_of_its_old_creators_reach(world, buyer, jazz):
    """The shared bot has its rights there again, and the old creator still has a removal waiting and a gift to give."""
    former, gift = await member_of(jazz, buyer), await gift_link(jazz.creator)
    await former.cancels()
    jazz.channel.set_bot_rights(jazz.creator.user, restrict=False)
    await world.pass_time(days(32))
    await jazz.creator.says("/offers")
    for label in ("Jazz Notes", "Close", "Forget this chat"):
        await jazz.creator.presses(label)

    heir = world.add_creator("Hana")
    await heir.enrols()
    await heir.opens_stripe_account()
    jazz.channel.promote(heir.user)
    jazz.channel.set_bot_rights(jazz.creator.user)
    await heir.connects(jazz.channel)
    await buyer.buys(await heir.sells("Blues", jazz.channel))
    calls, guest = len(world.telegram.calls), world.add_buyer("Gus")
    await guest.opens(gift)
    refused = await guest.presses("Claim the gift")
    await world.pass_time(days(1))

    assert buyer in jazz.channel
    assert refused.answer and not guest.told("Here is your way")
    assert "banChatMember" not in [call.method for call in world.telegram.calls[calls:]]


@pytest.mark.thorough
async def test_false_token_with_anothers_bots_id_sets_off_nothing(world, yoga, jazz):
    calls, before = len(world.telegram.calls), await rows_of(yoga)

    answers = [await jazz.creator.says(f"{bot_id}:{'a' * 35}") for bot_id in (yoga.bot.id, yoga.bot.id + 1)]

    assert answers[0] == answers[1]
    assert {call.status for call in world.telegram.calls[calls:] if call.bot_id == yoga.bot.id} == {401}
    assert await rows_of(yoga) == before


class TestWithMail:
    @pytest.fixture
    def settings(self):
        return {"platform": "anyone", "mail": True}

    @pytest.mark.thorough
    async def test_address_claims_only_at_the_shop_that_was_asked(self, world, buyer, yoga, jazz):
        await adoptee_link(jazz, "ada@example.com")
        await adoptee_link(yoga)
        at_yoga = yoga.customer(buyer)
        await buyer.opens(jazz.link)

        for asker in (at_yoga, buyer):
            await asker.says("/claim")
            await asker.says("ada@example.com")

        (letter,) = world.mail.emails
        code = re.search(r"\d{8}", letter.text)[0]
        assert "not the code" in await at_yoga.says(code)
        await buyer.says(code)
        assert buyer.told("Here is your way")
