import asyncio
import errno
import os
import pty
import stat
from pathlib import Path

import pytest
import stripe
from dotenv import dotenv_values, set_key, unset_key
from typer.testing import CliRunner

from billing.stripe.client import connected
from billing.stripe.events import CONNECT_EVENT_TYPES, EVENT_TYPES
from bot.cli import app
from bot.settings import load
from sandbox.stripe.model.resources import WebhookEndpoint
from tests.cases import quick_and_thorough
from tests.process.operating import DOORKEEP, INHERITED, PATIENCE_SECONDS, kill

ENV = Path(".env")
ADDRESS = "https://pay.example.com"
HOOK = f"{ADDRESS}/webhooks/stripe"
ENTER = [""] * 5
ON = "--platform", "approval"


class Operator:
    def __init__(self, world):
        self.world = world
        self.addresses = {"TELEGRAM_API_URL": world.telegram_url, "STRIPE_API_URL": world.stripe.url}
        keys = world.stripe.secret_key, world.stripe.publishable_key
        self.answers = [world.telegram.token, str(world.creator.id), *keys, ADDRESS]
        self._before = world.stripe.all("webhook_endpoint")

    async def inits(self, answers=None, flags=(), **environment):
        typed = "".join(f"{answer}\n" for answer in (self.answers if answers is None else answers))
        self.world.stripe.requests.clear()
        given = {"input": typed, "env": self.addresses | environment, "catch_exceptions": False}
        return await asyncio.to_thread(CliRunner().invoke, app, ["init", *flags], **given)

    async def edits_endpoint(self, **changes):
        async with connected(self.world.stripe.secret_key, self.world.stripe.url) as client:
            await client.v1.webhook_endpoints.update_async(self.endpoint["id"], changes)

    @property
    def endpoints(self):
        """All but the one that was in the account before, which must be as it was."""
        first, *others = self.world.stripe.all("webhook_endpoint")
        assert [first] == self._before
        return others

    @property
    def endpoint(self):
        (only,) = self.endpoints
        return only

    @property
    def stored(self):
        """The endpoint as Stripe keeps it, with what the API neither shows nor lets anyone change."""
        return self.world.stripe._store.all(WebhookEndpoint)[-1]

    @property
    def secrets(self):
        return {each.secret for each in self.world.stripe._store.all(WebhookEndpoint)[1:]}

    @property
    def writes(self):
        return [request for request in self.world.stripe.requests if request.method != "GET"]


@pytest.fixture
def operator(served):
    return Operator(served)


@pytest.fixture
async def installed(operator):
    assert (await operator.inits()).exit_code == 0
    return operator


async def test_first_run_registers_the_webhook_and_writes_settings_that_load(operator, served):
    result = await operator.inits()

    settings, endpoint = load(), operator.endpoint
    assert result.exit_code == 0
    assert (endpoint["url"], endpoint["api_version"]) == (HOOK, stripe.api_version)
    assert endpoint["enabled_events"] == list(EVENT_TYPES)
    assert settings.stripe_webhook_secret == (operator.stored.secret,)
    assert (settings.telegram_api_url, settings.stripe_api_url) == (served.telegram_url, served.stripe.url)
    assert stat.S_IMODE(ENV.stat().st_mode) == 0o600
    assert list(Path().iterdir()) == [ENV]
    assert all(words in result.output for words in (served.telegram.bot_username, "@userinfobot", "doorkeep serve"))
    assert not [secret for secret in settings.secrets if secret in result.output]
    assert not [word for word in ("platform", "connect webhook") if word in (result.output + ENV.read_text()).lower()]


async def test_second_run_changes_nothing_but_a_loose_mode(installed):
    ENV.chmod(0o644)
    before, secrets = ENV.read_bytes(), load().secrets

    result = await installed.inits(ENTER)

    assert (result.exit_code, installed.writes, ENV.read_bytes()) == (0, [], before)
    assert stat.S_IMODE(ENV.stat().st_mode) == 0o600
    assert not [secret for secret in secrets if secret in result.output]


async def test_other_lines_and_comments_are_kept(operator, served):
    ENV.write_text("\ufeff# Mine\r\nPORT=9000 # behind nginx\r\n\r\nexport OWNER_IDS='1' # me\r\nOTHER='a b'")

    await operator.inits()

    kept = f"# Mine\nPORT=9000 # behind nginx\n\nexport OWNER_IDS={served.creator.id} # me\nOTHER='a b'\nBOT_TOKEN="
    assert ENV.read_text().startswith(kept)


async def test_wrong_answer_is_asked_again_with_its_cause(operator, served):
    served.creator.user.send("/start")
    token, owner, secret_key, publishable_key, address = operator.answers
    answers = ["hunter2", "1:hunter2", f' "{token}" ', "@maya", f"{owner}, 42", "sk_test_hunter2", secret_key]

    result = await operator.inits([*answers, "pk_live_a", publishable_key, "http://pay.example.com", f"{address}/"])

    assert (result.exit_code, load().owner_ids, load().public_url) == (0, (served.creator.id, 42), ADDRESS)
    assert "hunter2" not in result.output
    for cause in (
        "BOT_TOKEN should be the token",
        "Telegram rejected this token",
        "not @names",
        f"{owner} is Maya",
        "42 has not started the bot",
        "Stripe rejected the secret key",
        "this is a live key",
        "PUBLIC_URL should start with https://",
    ):
        assert cause in result.output


