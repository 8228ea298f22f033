"""What a creator on a platform sees of their Stripe account, their bot and their way out."""

from billing.platform.leaving import Outlook
from billing.platform.values import AccountState, CreatorView, OwnBot
from billing.rules.fees import Fee
from handlers.buttons.figures import Export
from handlers.buttons.platform import AboutAccount, AccountStep, Leave, ShowBot, UseBot
from handlers.screens.confirmation import Confirmation, mark_of
from handlers.screens.enrolling import fee_line
from handlers.screens.screen import Row, Screen, Voice


def steps(voice: Voice, creator: CreatorView, lead: str = "") -> Screen:
    is_ready = creator.account_state is AccountState.READY
    return Screen(
        lead,
        voice.words("start.tenant"),
        voice.words("offers.checkout_closed", why=creator.closed) if creator.closed and creator.stripe_account else "",
        rows=[[] if is_ready else _account(voice, AccountStep.SHOW, "button.stripe_account")],
    )


def account(voice: Voice, creator: CreatorView, fee: Fee, form: str | None, *, can_start_again: bool) -> Screen:
    state = creator.account_state
    return Screen(
        voice.words(f"account.{state}", name=creator.name),
        fee_line(voice, fee),
        rows=[
            _account(voice, AccountStep.OPEN, "button.open_account") if state is AccountState.NONE else [],
            [voice.link(form, "button.go_to_stripe")] if form else [],
            _account(voice, AccountStep.SHOW, "button.check_again") if form else [],
            _account(voice, AccountStep.START_AGAIN, "button.start_again") if can_start_again else [],
        ],
    )


def confirm_starting_again(voice: Voice) -> Screen:
    yes = _account(voice, AccountStep.REALLY_START_AGAIN, "button.really_start_again")
    return Screen(voice.words("account.start_again"), rows=[yes + _account(voice, AccountStep.SHOW, "button.back")])


def account_ready(voice: Voice, creator: CreatorView) -> Screen:
    return Screen(voice.words("account.now_ready", name=creator.name))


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


def leaving(voice: Voice, outlook: Outlook, export: Export) -> Confirmation:
    words, mark = voice.words, mark_of(outlook.cancelled, outlook.left_running, outlook.endless)
    return Confirmation(
        words("leave.question"),
        words("leave.cancelled", count=outlook.cancelled) if outlook.cancelled else "",
        words("leave.left_running", count=outlook.left_running) if outlook.left_running else "",
        words("leave.endless", count=outlook.endless) if outlook.endless else "",
        words("leave.last_day", until=outlook.last_day) if outlook.last_day else "",
        words("leave.afterwards"),
        rows=[[voice.press(export, "button.export_first")], [voice.press(Leave(mark=mark), "button.really_leave")]],
        mark=mark,
    )


def _account(voice: Voice, step: AccountStep, key: str) -> Row:
    return [voice.press(AboutAccount(step=step), key)]
