"""The public page."""

import re

import pytest

from sandbox.world import PageRefused, storefront_of
from tests.selling.selling_steps import adds_plan, makes_code, opens_offer
from tests.selling.test_details import shows_picture, writes
from tests.storefront.steps import everything_stored, text_of


async def test_page_shows_the_offer_and_a_visit_leaves_no_trace(world, creator, ann, shop):
    await adds_plan(creator, "€90", "Yearly")
    with_code = storefront_of(world, await makes_code(creator, "HALF", "50%")) + "-podcast"
    await opens_offer(creator, "Texts and picture")
    await writes(creator, "Description", 'Openings & "endgames" <script>')
    picture = await shows_picture(world, creator)
    before = await everything_stored(world), len(world.stripe.requests)

    html = await ann.visits(with_code)

    assert "€4.50 now, then €9.00 a month €45.00 now, then €90.00 a year" in text_of(html)
    assert 'Openings & "endgames" <script>' in text_of(html)
    assert "<script" not in html
    preview = dict(re.findall(r'property="og:(\w+)" content="([^"]*)"', html))
    assert (preview["title"], preview["url"]) == ("Chess Lab", with_code)
    assert world.telegram.token not in html
    for _ in range(2):
        async with world.http.get(preview["image"]) as image:
            assert await image.read() == picture.content
    assert len([call for call in world.telegram.calls if call.method == "getFile"]) == 1
    assert (await everything_stored(world), len(world.stripe.requests)) == before


@pytest.mark.thorough
async def test_page_follows_the_browsers_language_and_can_be_switched(world, shop):
    olga = world.add_web_buyer("olga@example.com", language="de-DE,de;q=0.9,en;q=0.5,ru;q=0.8")

    assert "Перейти к оплате" in await olga.visits(shop)
    assert "Continuar al pago" in await olga.visits(f"{shop}?lang=es")
    await olga.buys(f"{shop}?lang=es")

    assert [(email.subject, email.language) for email in olga.emails] == [("Tu acceso a Chess Lab", "es")]


@pytest.mark.parametrize("settings", [{}])
async def test_page_says_that_it_needs_a_mail_server(ann, shop):
    assert "<form" not in await ann.visits(shop)
    with pytest.raises(PageRefused, match="SMTP_URL"):
        await ann.opens_checkout(shop)


@pytest.mark.thorough
async def test_page_takes_no_money_when_nobody_can_join(world, creator, ann, shop):
    page = await ann.opens_checkout(shop)
    world.channel.demote_bot(by=creator.user)
    await world.settle()
    with pytest.raises(PageRefused, match="not taking new members"):
        await page.pay(ann.card.number)
    with pytest.raises(PageRefused, match="not taking new members"):
        await ann.opens_checkout(shop)

    world.channel.set_bot_rights(by=creator.user)
    await opens_offer(creator, "Close")

    assert "closed to new members" in text_of(await ann.visits(shop))
    assert world.stripe.all("customer") == []


async def test_bad_input_gets_a_page_that_says_so(world, shop):
    for typed in (
        "",
        "ann",
        "ann@example.com\r\nBcc: all@example.com",
        "анна@example.com",
        "x" * 5000 + "@example.com",
    ):
        with pytest.raises(PageRefused, match=r"422.*does not look right"):
            await world.add_web_buyer(typed).opens_checkout(shop)
    for path in ("0123456789", "nonsense!", "0123456789/picture", shop.rpartition("/")[2] + "/picture"):
        async with world.http.get(f"{world.url}/shop/{path}") as answer:
            assert answer.status == 404
    for body, kind in ((b"\xff", "application/x-www-form-urlencoded"), (b"x", "multipart/form-data"), (b"{}", "a/b")):
        async with world.http.post(shop, data=body, headers={"Content-Type": kind}) as answer:
            assert answer.status == 422
    async with world.http.post(shop, data={"email": "a@example.com", "plan": "9" * 99}) as answer:
        assert answer.ok


@pytest.mark.thorough
async def test_picture_that_telegram_withholds_is_not_asked_for_at_every_visit(world, creator, shop):
    await opens_offer(creator, "Texts and picture")
    await shows_picture(world, creator)
    world.telegram.faults.add("getFile", status=500)

    for _ in range(3):
        async with world.http.get(f"{shop}/picture") as answer:
            assert answer.status == 404

    assert len([call for call in world.telegram.calls if call.method == "getFile"]) == 1
