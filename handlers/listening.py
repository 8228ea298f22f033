"""What counts as a command, and when the bot stops waiting for an answer."""

from typing import Any

from aiogram.fsm.state import State, StatesGroup
from aiogram.types import Message, TelegramObject

from handlers.permissions import Handler
from handlers.start_links import payload_of

_LINKED = "status", "claim", "help", "connect", "offers", "sell", "stripe", "bot"
"""The commands that a link can stand for, as in `?start=status`. None changes anything unasked."""


class Prompt(StatesGroup):
    """A single question, with no draft behind it to lose."""

    TRIAL = State()
    TAG = State()
    TIME = State()
    GIFT = State()
    FEE = State()
    STARS = State()


async def disarm_forwards(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> Any:
    """A command in a forwarded message is someone else's. All that is left of it is who wrote it."""
    if isinstance(event, Message) and event.forward_origin and _is_command(event):
        event = event.model_copy(update=dict.fromkeys(["text", "entities", "caption", "caption_entities"]))
    return await handle(event, data)


async def follow_links_to_commands(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> Any:
    if (command := payload_of(event)) in _LINKED:
        event = event.model_copy(update={"text": f"/{command}", "entities": None})
    return await handle(event, data)


async def move_on(handle: Handler, event: TelegramObject, data: dict[str, Any]) -> Any:
    """Any command ends a dialog. A button or a forward ends only a prompt, so answering an alert costs no draft."""
    waiting = data["raw_state"]
    is_typed = isinstance(event, Message) and not (event.forward_origin or event.contact)
    if waiting and (_is_command(event) or (waiting in Prompt and not is_typed)):
        await data["state"].clear()
        data["raw_state"] = None
    return await handle(event, data | {"was_in_dialog": waiting is not None})


def _is_command(event: TelegramObject) -> bool:
    return isinstance(event, Message) and (event.text or event.caption or "").lstrip().startswith("/")
