"""A stateful stand-in for Telegram: the Bot API over HTTP, and the people who use Telegram as Python objects."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.chats import Chat
from sandbox.telegram.conversations import Conversation
from sandbox.telegram.errors import NotPossible
from sandbox.telegram.files import File
from sandbox.telegram.messages import Message, Pressed
from sandbox.telegram.roster import Move
from sandbox.telegram.server import Call
from sandbox.telegram.standin import TelegramStandIn
from sandbox.telegram.stars.charges import Charge
from sandbox.telegram.stars.checkouts import Checkout
from sandbox.telegram.stars.subscriptions import Subscription
from sandbox.telegram.switches import StarSwitches, Switches, TokenSwitches
from sandbox.telegram.users import User
from sandbox.telegram.webapp import launch_url

__all__ = [
    "Bot",
    "Call",
    "Charge",
    "Chat",
    "Checkout",
    "Conversation",
    "File",
    "Message",
    "Move",
    "NotPossible",
    "Pressed",
    "StarSwitches",
    "Subscription",
    "Switches",
    "TelegramStandIn",
    "TokenSwitches",
    "User",
    "launch_url",
]
