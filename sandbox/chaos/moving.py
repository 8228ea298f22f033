"""The creator moves in the members that they had before the bot. Each step is tried again until the bot confirms it."""

from functools import partial

from sandbox.chaos.checker import Offer
from sandbox.chaos.checker.arrivals import Arrival
from sandbox.chaos.checker.orders import NEVER, Ask, Order
from sandbox.chaos.members import Member
from sandbox.chaos.phone import Phone, labels
from sandbox.chaos.scene import Scene
from sandbox.stripe.model.resources import Subscription
from sandbox.telegram import NotPossible

ADOPTED = "Hiro", "Ines", "Jonas"
IMPORTED = "Kofi", "Lucia"
_TIED = "now tied", "already claimed", "has moved here"
_ON = "It is on", "Nobody is being watched"


class Move:
    """Make it before the checker. Whoever has arrived is added to `members`, or to `guests` if they never buy."""

    def __init__(self, scene: Scene, members: list[Member], guests: list[Member], rival: Member) -> None:
        self._scene, self._members, self._guests, self._rival = scene, members, guests, rival
        self._creator, self._arrivals = scene.creator, scene.deeds.arrivals
        self._phone = Phone(scene, self._creator)
        self._offer: Offer = scene.dice.choice(scene.offers)
        self._arriving: dict[Member, Arrival] = {}
        self._claimant, *self._named = self._sell_in_stripe()
        self._subscriber, self._lingerer = map(self._seat, IMPORTED)
        self._link = ""
        self._listed: list[Order] = []
        self._list = b""
        if scene.chance(0.5):
            scene.deeds.not_knocking.add(self._lingerer.buyer.id)  # They never start the bot.
        for member in self._arriving:
            if member.is_about:
                member.buyer.chat.send("/start")

    def plan(self) -> None:
        scene = self._scene
        scene.later(scene.some_hours(0, 6), partial(self._phone.insists, "adopts", self._adopts, self._has_adopted))
        scene.later(scene.some_hours(0, 12), partial(self._phone.insists, "imports", self._imports, self._has_imported))
        if scene.chance(0.8):
            scene.later(
                scene.some_hours(48, 300), partial(self._phone.insists, "ends watching", self._turns_on, self._is_on)
            )

    def _sell_in_stripe(self) -> list[Member]:
        """By card, by invoice and with coaching. The cards renew within two days, and the invoice is due in four."""
        scene, dashboard = self._scene, self._scene.shop.stripe.dashboard
        price = dashboard.create_price(dashboard.create_product(self._offer.name), self._offer.prices[0], "usd")
        coaching = dashboard.create_price(dashboard.create_product("Lessons"), 4000, "usd")
        by_card, by_invoice, with_coaching = members = list(map(self._seat, ADOPTED))
        scene.dice.shuffle(members)
        for member, tied_by in zip(members, ("link", "subscription", "customer"), strict=True):
            named = {tied_by: {"telegram_id": str(member.buyer.id)}}
            sold = dashboard.subscribe(
                dashboard.create_customer(str(member.buyer), metadata=named.get("customer")),
                price,
                None if member is by_invoice else member.buyer.card.number,
                metadata=named.get("subscription"),
                also=[coaching] if member is with_coaching else [],
                days_ago=scene.dice.uniform(29, 30.5) + (12 if member is by_invoice else 0),
            )
            subscription = next(each for each in scene.shop.stripe.objects(Subscription) if each.id == sold)
            self._arriving[member].subscription = subscription
            self._arriving[member].out_of_reach = scene.shop.is_out_of_reach(subscription)
            if member is by_invoice:
                dashboard.mark_paid(subscription.invoices[0].id)
            member.phone.note(f"has paid for {self._offer.name} by {sold}, to be tied by its {tied_by}")
        by_card.card_fails()
        if scene.chance(0.5):
            with_coaching.card_fails()
        return members

    def _seat(self, name: str) -> Member:
        scene, buyer = self._scene, self._scene.meet(name)
        member, arrival = Member(scene, buyer, self._offer), Arrival(buyer.id, self._offer.name)
        scene.buyers.append(buyer)
        self._arrivals.all.append(arrival)
        self._arriving[member] = arrival
        for chat in self._offer.chats:
            if scene.chance(0.8):
                chat.add(buyer.user)
        return member

    async def _adopts(self) -> None:
        phone, name = self._phone, self._offer.name
        prices = await phone.presses(name, await phone.says("/adopt", "Which offer should they"), "Which of your")
        if not any(label.startswith("✅") for label in labels(prices)):
            prices = await phone.presses(name, prices, "Preview (")
        await self._creator.presses("Adopt them", await phone.presses("Preview (", prices, "Adopt them"))

    def _has_adopted(self) -> bool:
        if not self._creator.told("adopted into"):
            return False
        for member in self._named:
            if not self._has_ended(member):
                self._arrives(member, self._members)
        claiming = partial(self._phone.insists, f"sends {self._claimant} their link", self._claims, self._has_claimed)
        self._scene.later(self._scene.some_hours(0, 24), claiming)
        return True

    async def _claims(self) -> None:
        """The link has gone astray, and someone else has it open too."""
        if not self._link:
            card = await self._phone.says(f"/unclaimed {self._claimant.buyer}", "Send this link")
            self._link = self._creator.user.press("Copy the link", card).copied or ""
        self._rival.buyer.user.open(self._link)
        await self._claimant.buyer.presses("It is mine", await self._claimant.phone.opens(self._link, "It is mine"))

    def _has_claimed(self) -> bool:
        if not any(map(self._claimant.buyer.told, _TIED)):
            return self._has_ended(self._claimant)
        self._arrives(self._claimant, self._members)
        self._scene.later(self._scene.some_hours(0, 12), self._claims_too)
        return True

    async def _claims_too(self) -> None:
        with self._rival.phone.trying("presses a claim that is not theirs"):
            self._rival.phone.note(f"hears: {(await self._rival.buyer.presses('It is mine')).answer}")

    async def _imports(self) -> None:
        scene, phone, listed = self._scene, self._phone, (self._subscriber, self._lingerer)
        ends = [scene.end_of_day(scene.dice.randint(2, 5)) for _ in listed]
        dated = list(zip((member.buyer for member in listed), ends, strict=True))
        if not self._listed:
            rows = (f"{buyer.id},{buyer},{end.date()},{self._offer.name}" for buyer, end in dated)
            self._list = "\n".join(["telegram_id,name,paid_until,offer", *rows]).encode()
        send = partial(self._creator.user.send_document, "members.csv", self._list)
        preview = await phone.gets(send, "the file would change", "nothing to import")
        if not self._listed:
            for buyer, end in dated:
                order = Order(Ask.IMPORT, buyer.id, self._offer.name, scene.now, int(end.timestamp()) - scene.now)
                self._listed.append(scene.deeds.orders.place(order))
        await self._creator.presses("Import", preview)

    def _has_imported(self) -> bool:
        if not any(map(self._creator.told, ("Imported 2", "nothing to import"))):
            return False
        for order in self._listed:
            self._scene.deeds.orders.confirm(order, self._scene.now)
        self._arrives(self._subscriber, self._members)
        self._arrives(self._lingerer, self._guests)
        self._scene.later(self._scene.some_hours(0, 12), self._subscriber.subscribes)
        return True

    async def _turns_on(self) -> None:
        """With a press unanswered, a report of nobody means that it worked."""
        report = await self._phone.says("/watch", "Turn it on", *_ON)
        if "Turn it on" in labels(report):
            question = await self._phone.presses("Turn it on", report, "Yes, turn it on")
            self._arrivals.may_be_on = True
            report = await self._phone.presses("Yes, turn it on", question, "not turned it on", *_ON)
            self._arrivals.may_be_on = report.text.startswith(_ON)
        if not self._arrivals.may_be_on:
            raise NotPossible("it is not on")
        self._arrivals.turned_on_at = self._scene.now

    def _is_on(self) -> bool:
        return self._arrivals.turned_on_at < NEVER

    def _has_ended(self, member: Member) -> bool:
        sold = self._arriving[member].subscription
        return sold is not None and sold.ended

    def _arrives(self, member: Member, among: list[Member]) -> None:
        member.phone.note("has been moved in")
        self._arriving[member].confirmed_at = self._scene.now
        among.append(member)
