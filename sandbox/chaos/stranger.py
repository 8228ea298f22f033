"""Someone who gets in by an old link, and what the creator decides about them."""

from functools import partial

from sandbox.chaos.checker.orders import Ask
from sandbox.chaos.members import Member
from sandbox.chaos.phone import Phone
from sandbox.chaos.scene import Scene
from sandbox.telegram import Message

NAME = "Sasha"
REPORTED = f"⚠️ {NAME} got into"
_DAYS_TO_SUBSCRIBE = 3


class Stranger:
    """Make it before the checker. They have never started the bot, and are added to `members` if they subscribe."""

    def __init__(self, scene: Scene, members: list[Member]) -> None:
        self._scene, self._members, self._creator = scene, members, scene.creator
        self._phone = Phone(scene, self._creator)
        self._member = member = Member(scene, scene.meet(NAME), scene.dice.choice(scene.offers))
        self._chat = scene.dice.choice(member.offer.chats)
        self._old_link = self._chat.invite_link(self._creator.user)
        self._decision = scene.dice.choice([self._lets_stay, self._asks_to_subscribe, self._removes])
        scene.buyers.append(member.buyer)
        scene.deeds.not_knocking.add(member.buyer.id)
        scene.world.telegram.on_message(self._notice)

    def slips_in(self) -> None:
        self._member.phone.note(f"follows an old link to {self._chat.title}")
        self._member.buyer.user.open(self._old_link)

    def _notice(self, message: Message) -> None:
        if message.text.startswith(REPORTED) and message.edited_at is None:
            self._scene.later(self._scene.some_hours(0.1, 24), partial(self._decides, message))

    async def _decides(self, alert: Message) -> None:
        """For as long as the alert stays open."""
        if alert.text.startswith(REPORTED) and alert in self._creator.user.received:
            with self._phone.trying(f"decides about {NAME}"):
                await self._decision(alert)
            self._scene.later(self._scene.some_hours(12, 48), partial(self._decides, alert))

    async def _lets_stay(self, alert: Message) -> None:
        await self._phone.presses("Let them stay", alert, "You let them stay")

    async def _removes(self, alert: Message) -> None:
        question = await self._phone.presses("Remove them", alert, "Yes, remove them")
        self._scene.deeds.evicted.add((self._member.buyer.id, self._chat))
        await self._creator.presses("Yes, remove them", question)

    async def _asks_to_subscribe(self, alert: Message) -> None:
        scene, phone, member = self._scene, self._phone, self._member
        offers = await phone.presses("Ask them to subscribe", alert, f"Which offer should {NAME}")
        question = await phone.presses(member.offer.name, offers, "By when")
        order = member.orders(Ask.GIFT, int(scene.end_of_day(_DAYS_TO_SUBSCRIBE).timestamp()) - scene.now)
        await phone.presses(f"Within {_DAYS_TO_SUBSCRIBE} days", question, "has until the end of")
        scene.deeds.orders.confirm(order, scene.now)
        if scene.chance(0.5):
            scene.later(scene.some_hours(1, 96), self._follows_the_link)

    async def _follows_the_link(self) -> None:
        self._members.append(self._member)
        self._member.buyer.chat.send("/start")
        self._member.returns()
        await self._member.subscribes()
