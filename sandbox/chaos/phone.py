"""One side of a conversation with the bot. Each step waits for the answer that it needs, or gives up."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

import aiohttp

from sandbox.chaos.scene import Backdrop
from sandbox.telegram import Message, NotPossible
from sandbox.world import PageRefused
from sandbox.world.people import Person


class Phone:
    def __init__(self, scene: Backdrop, person: Person) -> None:
        self._scene = scene
        self._person = person

    def note(self, what: str) -> None:
        self._scene.timeline.note(str(self._person), what)

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        self.note(what)
        try:
            yield
        except (NotPossible, PageRefused) as refusal:
            self.note(f"gives up: {refusal}")
        except (aiohttp.ClientError, TimeoutError):
            self.note("gives up: the page does not answer")

    async def insists(self, what: str, step: Callable[[], Awaitable[None]], done: Callable[[], bool]) -> None:
        """`done` is asked again before the next try, since the answer can come late."""
        if done():
            return
        with self.trying(what):
            await step()
        if not done():
            self._scene.later(self._scene.some_hours(1, 12), partial(self.insists, what, step, done))

    async def says(self, text: str, *awaited: str) -> Message:
        return await self.gets(lambda: self._person.chat.send(text), *awaited)

    async def opens(self, link: str, *awaited: str) -> Message:
        return await self.gets(lambda: self._person.chat.open(link), *awaited)

    async def presses(self, label: str, screen: Message, *awaited: str, times: int = 1) -> Message:
        """A second tap is on its way before the first is answered."""
        return await self.gets(lambda: [self._person.chat.press(label, screen) for _ in range(times)], *awaited)

    async def gets(self, act: Callable[[], object], *awaited: str) -> Message:
        """The newest message that has since come or changed, with one of these phrases in it or on a button."""
        chat = self._person.chat
        if not self._scene.world.is_up:
            raise NotPossible("the bot is down")
        before = {message: message.content for message in chat.received}
        act()
        await self._scene.world.settle()
        for message in reversed(chat.received):
            shown = "" if before.get(message) is message.content else " ".join([message.text, *labels(message)])
            if any(phrase in shown for phrase in awaited):
                return message
        raise NotPossible(f"no answer says {awaited[0]!r}")


def labels(message: Message) -> list[str]:
    return [button["text"] for row in message.buttons for button in row]
