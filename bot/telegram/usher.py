"""The platform's `Usher`, on the Bot API."""

from billing.platform.values import CreatorView
from billing.views import Profile
from bot.telegram.speaker import Speaker, to_a_person
from handlers import menus
from handlers.creator import exporting
from handlers.screens import overseeing, setting_up
from handlers.talk import Talk


class TelegramUsher(Speaker):
    @to_a_person
    async def tell_of_account(self, creator: CreatorView, to: Profile, *, as_operator: bool) -> None:
        screen = overseeing.account_news if as_operator else setting_up.account_ready
        await screen(self._voice_for(to), creator).send(self._bot, to.telegram_id)

    @to_a_person
    async def see_off(self, creator: CreatorView, to: Profile) -> None:
        talk = Talk(self._bot, to.telegram_id, self._voice_for(to), pressed=None)
        sent = await exporting.send_files(talk, creator, exporting.usual_separator(talk.words), "final")
        await talk.say("leave.done.with_export" if sent else "leave.done")
        await menus.withdraw(self._bot, to.telegram_id)