@pytest.mark.parametrize(("method", "status", "cause"), [("GET", 403, "permission"), ("POST", 400, "answered 400")])
async def test_refusal_from_stripe_is_explained(operator, served, method, status, cause):
    served.stripe.faults.add(method, "webhook_endpoints", status=status, times=None)

    result = await operator.inits()

    assert (result.exit_code, ENV.exists()) == (2, False)
    assert cause in result.output


@pytest.mark.parametrize(("answered", "wanted"), [(0, "BOT_TOKEN"), (4, "PUBLIC_URL")])
async def test_input_that_runs_out_writes_nothing(operator, answered, wanted):
    result = await operator.inits(operator.answers[:answered])

    assert (result.exit_code, ENV.exists(), operator.writes) == (2, False, [])
    assert result.stderr == f"The input ended with no usable {wanted}. Nothing was written.\n"


async def test_silence_from_telegram_is_not_blamed_on_the_token(operator, served):
    served.telegram.faults.add("getMe", status=502)

    result = await operator.inits()

    assert (result.exit_code, ENV.exists()) == (1, False)
    assert "Telegram gave no usable answer" in result.stderr


async def test_environment_gives_defaults_and_a_warning_where_it_would_win(operator, served):
    result = await operator.inits(["", *operator.answers[1:]], BOT_TOKEN=served.telegram.token, OWNER_IDS="1")

    assert dotenv_values(ENV)["BOT_TOKEN"] == served.telegram.token
    assert "OWNER_IDS is set differently in the environment" in result.output
    assert "BOT_TOKEN is set differently" not in result.output


async def test_secret_in_the_wrong_setting_is_not_offered_as_a_default(operator):
    result = await operator.inits(STRIPE_PUBLISHABLE_KEY="sk_test_hunter2")

    assert "hunter2" not in result.output


@pytest.mark.parametrize("damage", [{"disabled": True}, {"enabled_events": ["invoice.paid"]}])
async def test_damaged_endpoint_is_corrected_in_place(installed, damage):
    before = installed.endpoint
    await installed.edits_endpoint(**damage)

    await installed.inits(ENTER)

    assert installed.endpoint == before


async def test_new_address_moves_the_endpoint(installed):
    before = installed.endpoint

    await installed.inits([*ENTER[:4], "https://new.example.com"])

    assert installed.endpoint == before | {"url": "https://new.example.com/webhooks/stripe"}
    assert (load().public_url, load().stripe_webhook_secret) == ("https://new.example.com", (installed.stored.secret,))


@pytest.mark.parametrize(
    "mishap",
    [
        pytest.param(lambda _: unset_key(ENV, "STRIPE_WEBHOOK_SECRET"), id="lost secret"),
        pytest.param(lambda _: set_key(ENV, "STRIPE_WEBHOOK_SECRET", "whsec_another"), id="wrong secret"),
        pytest.param(lambda stored: stored.update(api_version="2024-06-20"), id="older API version"),
    ],
)
async def test_endpoint_that_cannot_be_corrected_is_replaced(installed, mishap):
    old = installed.endpoint
    mishap(installed.stored)

    await installed.inits(ENTER)

    assert installed.endpoint["id"] != old["id"]
    assert load().stripe_webhook_secret == (installed.stored.secret,)


async def test_another_installation_in_the_account_is_left_alone(installed):
    theirs = installed.endpoint
    ENV.unlink()

    await installed.inits([*installed.answers[:4], "https://staging.example.com"])

    assert len(installed.endpoints) == 2
    assert installed.endpoints[0] == theirs


async def test_endpoint_made_by_hand_is_left_alone_and_still_accepted(operator, served):
    secret = served.stripe.webhooks.add_endpoint(HOOK)
    by_hand = operator.endpoint
    ENV.write_text(f"STRIPE_WEBHOOK_SECRET={secret}\n")

    result = await operator.inits()

    assert operator.endpoints[0] == by_hand
    assert by_hand["id"] in result.output
    assert load().stripe_webhook_secret == (operator.stored.secret, secret)


