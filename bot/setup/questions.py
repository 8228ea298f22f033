"""Asking for one setting until the answer holds."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from getpass import getpass
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from bot import settings
from bot.errors import BadSettings
from bot.settings import problems_in, unwrapped

T = TypeVar("T")


class WrongAnswer(Exception):
    """Says why, without quoting it."""


@dataclass(frozen=True)
class Question:
    name: str
    shape: Any
    advice: str
    secret: bool = False

    def ask(self, current: str, check: Callable[[Any], T]) -> T:
        """Give what `check` makes of the first answer that it accepts."""
        print(f"\n{self.advice}")
        while True:
            try:
                return check(self._parsed(self._read(current) or current))
            except WrongAnswer as why:
                print(f"  {why}")

    def _parsed(self, answer: str) -> Any:
        try:
            return TypeAdapter(self.shape).validate_python(answer)
        except ValidationError as error:
            raise WrongAnswer(*problems_in(error, about=self.name)) from None

    def _read(self, current: str) -> str:
        prompt = f"{self.name} [{self._shown(current)}]: " if current else f"{self.name}: "
        try:
            if sys.stdin.isatty():
                return unwrapped(getpass(prompt) if self.secret else input(prompt))
            print(prompt)
            return unwrapped(input())
        except (EOFError, UnicodeError):
            raise BadSettings(f"The input ended with no usable {self.name}. Nothing was written.") from None

    def _shown(self, current: str) -> str:
        """A value of the wrong shape could be a secret in the wrong place."""
        try:
            self._parsed(current)
        except WrongAnswer:
            return "the current one is malformed"
        return "Enter keeps the current one" if self.secret else current


def _yes_or_no(answer: str) -> bool:
    if answer.lower() not in ("y", "yes", "n", "no"):
        raise ValueError("should be yes or no")
    return answer.lower().startswith("y")


BOT_TOKEN = Question(
    "BOT_TOKEN",
    settings.BotToken,
    "The bot's token. Send /newbot to @BotFather in Telegram to get one. It is not shown as you type.",
    secret=True,
)
OWNER_IDS = Question(
    "OWNER_IDS",
    settings.OwnerIds,
    "The Telegram ids of those who will run the bot, with commas between them.\n"
    "An id is a number. To find yours, send any message to @userinfobot.",
)
STRIPE_SECRET_KEY = Question(
    "STRIPE_SECRET_KEY",
    settings.StripeSecretKey,
    "Stripe's secret key, from https://dashboard.stripe.com/apikeys. Start with a test key. It is not shown either.",
    secret=True,
)
STRIPE_PUBLISHABLE_KEY = Question(
    "STRIPE_PUBLISHABLE_KEY", settings.StripePublishableKey, "Stripe's publishable key, from the same page."
)
PUBLIC_URL = Question(
    "PUBLIC_URL",
    settings.PublicUrl,
    "The https address at which buyers and Stripe will reach this server, such as https://pay.example.com.",
)
GO_LIVE = Question(
    "GO_LIVE",
    Annotated[bool, BeforeValidator(_yes_or_no)],
    "From then on your links charge real cards. Go live? Answer yes or no.",
)
