"""The adapters for one creator: their Stripe account, and their bot."""

from dataclasses import fields

from billing.links import Links
from billing.platform.values import CreatorView
from billing.services import Services, Shared
from billing.stripe.client import Clients
from billing.stripe.clocks import StripeClocks
from billing.stripe.collector import StripeCollector
from billing.stripe.own_sales import StripeOwnSales
from bot.mail.mailer import SmtpMailer
from bot.telegram.door import TelegramDoor
from bot.telegram.fleet import Fleet
from bot.telegram.messenger import TelegramMessenger, TelegramOffice
from bot.telegram.till import TelegramTill

_SHARED = [each.name for each in fields(Shared)]


def outfit(
    stripe: Clients, fleet: Fleet, shared_links: Links, smtp_url: str | None, shared: Shared, creator: CreatorView
) -> Services:
    """It is done for every piece of work, so nothing here may be slow to make."""
    client, bot = stripe.on(creator.stripe_account), fleet.bot_for(creator.bot)
    links = shared_links.through(creator.bot.username) if creator.bot else shared_links
    return Services(
        **{name: getattr(shared, name) for name in _SHARED},
        creator=creator,
        bot_id=bot.id,
        links=links,
        collector=StripeCollector(client, None if creator.is_house else stripe.own),
        own_sales=StripeOwnSales(client),
        test_clocks=StripeClocks(client),
        till=TelegramTill(bot),
        door=TelegramDoor(bot),
        messenger=TelegramMessenger(bot, links),
        mailer=SmtpMailer(smtp_url, links, creator.name) if smtp_url else None,
        office=TelegramOffice(fleet.shared, links),
    )