async def test_full_disk_loses_neither_the_secret_nor_the_old_settings(installed, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    installed.stored.update(api_version="2024-06-20")
    before = ENV.read_bytes()
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", no_space)
        result = await installed.inits(ENTER)

    assert (result.exit_code, ENV.read_bytes(), len(installed.endpoints)) == (1, before, 2)
    assert installed.stored.secret in result.stderr

    await installed.inits(ENTER)
    assert (len(installed.endpoints), load().stripe_webhook_secret) == (1, (installed.stored.secret,))


@pytest.mark.parametrize("path", ["webhook_endpoints$", "webhook_endpoints/"])
async def test_run_that_was_cut_short_is_healed_by_the_next(operator, served, path):
    served.stripe.faults.add("POST", path, status=0, after=True)
    assert (await operator.inits()).exit_code == 1

    assert (await operator.inits()).exit_code == 0
    assert (len(operator.endpoints), load().stripe_webhook_secret) == (1, (operator.stored.secret,))


@pytest.mark.parametrize("way", quick_and_thorough("flag", "environment", ".env"))
async def test_platform_gets_a_connect_webhook_too_and_a_second_run_changes_nothing(operator, way):
    ENV.write_text("PLATFORM=Approval\n" if way == ".env" else "")
    given = {"flag": {"flags": ON}, "environment": {"PLATFORM": "approval"}, ".env": {}}[way]

    result = await operator.inits(**given)

    assert {(bool(each["application"]), each["url"], *each["enabled_events"]) for each in operator.endpoints} == {
        (False, HOOK, *EVENT_TYPES),
        (True, HOOK, *CONNECT_EVENT_TYPES),
    }
    assert (result.exit_code, load().platform, set(load().stripe_webhook_secret)) == (0, "approval", operator.secrets)
    assert "Registered the Connect webhook." in result.output
    assert not [secret for secret in load().secrets if secret in result.output]

    before = ENV.read_bytes()
    assert ((await operator.inits(ENTER)).exit_code, operator.writes, ENV.read_bytes()) == (0, [], before)


async def test_turning_the_platform_on_and_off_leaves_the_first_webhook_alone(installed):
    own, secrets = installed.endpoint, load().stripe_webhook_secret

    await installed.inits(ENTER, ON)
    assert (installed.endpoints[0], set(load().stripe_webhook_secret)) == (own, {*secrets, installed.stored.secret})
    assert installed.stored.is_connect

    result = await installed.inits(ENTER, ["--platform", "OFF"])
    assert (installed.endpoint, load().stripe_webhook_secret, load().platform) == (own, secrets, "off")
    assert "which only a platform needs" in result.output


@pytest.mark.thorough
@pytest.mark.parametrize("kept", [0, 1])
async def test_platform_replaces_only_the_webhook_whose_secret_is_lost(operator, kept):
    await operator.inits(flags=ON)
    before, secret = operator.endpoints, load().stripe_webhook_secret[kept]
    set_key(ENV, "STRIPE_WEBHOOK_SECRET", secret)

    await operator.inits(ENTER)

    assert sorted((each in before, each["application"] is None) for each in operator.endpoints) == [
        (False, kept == 1),
        (True, kept == 0),
    ]
    assert set(load().stripe_webhook_secret) == operator.secrets > {secret}


@pytest.mark.thorough
async def test_new_address_moves_both_of_a_platforms_webhooks(operator):
    await operator.inits(flags=ON)
    before = operator.endpoints

    await operator.inits([*ENTER[:4], "https://new.example.com"])

    assert operator.endpoints == [each | {"url": "https://new.example.com/webhooks/stripe"} for each in before]


@pytest.mark.thorough
@pytest.mark.parametrize("path", ["webhook_endpoints$", "webhook_endpoints/"])
async def test_platforms_run_that_was_cut_short_is_healed_by_the_next(operator, served, path):
    served.stripe.faults.add("POST", path, status=0, after=True)
    assert (await operator.inits(flags=ON)).exit_code == 1

    assert (await operator.inits(flags=ON)).exit_code == 0
    assert sorted(each["application"] is None for each in operator.endpoints) == [False, True]
    assert set(load().stripe_webhook_secret) == operator.secrets


@pytest.mark.thorough
async def test_mistyped_platform_is_refused_and_the_flag_mends_it(operator):
    ENV.write_text("PLATFORM=yes\n")

    for result in (await operator.inits(), await operator.inits(flags=["--platform", "yes"])):
        assert (result.exit_code, "invitation" in result.stderr, operator.endpoints) == (2, True, [])

    assert ((await operator.inits(flags=ON)).exit_code, load().platform) == (0, "approval")


@pytest.mark.thorough
async def test_terminal_shows_no_secret(operator, served):
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    init = await asyncio.create_subprocess_exec(
        DOORKEEP, "init", env=INHERITED | operator.addresses, start_new_session=True, **streams
    )
    screen = asyncio.StreamReader()
    asyncio.get_running_loop().add_reader(keyboard, lambda: screen.feed_data(os.read(keyboard, 4096)))
    shown = b""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            for prompt, answer in zip(("TOKEN", "IDS", "KEY", "KEY", "URL"), operator.answers, strict=True):
                shown += await screen.readuntil(f"_{prompt}: ".encode())
                os.write(keyboard, f"{answer}\n".encode())
            shown += await screen.readuntil(b"doorkeep serve")
            assert await init.wait() == 0
    finally:
        await kill(init)
        asyncio.get_running_loop().remove_reader(keyboard)
        os.close(keyboard)
        os.close(terminal)

    assert served.stripe.publishable_key in shown.decode()
    assert not [secret for secret in load().secrets if secret in shown.decode()]
