import re

import pytest
from babel import Locale

from handlers import menus
from locales import Words
from locales.catalogues import catalogue, message
from sandbox.world import Card, days, hours
from tests.recovery.test_email import settings  # noqa: F401

EVERYONE = {"status", "receipts", "help", "terms", "paysupport", "language", "mydata", "claim"}
ASSISTANTS = EVERYONE | {"members", "gift", "outside", "alerts", "strangers", "watch", "cancel"}
OWNERS = ASSISTANTS | {"stats", "export", "newoffer", "offers", "promo", "policy", "connect", "hold", "team"}
OWNERS |= {"doctor", "rehearse", "adopt", "unclaimed", "import"}
STATUS = {"en": "Your memberships", "es": "Tus suscripciones", "ru": "Ваши подписки"}


def menu(person):
    return dict(person.user.commands)


def label(language, key):
    return re.sub(r"\{.*", "", message(language, key))


def words_in(*texts):
    return set(re.findall(r"[^\W\d]+", re.sub(r"https?://\S+", "", " ".join(texts)).lower()))


def foreign_words(language, texts, names):
    """Those that come from neither the language's catalogue, its calendar nor the story's names."""
    locale, words = Locale(language), Words(language)
    messages = [
        re.sub(r"\{\w+\}|<.+?>", " ", message(language, key, n)) for key in catalogue("en").forms for n in (1, 2, 5)
    ]
    calendar = [
        name for unit in (locale.months, locale.days) for each in unit["format"].values() for name in each.values()
    ]
    spans = [words.show(unit(count)) for unit in (hours, days) for count in (1, 2, 5)]
    return words_in(*texts) - words_in(*messages, *calendar, *spans, names)


async def buy(buyer, link, language, **choices):
    await buyer.opens(link)
    page = await buyer.opens_page(label(language, "button.subscribe"))
    seen = [page.text, page.scene["form"]["submit"]]
    assert await page.pay(buyer.card.number, **choices)
    await buyer.opens(buyer.last.buttons[0][0]["url"])
    return [*seen, page.text]


@pytest.mark.parametrize("policy", ["Fixed"])
@pytest.mark.parametrize(
    ("language", "failure"),
    [
        ("es", "La renovación de Chess Lab por 9,00\xa0€ falló: la tarjeta no tenía fondos suficientes."),
        ("ru", "Продление подписки Chess Lab на сумму 9,00\xa0€ не прошло: на карте не хватило средств."),
    ],
    ids=["es", "ru"],
)
async def test_member_buys_lapses_and_returns_without_reading_any_english(world, link, language, failure):
    member = world.add_buyer("Ana", language_code=language)
    pages = await buy(member, link, language)
    assert member in world.channel

    member.card.declines()
    await world.pass_to_renewal(plus=days(5))
    assert member.told(failure)
    assert member not in world.channel

    await member.says("/status")
    page = await member.opens_page(label(language, "button.another_card"))
    pages += [page.text, page.scene["form"]["submit"]]
    assert await page.pay(Card(world).number)
    await member.opens(member.last.buttons[0][0]["url"])
    assert member in world.channel

    for text in ("/status", "/help", "/terms", "/language", "?"):
        await member.says(text)
    said = [each.text for each in member.user.received]
    buttons = [button["text"] for each in member.user.received for row in each.buttons for button in row]
    screens = [*said, *buttons, *pages, page.text, *menu(member).values()]
    assert foreign_words(language, screens, f"Chess Lab {world.channel.title} Visa English Español Русский") == set()


async def test_chosen_language_holds_for_pages_email_and_alerts(world, creator, buyer, link):
    await creator.says("/language spanish")
    await buyer.says("/language")
    await buyer.presses("Русский")
    pages = await buy(buyer, link, "ru", email="ben@example.com")
    assert pages[1] == "Оплатить 9,00 €"

    buyer.card.declines()
    buyer.user.block()
    await world.pass_to_renewal()

    (letter,) = world.mail.emails
    assert (letter.subject, letter.language) == ("Продление подписки Chess Lab не оплачено", "ru")
    assert foreign_words("ru", [letter.text], "Chess Lab") == set()
    assert creator.told("No puedo avisar a Ben")


async def test_language_follows_telegram_until_it_is_chosen_and_again_afterwards(world):
    ana = world.add_buyer("Ana", language_code="es-MX")
    assert "Qué idioma" in await ana.says("/language klingon")
    assert ana.buttons == ["English", "Español", "Русский", "✅ El mismo que en Telegram"]
    assert (menu(ana).keys(), menu(ana)["status"]) == (EVERYONE, STATUS["es"])

    await ana.presses("Русский")
    assert "по-русски" in ana.last.text
    ana.user.language_code = "en"
    assert "На каком языке" in await ana.says("/language")
    assert "✅ Русский" in ana.buttons
    assert (menu(ana).keys(), menu(ana)["status"]) == (EVERYONE, STATUS["ru"])

    await ana.presses("Как в Telegram")
    assert "I will follow" in ana.last.text
    for ana.user.language_code, shown in [("en", "en"), ("es", "es"), ("de", "en")]:
        assert menu(ana)["status"] == STATUS[shown]


async def test_owner_has_every_command_in_their_language_and_a_restart_leaves_them_alone(world, creator):
    await creator.says("/start")
    creator.user.language_code = "ru"
    assert (menu(creator).keys(), menu(creator)["status"]) == (OWNERS, STATUS["ru"])

    await creator.says("/language Español")
    await world.stop()
    before = len(world.telegram.calls)
    await world.start()

    assert (menu(creator).keys(), menu(creator)["status"]) == (OWNERS, STATUS["es"])
    calls = [call.method for call in world.telegram.calls[before:] if call.method.endswith("MyCommands")]
    assert calls == ["setMyCommands"] * 3 + ["getMyCommands"]


@pytest.mark.thorough
async def test_creator_types_a_policy_in_russian(creator, link):
    await creator.chooses_policy("Fixed")
    await creator.says("/language ru")
    await creator.says("/policy")
    await creator.presses("Повторы")
    assert "повторяю списание" not in await creator.says("Нет")
    await creator.presses("Льготный период")

    assert "Через 36 часов удаляю из чата." in await creator.says("1,5 суток")


async def test_assistant_has_their_own_menu_and_a_new_release_updates_it(world, creator, monkeypatch):
    assistant = world.add_buyer("Olga", language_code="ru")
    await creator.says("/team")
    await creator.presses(label("en", "button.invite_assistant"))
    await assistant.opens((await creator.presses("Copy the link")).copied)
    assert (menu(assistant).keys(), menu(assistant)["status"]) == (ASSISTANTS, STATUS["ru"])

    await world.stop()
    monkeypatch.setattr(menus, "COMMANDS", {role: (*each, "hold") for role, each in menus.COMMANDS.items()})
    await world.start()

    assert menu(assistant).keys() == ASSISTANTS | {"hold"}


@pytest.mark.thorough
async def test_language_is_remembered_when_telegram_leaves_it_out(world, link):
    member = world.add_buyer("Ana", language_code="es")
    await buy(member, link, "es")
    member.user.language_code = ""

    assert "Próxima renovación" in await member.says("/status")
