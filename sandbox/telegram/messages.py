"""Messages, and what comes of pressing their buttons."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from sandbox.telegram.accounts import Account
from sandbox.telegram.files import File
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.keyboards import Rows
from sandbox.telegram.wire import Json, present, unix

if TYPE_CHECKING:
    from sandbox.telegram.bots import Bot


@dataclass(eq=False, repr=False)
class Message:
    id: int
    at: datetime
    chat: Json
    sender: Account
    bot: Bot
    """The bot that sent or received it."""
    content: Formatted
    buttons: Rows = field(default_factory=list)
    attachment: Json = field(default_factory=dict)
    """What else it carries, under its Bot API name: a sticker, a shared chat, where it was forwarded from."""
    file: File | None = None
    """A photo or a document, in which case the text is its caption."""
    editable: bool = False
    edited_at: datetime | None = None

    @property
    def from_bot(self) -> bool:
        return self.sender is self.bot

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def html(self) -> str:
        return self.content.html()

    def __repr__(self) -> str:
        labels = [button["text"] for row in self.buttons for button in row]
        content = self.text or self.file or self.attachment
        return f"<Message {self.id} from {self.sender.first_name}: {content!r} {labels}>"

    def to_json(self) -> Json:
        author = {"sender_chat": self.chat} if self.chat["type"] == "channel" else {"from": self.sender.to_json()}
        text, entities = ("caption", "caption_entities") if self.file else ("text", "entities")
        return present(
            message_id=self.id,
            date=unix(self.at),
            edit_date=self.edited_at and unix(self.edited_at),
            chat=self.chat,
            reply_markup={"inline_keyboard": self.buttons} if self.buttons else None,
            **{text: self.text or None, entities: self.content.entities_json() or None},
            **(self.file.to_json() if self.file else {}),
            **author,
            **self.attachment,
        )


@dataclass
class Pressed:
    """Which fields are filled depends on the kind of button. The first three wait for the bot's answer."""

    answered: bool = False
    answer: str | None = None
    alert: bool = False
    url: str | None = None
    outcome: str | None = None
    init_data: str | None = None
    copied: str | None = None


@dataclass(frozen=True)
class CallbackQuery:
    at: datetime
    pressed: Pressed
