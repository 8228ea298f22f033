"""A creator's Stripe account on a platform, which is the first of their steps to selling."""

from billing.platform.values import AccountState, CreatorView
from billing.rules.fees import Fee
from handlers.buttons.platform import AboutAccount, AccountStep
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
    if why := creator.closed:
        ready = voice.words("account.now_ready.closed", name=creator.name)
        return Screen(ready, voice.words("offers.checkout_closed", why=why))
    return Screen(voice.words("account.now_ready", name=creator.name))


def _account(voice: Voice, step: AccountStep, key: str) -> Row:
    return [voice.press(AboutAccount(step=step), key)]
