"""The bot that a creator on a platform sells through, and moving to another."""

from billing.platform.values import CreatorView, OwnBot
from handlers.buttons.platform import ShowBot, UseBot
from handlers.screens.screen import Row, Screen, Voice


def bot(voice: Voice, creator: CreatorView) -> Screen:
    if creator.bot:
        text = voice.words("bot.revoked" if creator.token_revoked else "bot.own", bot=creator.bot.username)
    elif creator.token_revoked:
        text = voice.words("bot.lost")
    else:
        return Screen(voice.words("bot.shared", bot=voice.links.shared_username))
    return Screen(text, rows=[[voice.press(UseBot(bot_id=None), "button.use_shared_bot")]])


def confirm_move(voice: Voice, creator: CreatorView, to: OwnBot | None) -> Screen:
    username = to.username if to else voice.links.shared_username
    yes = voice.press(UseBot(bot_id=to.id if to else None, sure=True), "button.really_use_bot", bot=username)
    return Screen(
        voice.words("bot.confirm", bot=username),
        voice.words("bot.confirm.from_own" if creator.bot else "bot.confirm.from_shared"),
        rows=[[yes], [voice.press(ShowBot(), "button.back")]],
    )


def in_own_bot(voice: Voice, key: str, command: str) -> Screen:
    return Screen(voice.words(key, bot=voice.links.bot_username), rows=[open_bot(voice, command)])


def moved(voice: Voice, payload: str) -> Screen:
    return in_own_bot(voice, "bot.moved", payload)


def open_bot(voice: Voice, payload: str) -> Row:
    return [voice.link(voice.links.bot(payload), "button.open_bot", bot=voice.links.bot_username)]
