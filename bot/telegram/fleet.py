"""Billing's `Bots`: the shared bot and the creators' own. Their tokens are in the clear only here."""

from contextlib import suppress

from aiogram import Bot
from cryptography.fernet import InvalidToken

from billing.platform.values import OwnBot
from billing.tokens import new_token
from bot.keys import Keys
from bot.settings import Settings
from bot.telegram import webhook
from bot.telegram.client import REFUSALS, TokenRejected
from handlers import menus


class Fleet:
    def __init__(self, shared: Bot, settings: Settings, keys: Keys) -> None:
        self.shared = shared
        self._settings = settings
        self._keys = keys
        self._bots: dict[int, tuple[OwnBot, Bot]] = {}
        self._started: set[OwnBot] = set()

    def bot_for(self, own: OwnBot | None) -> Bot:
        if own is None:
            return self.shared
        if own.id not in self._bots or self._bots[own.id][0] != own:
            self._bots[own.id] = own, self._with_token(self._token_of(own))
        return self._bots[own.id][1]

    async def identify(self, token: str) -> OwnBot | None:
        with suppress(TokenRejected, *REFUSALS):
            me = await self._with_token(token).get_me()
            return OwnBot(me.id, me.username or "", self._keys.cipher.encrypt(token.encode()).decode())
        return None

    async def start(self, own: OwnBot) -> bool:
        """It also takes the bot back from any other program that has since set a webhook on it."""
        bot, to = self.bot_for(own), webhook.destination(self._settings, self._keys, own.id)
        try:
            if own not in self._started or (await bot.get_webhook_info()).url != to.url:
                await webhook.direct(bot, to)
                await menus.publish(bot, menus.TENANTS)
        except TokenRejected:
            return False
        self._started.add(own)
        return True

    async def release(self, own: OwnBot) -> None:
        bot = self.bot_for(own)
        self._started.discard(own)
        del self._bots[own.id]
        with suppress(*REFUSALS):
            await bot.delete_webhook()
            await menus.withdraw(bot)

    def _with_token(self, token: str) -> Bot:
        return Bot(token, self.shared.session, self.shared.default)

    def _token_of(self, own: OwnBot) -> str:
        """One that was sealed under another SECRET_KEY is as good as revoked, and its creator is asked for it again."""
        try:
            return self._keys.cipher.decrypt(own.sealed_token).decode()
        except InvalidToken:
            return f"{own.id}:{new_token()}"
