import json
import sqlite3
import time
from unittest.mock import patch
from urllib.parse import quote

import pytest
import stripe

from sandbox.world import Page, PageRefused, hours

EVENT = {"object": "event", "id": "evt_1", "type": "invoice.paid", "data": {"object": {"customer": "cus_1"}}}


async def post_to_stripes_webhook(world, body, *, secret=None, age=0, signature=None):
    text = body if isinstance(body, str) else json.dumps(body)
    secret = secret or world.settings.stripe_webhook_secret[0]
    if signature is None:
        signature = stripe.WebhookSignature.generate_signature_header(text, secret, int(time.time()) - age)
    headers = {"Stripe-Signature": signature} if signature else {}
    async with world.http.post(f"{world.url}/webhooks/stripe", data=text, headers=headers) as response:
        return response.status


async def test_stripes_webhook_refuses_what_is_not_a_signed_event(world):
    for how in ({"secret": "whsec_other"}, {"age": 400}, {"signature": ""}, {"signature": "t=x,v1=é"}):
        assert await post_to_stripes_webhook(world, EVENT, **how) == 400
    for body in ("", "not json", "[]", "[" * 100_000, {"object": "event"}, EVENT | {"id": 7}):
        assert await post_to_stripes_webhook(world, body) == 400
    assert await post_to_stripes_webhook(world, EVENT | {"padding": "x" * 2**20}) == 413


async def test_harmless_events_get_200_and_do_no_harm(world, member):
    ours = {"object": {"customer": member.subscription["customer"], "status": "canceled"}}
    heard = len(member.user.received)

    for event in (
        EVENT,
        EVENT,
        EVENT | {"id": "evt_2", "type": "brand.new", "data": ours},
        EVENT | {"id": "evt_3", "type": "customer.subscription.deleted", "api_version": "2019-02-19", "data": ours},
    ):
        assert await post_to_stripes_webhook(world, event) == 200
    await world.settle()

    assert member in world.channel
    assert len(member.user.received) == heard


async def test_nothing_is_acknowledged_that_could_not_be_stored(world, buyer):
    with patch("billing.inbox.items.insert", side_effect=sqlite3.OperationalError("disk is full")):
        assert await post_to_stripes_webhook(world, EVENT) == 500
        buyer.user.send("/help")
        assert await world.telegram.deliver() == 0

    await world.settle()
    assert "/status" in buyer.last.text


async def test_what_was_acknowledged_survives_a_restart_and_is_not_kept_in_the_clear(world, buyer):
    buyer.user.send("my private words")
    await world.telegram.deliver()
    await world.stop()
    assert not any(b"my private words" in file.read_bytes() for file in world.settings.data_dir.iterdir())

    await world.start()
    assert "did not understand" in buyer.last.text


async def test_telegrams_webhook_needs_its_secret(world):
    for headers in ({}, {"X-Telegram-Bot-Api-Secret-Token": "guess"}, {"X-Telegram-Bot-Api-Secret-Token": "é"}):
        async with world.http.post(f"{world.url}/webhooks/telegram", json={"update_id": 1}, headers=headers) as answer:
            assert answer.status == 403


async def test_unreadable_update_and_failing_handler_hold_up_no_other(world, buyer, log):
    world.telegram.inject({"message": {"chat": buyer.user.chat_json(), "from": {"id": buyer.id}, "date": "never"}})
    world.telegram.inject({"something_new": {}})
    with patch("billing.memberships.requests.memberships_of", side_effect=RuntimeError):
        buyer.user.send("/status")
        await buyer.says("/terms")

    assert ["went wrong" in message.text for message in buyer.user.received] == [True, False]
    assert [line["event"] for line in log] == ["dropped an update that cannot be read", "a handler failed"]
    log.clear()


async def test_anything_unexpected_gets_a_helpful_answer(world, buyer, link):
    for text in ("hello", "/nonsense", "<b>", "x" * 4096):
        assert "/help" in await buyer.says(text)
    for payload in ("nope", "%00", "x" * 500):
        assert "cannot find that" in await buyer.says(f"/start {payload}")

    for data in ("junk", "member:cancel", "member:cancel:zz", "alert:dismiss:" + "9" * 30, "offers:-1"):
        pressed = buyer.user.press_data(data)
        await world.settle()
        assert "no longer works" in pressed.answer


async def test_anothers_button_does_nothing_to_them(world, creator, member):
    await member.says("/status")
    await member.presses("Cancel membership")
    stranger = world.add_buyer("Sam")
    await stranger.says("/start")

    cancel = stranger.user.press_data(member.last.buttons[0][0]["callback_data"])
    close = stranger.user.press_data(creator.last.buttons[2][1]["callback_data"])
    await world.settle()

    assert "no current membership" in cancel.answer
    assert "not yours" in close.answer
    assert not member.subscription["cancel_at_period_end"]


async def test_forged_or_stale_credentials_open_no_page(world, member):
    await member.says("/status")
    url = member.user.press("Change card").url
    link = (await member.opens_page("Change card")).scene["browserLink"]
    stranger = world.add_buyer("Sam")
    signed = stranger.user.init_data()

    for page in (
        Page(world, url),
        Page(world, url, signed.replace(str(stranger.id), str(member.id))),
        Page(world, url, signed.rpartition("=")[0] + "=" + quote("é")),
        Page(world, url, member.user.init_data(at=world.clock.now() - hours(3))),
        Page(world, link[:-4]),
        Page(world, link.replace("/card/", "/checkout/")),
    ):
        with pytest.raises(PageRefused, match="401 bad_link"):
            await page.open()
    assert member.card.last4 not in (await Page(world, url, signed).open()).text

    assert member.card.last4 in (await Page(world, link).open()).text
    await world.pass_time(hours(1))
    with pytest.raises(PageRefused, match="401 bad_link"):
        await Page(world, link).open()


async def test_page_refuses_nonsense_and_floods(world, buyer, link):
    page = await buyer.opens_checkout(link)
    with pytest.raises(PageRefused, match="400 bad_request"):
        await page.ask("begin", task="steal", plan=None)
    with pytest.raises(PageRefused, match="404 not_found"):
        await Page(world, f"{world.url}/app/checkout/abc", buyer.user.init_data()).open()

    with pytest.raises(PageRefused, match="429 too_fast"):
        for _ in range(60):
            await page.open()
