"""The two things that a chapter does, tell and check, and the cast of the story with one creator."""

from datetime import timedelta

from sandbox.tour.timeline import Timeline
from sandbox.world import Buyer, World, hours


class Unmet(Exception):
    """Something that the story promises did not happen."""


class Telling:
    def __init__(self, world: World) -> None:
        self.world = world
        self.timeline = Timeline(world)
        self.scene = ""
        self.checks = 0

    def tell(self, scene: str) -> None:
        self.scene = scene
        self.timeline.narrate(scene)

    def expect(self, claim: str, holds: object) -> None:
        if not holds:
            raise Unmet(claim)
        self.checks += 1
        self.timeline.confirm(claim)

    async def pass_to_renewal_of(self, buyer: Buyer) -> None:
        """Stripe first charges an hour after the period ends."""
        live = [each for each in buyer.at_stripe("subscription") if each["status"] == "active"]
        period_end = min(each["items"]["data"][0]["current_period_end"] for each in live)
        await self.world.pass_time(timedelta(seconds=period_end - self.world.clock.unix()) + hours(1))


class Story(Telling):
    link: str

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.maya = world.creator
        self.ben, self.cleo, self.dan = (world.add_buyer(name) for name in ("Ben", "Cleo", "Dan"))
        self.channel = world.channel
        self.club = world.telegram.add_chat("Endgame Club", owner=self.maya.user, kind="supergroup")

    async def maya_chooses(self, policy: str) -> str:
        """Gives the timeline that she reads before she saves."""
        with self.timeline.offstage():
            if "Which offer" in await self.maya.says("/policy"):
                await self.maya.presses("Chess Lab")
        await self.maya.presses(policy)
        shown = self.maya.last.text
        with self.timeline.offstage():
            await self.maya.presses("Save")
        return shown
