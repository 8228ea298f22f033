"""From the first question to a saved `.env`."""

import os
import re
from contextlib import suppress
from functools import partial

from billing.platform.admission import Admission
from billing.ports import TryLater
from billing.stripe.setup import Hook, Registration, Scope, complete, retire
from bot.errors import Failed
from bot.settings import ENV_FILE, Address, FromEnvironment, is_live, read, unwrapped
from bot.setup import checks, env_file, going_live, platform, questions
from bot.setup.questions import WrongAnswer

NEXT_STEPS = """
Next:
  1. Have {PUBLIC_URL} forwarded to this machine's HOST and PORT (127.0.0.1:8080 unless you set them).
  2. Run `doorkeep serve` in this folder, or restart it if it is running.
  3. Send /start to the bot, then /connect and /newoffer."""
NEXT_STEPS_LIVE = """
Next:
  1. Start Doorkeep again. Your offers' links are the same, and now take real payments.
  2. Run `doorkeep doctor` to check the live keys and their webhook."""
_NAMES = {Scope.OWN: "Stripe webhook", Scope.CONNECT: "Connect webhook"}


class Current(FromEnvironment):
    """What is set already. What is asked for again may be missing or malformed."""

    bot_token: str = ""
    owner_ids: str = ""
    stripe_secret_key: str = ""
    stripe_publishable_key: str = ""
    stripe_webhook_secret: str = ""
    public_url: str = ""
    telegram_api_url: Address | None = None
    stripe_api_url: Address | None = None

    @property
    def has_test_key(self) -> bool:
        return self.stripe_secret_key.startswith(("sk_test_", "rk_test_"))

    @property
    def webhook_secrets(self) -> list[str]:
        return re.findall(r"whsec_[^\s,;]+", self.stripe_webhook_secret)

    @property
    def addresses(self) -> dict[str, str]:
        given = {"TELEGRAM_API_URL": self.telegram_api_url, "STRIPE_API_URL": self.stripe_api_url}
        return {name: address for name, address in given.items() if address}


def set_up(chosen: Admission | None) -> None:
    current, admission, live_data = read(Current), chosen or platform.as_set(), going_live.holds_live_data()
    is_platform = admission is not Admission.OFF
    values = _ask_for_keys(current, live_data)
    key, stripe = values["STRIPE_SECRET_KEY"], current.stripe_api_url
    if goes_live := live_data is False and is_live(key):
        going_live.confirm()
    elif live_data is not None and not is_platform:
        platform.insist_on_no_creators()
    url, registration = _ask_for_address(current, key, is_platform)
    values |= {"STRIPE_WEBHOOK_SECRET": ",".join(registration.secrets), "PUBLIC_URL": url, **current.addresses}
    if chosen or is_platform:
        values["PLATFORM"] = admission
    _tell_of(registration)
    if goes_live:
        going_live.carry_over(key, stripe, partial(_save, values, registration))
        _retire_test_webhook(current)
    else:
        _save(values, registration)
    _complete(registration, key, stripe)
    _warn_of_overrides(values)
    print(NEXT_STEPS_LIVE if goes_live else NEXT_STEPS.format_map(values))
    if is_platform:
        print(platform.NEXT_STEPS)


def _ask_for_keys(current: Current, live_data: bool | None) -> dict[str, str]:
    telegram, stripe = current.telegram_api_url, current.stripe_api_url
    token = questions.BOT_TOKEN.ask(current.bot_token, partial(checks.bot_token, api_url=telegram))
    owners = questions.OWNER_IDS.ask(current.owner_ids, partial(checks.owner_ids, token=token, api_url=telegram))
    key = questions.STRIPE_SECRET_KEY.ask(
        current.stripe_secret_key, partial(checks.secret_key, live_data=live_data, api_url=stripe)
    )
    publishable_key = questions.STRIPE_PUBLISHABLE_KEY.ask(
        current.stripe_publishable_key, partial(checks.publishable_key, secret_key=key)
    )
    return {
        "BOT_TOKEN": token,
        "OWNER_IDS": owners,
        "STRIPE_SECRET_KEY": key,
        "STRIPE_PUBLISHABLE_KEY": publishable_key,
    }


def _ask_for_address(current: Current, key: str, is_platform: bool) -> tuple[str, Registration]:
    """A test endpoint's secret must not go on being accepted in live mode."""
    held = [] if is_live(key) and current.has_test_key else current.webhook_secrets
    check = partial(checks.public_url, secret_key=key, held=held, platform=is_platform, api_url=current.stripe_api_url)
    return questions.PUBLIC_URL.ask(current.public_url, check)


def _retire_test_webhook(current: Current) -> None:
    """Its events would be refused from now on, and Stripe would write to say that it is failing."""
    if current.has_test_key:
        with suppress(TryLater, WrongAnswer):
            remove = partial(retire, held=current.webhook_secrets)
            if removed := checks.at_stripe(current.stripe_secret_key, current.stripe_api_url, remove):
                print(f"Removed the {'webhook' if removed == 1 else 'webhooks'} of test mode.")
                return
    print("If Stripe's Dashboard still has a webhook for this address in test mode, delete it there.")


def _tell_of(registration: Registration) -> None:
    for scope, hook in registration.hooks.items():
        print(f"  {_news_of(_NAMES[scope], hook)}")
    for stranger in registration.strangers:
        print(f"  The endpoint {stranger} has this address too. Doorkeep did not make it, and leaves it alone.")


def _news_of(name: str, hook: Hook) -> str:
    match hook:
        case Hook(new_secret=str()):
            return f"Registered the {name}."
        case Hook(moved_from=str(url)):
            return f"Moved the {name} here from {url}."
        case Hook(corrected=True):
            return f"Corrected the {name}: it is enabled, for the events that Doorkeep needs."
        case _:
            return f"The {name} is already right."


def _save(values: dict[str, str], registration: Registration) -> None:
    try:
        changed = env_file.save(ENV_FILE, values)
    except OSError as error:
        advice = "Run `doorkeep init` again when it can be."
        for secret in filter(None, (hook.new_secret for hook in registration.hooks.values())):
            advice += f"\nStripe will not show the new webhook's secret again, so here it is: {secret}"
        raise Failed(f"{ENV_FILE} cannot be written: {error.strerror}. {advice}") from None
    print(f"\nWrote {ENV_FILE}, readable by you alone." if changed else f"\n{ENV_FILE} is already right.")


def _complete(registration: Registration, secret_key: str, api_url: str | None) -> None:
    try:
        checks.at_stripe(secret_key, api_url, lambda client: complete(client, registration))
    except TryLater as silence:
        raise Failed(f"{silence}. The settings work, but run `doorkeep init` again to tidy up at Stripe.") from None
    for endpoint_id, scope in registration.outdated.items():
        why = "which this one replaces" if scope in registration.hooks else "which only a platform needs"
        print(f"Removed the endpoint {endpoint_id}, {why}.")


def _warn_of_overrides(values: dict[str, str]) -> None:
    for name, value in values.items():
        if unwrapped(os.environ.get(name, "")) not in ("", value):
            print(f"{name} is set differently in the environment, which outranks {ENV_FILE}. Unset it there.")
