"""The real Doorkeep between the two stand-ins, with people to use it. The tests, the tour and the demo live here."""

from sandbox.world.pages import Page, PageRefused
from sandbox.world.people import Buyer, Card, Creator, Person
from sandbox.world.shops import Shop
from sandbox.world.web import WebBuyer, storefront_of
from sandbox.world.world import World, days, hours

__all__ = [
    "Buyer",
    "Card",
    "Creator",
    "Page",
    "PageRefused",
    "Person",
    "Shop",
    "WebBuyer",
    "World",
    "days",
    "hours",
    "storefront_of",
]
