"""One purchase on the web, by someone who has a Telegram account too."""

from contextlib import ExitStack
from functools import partial

from sandbox.chaos.checker.evidence import DAY
from sandbox.chaos.checker.market.deeds import Purchase
from sandbox.chaos.market.shoppers import Shopper
from sandbox.chaos.scene import Scene
from sandbox.chaos.weather import mail_down
from sandbox.telegram import Message, NotPossible
from sandbox.world import Card, Page, storefront_of

_CLAIM = "It is mine"
_TIED, _DUPLICATE = "tied to this account", "already has"
_HOURS_TO_CLAIM = {(0.0, 0.1): 5, (24.0, 800.0): 3, None: 2}
"""At once, late or never, with how likely each is."""


class Visitor:
    def __init__(self, scene: Scene, shopper: Shopper, friend: Shopper) -> None:
        self._scene = scene
        self._shopper = shopper
        self._friend = friend
        self._storefront = storefront_of(scene.world, shopper.offer.link)
        self._purchase = Purchase(f"visitor{len(scene.deeds.market.purchases) + 1}@example.com")
        self._web = scene.world.add_web_buyer(self._purchase.address)
        self._web.stripe = scene.shop.stripe
        scene.deeds.market.purchases.append(self._purchase)

    async def buys(self) -> None:
        await self._shopper.phone.insists(
            f"buys on the web as {self._web}", self._pays, lambda: bool(self._web.payments)
        )

    async def _pays(self) -> None:
        """They close the tab, so the link has to come by email."""
        scene = self._scene
        if 'name="plan"' not in await self._web.visits(self._storefront):
            raise NotPossible("the page sells nothing")
        if scene.chance(0.25):
            scene.timeline.fault("mail server down", "at a purchase")
            (outage := ExitStack()).enter_context(mail_down(scene.world.mail))
            scene.after(scene.some_hours(0.1, 6), outage.close)
        try:
            await (await self._web.opens_checkout(self._storefront, "month")).pay(self._web.card.number)
        finally:
            if self._web.payments:
                (wait,) = scene.dice.choices(list(_HOURS_TO_CLAIM), list(_HOURS_TO_CLAIM.values()))
                if wait:
                    scene.later(scene.some_hours(*wait), self._claims)
                if scene.chance(0.6):
                    scene.later(scene.some_hours(1, 600), self._card_fails)

    async def _claims(self) -> None:
        """A friend who was sent the link may press at the same moment, or afterwards."""
        scene, purchase = self._scene, self._purchase
        await self._claimed_by(self._shopper, *([self._friend] if scene.chance(0.2) else []))
        if not purchase.is_claimed and scene.now < self._web.payments[0]["created"] + 35 * DAY:
            scene.later(scene.some_hours(2, 48), self._claims)
        elif scene.chance(0.5):
            scene.later(scene.some_hours(1, 100), partial(self._claimed_by, self._friend))

    async def _claimed_by(self, *claimants: Shopper) -> None:
        with claimants[0].trying(f"claims {self._web}'s purchase"):
            link = self._link("?start=web_")
            screens = {each: await each.phone.opens(link, _CLAIM, _TIED, _DUPLICATE) for each in claimants}
            for claimant, screen in screens.items():
                if screen.buttons:
                    claimant.means_to_pay()
                    self._purchase.asked_at.setdefault(claimant.buyer.id, self._scene.now)
                    claimant.buyer.chat.press(_CLAIM, screen)
            await self._scene.world.settle()
            for claimant, screen in screens.items():
                self._note_answer(claimant, screen)

    def _note_answer(self, claimant: Shopper, screen: Message) -> None:
        if _TIED in screen.text:
            self._purchase.tied_at.setdefault(claimant.buyer.id, self._scene.now)
        elif _DUPLICATE in screen.text:
            self._purchase.turned_away.add(claimant.buyer.id)

    def _card_fails(self) -> None:
        scene = self._scene
        self._shopper.phone.note(f"has a bank that declines the card of {self._web}")
        self._web.card.declines()
        if scene.chance(0.7):
            scene.later(scene.some_hours(24, 200), self._reads_their_email)

    async def _reads_their_email(self) -> None:
        scene = self._scene
        if any(invoice["status"] == "open" for invoice in self._web.at_stripe("invoice")):
            with self._shopper.trying(f"repairs a renewal by email, as {self._web}"):
                page = await self._opens_repair()
                self._shopper.means_to_pay()
                if page.scene["form"] and await page.pay(Card(scene.world).number):
                    return
        scene.later(scene.some_hours(48, 240), self._reads_their_email)

    async def _opens_repair(self) -> Page:
        """Whoever was told only in Telegram asks the storefront for a link."""
        if any("/repair/" in email.text for email in self._web.emails):
            return await self._web.opens(self._link("/repair/"))
        await self._web.asks_for_link(self._storefront)
        account = await self._web.opens(self._link("/app/account/"))
        if (way := next((each for each in ("Use another card", "Pay now") if each in account.links), None)) is None:
            raise NotPossible("their account page asks for nothing")
        return await account.follows(way)

    def _link(self, part: str) -> str:
        links = [link for email in self._web.emails for link in email.links if part in link]
        if not links:
            raise NotPossible("no email has the link")
        return links[-1]
