"""Opening a payment page as Telegram's phone apps do, and finding things on it."""

from playwright.async_api import expect

PHONE_APP = """
    window.told = [];
    window.TelegramWebviewProxy = { postEvent: (type, data) => told.push([type, JSON.parse(data)]) };
"""


def button(tab, name):
    return tab.get_by_role("button", name=name)


async def is_all_set(tab):
    await expect(tab.get_by_role("heading")).to_have_text("You are all set")
