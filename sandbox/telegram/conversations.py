"""A person's side of their private chat with one bot."""

from __future__ import annotations

import json
from datetime import datetime
from typing import TYPE_CHECKING

from sandbox.telegram import botfather, chat_picker, deep_links
from sandbox.telegram.accounts import Account
from sandbox.telegram.bots import Bot, Contact, Menu
from sandbox.telegram.chat_members import BANNED, MEMBER, change_json
from sandbox.telegram.chats import Chat
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.files import GREY_PIXEL, File, Upload
from sandbox.telegram.keyboards import Rows, requests_in
from sandbox.telegram.messages import CallbackQuery, Message, Pressed
from sandbox.telegram.network import Network
from sandbox.telegram.stars.charges import Charge
from sandbox.telegram.stars.checkouts import Checkout
from sandbox.telegram.stars.paying import find_invoice
from sandbox.telegram.stars.subscriptions import Subscription
from sandbox.telegram.webapp import sign_init_data
from sandbox.telegram.wire import Json, present, unix

if TYPE_CHECKING:
    from sandbox.telegram.users import User

STICKER = {
    "file_id": "sticker",
    "file_unique_id": "sticker",
    "type": "regular",
    "width": 512,
    "height": 512,
    "is_animated": False,
    "is_video": False,
    "emoji": "👍",
}


