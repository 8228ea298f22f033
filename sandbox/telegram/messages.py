"""Messages, and what comes of pressing their buttons."""

from dataclasses import dataclass, field
from datetime import datetime

from sandbox.telegram.accounts import Account
from sandbox.telegram.formatted import Formatted
from sandbox.telegram.keyboards import Rows
from sandbox.telegram.wire import Json, present, unix


@dataclass(eq=False, repr=False)
class Message:
    id: int
    at: datetime
    chat: Json
    sender: Account
    from_bot: bool
    content: Formatted
    buttons: Rows = field(default_factory=list)
    attachment: Json = field(default_factory=dict)
    """What a message without text carries, under its Bot API name: a sticker, a shared chat."""
    editable: bool = False
    edited_at: datetime | None = None

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def html(self) -> str:
        return self.content.html()

    def __repr__(self) -> str:
        labels = [button["text"] for row in self.buttons for button in row]
        return f"<Message {self.id} from {self.sender.first_name}: {self.text or self.attachment!r} {labels}>"

    def to_json(self) -> Json:
        author = {"sender_chat": self.chat} if self.chat["type"] == "channel" else {"from": self.sender.to_json()}
        return present(
            message_id=self.id,
            date=unix(self.at),
            edit_date=self.edited_at and unix(self.edited_at),
            chat=self.chat,
            text=self.text or None,
            entities=self.content.entities_json() or None,
            reply_markup={"inline_keyboard": self.buttons} if self.buttons else None,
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