class Conversation:
    def __init__(self, network: Network, user: User, bot: Bot) -> None:
        self.id = user.id
        self.user = user
        self.bot = bot
        self._network = network

    @property
    def messages(self) -> list[Message]:
        return list(self.bot.history[self.id])

    @property
    def received(self) -> list[Message]:
        return [message for message in self.messages if message.from_bot]

    @property
    def sent(self) -> list[Message]:
        """What the person wrote, less what the bot has deleted."""
        return [message for message in self.messages if not message.from_bot]

    @property
    def keyboard(self) -> Rows | None:
        return self._contact.keyboard

    @property
    def has_blocked_bot(self) -> bool:
        return self._contact.blocked

    @property
    def commands(self) -> Menu:
        return self.bot.private_menu(self.id, self.user.language_code)

    @property
    def charges(self) -> list[Charge]:
        """What the person has paid this bot in Stars, oldest first, refunded or not."""
        return [charge for charge in self.bot.till.charges.values() if charge.user is self.user]

    @property
    def subscriptions(self) -> list[Subscription]:
        return [subscription for subscription in self.bot.till.subscriptions if subscription.user is self.user]

    def require_sight_of(self, message: Message) -> None:
        chat = self._network.chats.get(message.chat["id"])
        present_there = self.user in chat if chat else message.chat["id"] == self.id
        if not (present_there and message in message.bot.history[message.chat["id"]]):
            raise NotPossible(f"{self.user.first_name} cannot see {message}")

    def keyboard_requests(self, kind: str) -> list[Json]:
        return requests_in(self.keyboard, kind)

    def send(self, text: str) -> Message:
        if not text.strip():
            raise NotPossible("A message cannot be empty")
        return self._write(text)

    def send_sticker(self) -> Message:
        return self._write(sticker=STICKER)

    def send_photo(self, content: bytes = GREY_PIXEL, *, caption: str = "") -> Message:
        return self._write(caption, self.bot.files.keep("photo", Upload("photo.jpg", content)))

    def send_document(self, name: str, content: bytes, *, caption: str = "") -> Message:
        if not content:
            raise NotPossible("A file cannot be empty")
        return self._write(caption, self.bot.files.keep("document", Upload(name, content)))

    def forward_from(self, author: User, text: str = "Hello") -> Message:
        """Forward to the bot something that `author` wrote elsewhere."""
        if author.hides_account or author.deleted:
            name = "Deleted Account" if author.deleted else author.first_name
            origin: Json = {"type": "hidden_user", "sender_user_name": name}
        else:
            # Telegram knows a person's language only from their own dealings with the bot.
            origin = {"type": "user", "sender_user": Account.to_json(author)}
            self.bot.meet(author)
        return self._write(text, forward_origin=origin | {"date": unix(self._network.clock.now())})

    def pay(self, invoice: Message | str | None = None, *, fails: bool = False) -> Checkout:
        """Confirm an invoice link, or what a message offers: by default the newest of the bot's that offers any.

        With `fails`, the payment falls through after the bot has approved it, and the bot is not told.
        """
        self.user.require_account()
        return Checkout(self._network, self.user, find_invoice(self._network, self, invoice), fails=fails)

    def allow_messages(self) -> None:
        self._write(write_access_allowed={"from_request": True})

    def open(self, url: str, chat: Chat | None = None) -> str:
        """Follow a t.me link. `chat` answers the question that a startchannel or startgroup link asks."""
        self.user.require_account()
        return deep_links.follow(self._network, self.user, url, chat)

    def press(self, label: str, message: Message | None = None, *, chat: Chat | None = None) -> Pressed:
        """Press the newest inline button whose text contains `label`."""
        self.user.require_account()
        message, button = self._find_button(label, [message] if message else self.received)
        if "callback_data" in button:
            return self.press_data(button["callback_data"], message)
        if "web_app" in button:
            return Pressed(url=button["web_app"]["url"], init_data=self.user.at(message.bot).init_data())
        if "copy_text" in button:
            return Pressed(copied=button["copy_text"]["text"])
        return self._press_url(button["url"], chat)

    def press_data(self, data: str, message: Message | None = None) -> Pressed:
        """Send any callback data, as a modified client can. By default it comes from the bot's newest message."""
        self.user.require_account()
        message = message or next(reversed(self.received), None)
        bot = message.bot if message else self.bot
        query_id, pressed = str(self._network.random.getrandbits(63)), Pressed()
        query = present(id=query_id, chat_instance=str(self.id), data=data, message=message and message.to_json())
        bot.queries[query_id] = CallbackQuery(self._network.clock.now(), pressed)
        bot.meet(self.user)
        bot.updates.emit("callback_query", {**query, "from": self.user.to_json()})
        return pressed

    def pickable(self, request: Json) -> list[Chat]:
        """The chats offered for a request_chat button, or for its request alone."""
        request = request.get("request_chat", request)
        return [chat for chat in self._network.chats.values() if chat_picker.offers(self, request, chat)]

    def pick_chat(self, chat: Chat, *, enforce: bool = True) -> None:
        """Without `enforce`, act as a client that neither applies the button's filters nor promotes the bot."""
        self.user.require_account()
        chat_picker.pick(self._network, self, chat, enforce=enforce)

    def create_managed_bot(self, name: str | None = None, username: str | None = None) -> Bot:
        """Press the request_managed_bot button. What is not given is left as the button suggests."""
        self.user.require_account()
        return botfather.create_managed_bot(self._network, self, name, username)

    def block(self) -> None:
        self._set_blocked(True)

    def unblock(self) -> None:
        self._set_blocked(False)

    def init_data(self, *, at: datetime | None = None, start_param: str | None = None) -> str:
        """What a Mini App is given at launch."""
        self.bot.meet(self.user)
        fields = present(
            query_id=self._network.random_code(24),
            user=json.dumps(self._web_app_json(), ensure_ascii=False, separators=(",", ":")),
            auth_date=str(unix(at or self._network.clock.now())),
            start_param=start_param or None,
            signature=self._network.random_code(86),
        )
        return sign_init_data(fields, self.bot.token)

    @property
    def _contact(self) -> Contact:
        return self.bot.contacts[self.id]

    def _write(self, text: str = "", file: File | None = None, /, **attachment: Json) -> Message:
        self.user.require_account()
        self.bot.require_existence()
        self.unblock()
        self._contact.may_write = True
        return self.bot.receive(self.user.chat_json(), self.user, text, file, **attachment)

    def _set_blocked(self, blocked: bool) -> None:
        if self._contact.blocked == blocked:
            return
        self._contact.blocked = blocked
        old, new = (MEMBER, BANNED) if blocked else (BANNED, MEMBER)
        change = change_json(self.bot, old, new, by=self.user, chat=self.user.chat_json(), at=self._network.clock.now())
        self.bot.meet(self.user)
        self.bot.updates.emit("my_chat_member", change)

    def _find_button(self, label: str, messages: list[Message]) -> tuple[Message, Json]:
        visible = [(message, button) for message in reversed(messages) for row in message.buttons for button in row]
        matching = [(message, button) for message, button in visible if label in button["text"]]
        if not matching:
            labels = [button["text"] for _, button in visible]
            raise NotPossible(f"{self.user.first_name} sees no button {label!r}, only {labels}")
        return max(matching, key=lambda found: (found[0].id, found[1]["text"] == label))

    def _press_url(self, url: str, chat: Chat | None) -> Pressed:
        pressed = Pressed(url=url, outcome=self.open(url, chat) if deep_links.is_deep_link(url) else None)
        if pressed.outcome == "app" and (bot := deep_links.linked_bot(self._network, url)):
            pressed.init_data = self.user.at(bot).init_data(start_param=deep_links.link_query(url)["startapp"])
        return pressed

    def _web_app_json(self) -> Json:
        return present(
            id=self.id,
            first_name=self.user.first_name,
            username=self.user.username,
            language_code=self.user.language_code or None,
            allows_write_to_pm=(self._contact.may_write and not self._contact.blocked) or None,
        )
