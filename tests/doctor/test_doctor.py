import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from aiohttp import web

from billing.doctor.findings import Check, Finding, Severity, Symptom, sign
from billing.operations import backup_log
from bot.doctor import examining, machine, printing
from handlers.screens import doctor
from locales import Words
from locales.catalogues import catalogue, languages
from sandbox.clock import MovableClock
from sandbox.loopback import address_of, reserve, serving
from sandbox.stripe.model.resources import WebhookEndpoint
from sandbox.telegram.html_parser import parse_html
from sandbox.world import days, hours
from tests.cases import quick_and_thorough
from tests.doctor.doctoring import OF_A_PLATFORM, OF_A_TENANT, at_stripe, codes, examine, run_init, troubles

thorough = pytest.mark.thorough


async def test_sound_installation_needs_no_attention_and_is_left_as_it_was(world, creator, buyer, link):
    await run_init(world)
    await buyer.joins(link)
    await world.process.inside(backup_log.note_by_hand(world.clock.now()))
    events, calls = world.stripe.all("event"), len(world.telegram.calls)

    findings = await examine(world)

    assert {finding.check for finding in findings} == set(Check) - OF_A_PLATFORM - OF_A_TENANT
    assert [f.sign.symptom for f in findings if f.severity is not Severity.OK] == ["test_key", "retries_unseen"]
    assert world.stripe.all("event") == events
    assert {call.method.lower()[:3] for call in world.telegram.calls[calls:]} == {"get"}
    assert (await creator.says("/doctor")).startswith("Nothing needs your attention.")


async def test_only_an_owner_is_answered_and_in_their_language_with_problems_first(world, creator, buyer, link):
    asked = len(world.stripe.requests)
    assert "Stripe" not in await buyer.says("/doctor")
    assert len(world.stripe.requests) == asked

    world.channel.set_bot_rights(creator.user, restrict=False)
    creator.user.language_code = "es"
    await world.settle()
    first = (await creator.says("/doctor")).split("\n\n")[1]

    assert first.startswith("❌ Chats: El bot no puede expulsar de Chess Lab")
    assert "Activa «Expulsar usuarios»" in first


async def test_each_chat_is_read_afresh(world, creator):
    names = "Mute", "Soft", "Gone", "Open", "Leaky", "Apart", "Together"
    chats = {name: world.telegram.add_chat(name, owner=creator.user) for name in names}
    groups = {
        name: world.telegram.add_chat(f"{name} talk", owner=creator.user, kind="supergroup", linked=chats[name])
        for name in names[-3:]
    }
    for chat in (*chats.values(), groups["Apart"], groups["Together"]):
        await creator.connects(chat)
    await creator.sells("One", chats["Apart"])
    await creator.sells("Two", chats["Together"], groups["Together"])
    chats["Mute"].set_bot_rights(creator.user, invite=False)
    chats["Soft"].set_bot_rights(creator.user, restrict=False)
    chats["Gone"].remove_bot(creator.user)
    chats["Open"].username = "open"

    assert await codes(world, Check.CHATS) == {
        "cannot_invite": ("Mute",),
        "cannot_ban": ("Soft",),
        "not_admin": ("Gone",),
        "chat_public": ("Open",),
        "discussion_unguarded": ("Leaky",),
        "discussion_sold_apart": ("Apart",),
        "chats_guarded": ("Together", "Apart talk", "Together talk"),
    }


@thorough
async def test_chat_that_telegram_will_not_describe_is_not_called_guarded(world, link):
    world.telegram.faults.add("getChat", retry_after=5)

    assert await codes(world, Check.CHATS) == {"chats_unread": ("Chess Lab",)}


@thorough
async def test_refused_credentials_stop_only_the_checks_that_need_them(world, link):
    secrets = {"bot_token": "123:wrong-token", "stripe_secret_key": "sk_live_wrongkey"}
    findings = await examine(world, **secrets)

    assert troubles(findings) == {
        "token": "token_rejected",
        "key": "key_rejected",
        "database": "live_key_test_data",
        "backup": "never_backed_up",
        **dict.fromkeys(["updates", "chats"], "needs_token"),
        **dict.fromkeys(["permissions", "webhook", "delivery"], "needs_key"),
    }
    printed = printing.as_text(findings) + printing.as_json(findings)
    assert not [secret for secret in ("wrong-token", "wrongkey") if secret in printed]


async def test_fresh_installation_with_nothing_in_reach_gets_no_database_and_no_clean_bill(world, tmp_path):
    with reserve() as closed:
        nowhere = dict.fromkeys(["telegram_api_url", "stripe_api_url", "public_url"], address_of(closed))
        findings = await examine(world, data_dir=tmp_path / "new", database_url=None, **nowhere)

    assert troubles(findings) == {
        "address": "address_silent",
        "database": "no_database",
        **dict.fromkeys(["token", "updates"], "telegram_silent"),
        **dict.fromkeys(["key", "permissions", "webhook", "delivery", "clock"], "stripe_silent"),
        **dict.fromkeys(["chats", "backup", "retries"], "needs_records"),
    }
    assert not (tmp_path / "new").exists()
    assert json.loads(printing.as_json(findings))["ok"] is False


@thorough
async def test_check_that_hangs_is_given_up(world, monkeypatch):
    monkeypatch.setattr(examining, "PATIENCE_SECONDS", 0)

    assert await codes(world, Check.KEY) == {"too_slow": ()}


@thorough
async def test_database_that_is_damaged_newer_or_older_is_named_and_not_migrated(
    world, migrated, tmp_path, monkeypatch
):
    file = Path(shutil.copy(migrated, tmp_path / "other.sqlite3"))
    other = {"database_url": f"sqlite://{file}"}
    assert await codes(world, Check.DATABASE, **other) == {"no_database": ()}

    with monkeypatch.context() as patch:
        patch.setattr(examining.migrating, "known", lambda: {"0001_initial", "0002_next"})
        assert await codes(world, Check.DATABASE, **other) == {"database_older": ()}

    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("UPDATE tortoise_migrations SET name = '0009_future'")
    assert "newer than this Doorkeep" in printing.as_json(await examine(world, **other))

    file.write_bytes(b"not a database" * 100)
    assert await codes(world, Check.DATABASE, **other) == {"database_broken": ()}


@thorough
async def test_updates_are_checked_against_the_mode_and_against_downtime(world, creator):
    assert await codes(world, Check.UPDATES, telegram_mode="polling") == {"updates_diverted": ()}

    await world.stop()
    await world.pass_time(hours(1))
    creator.user.send("/status")
    await world.telegram.deliver()
    assert troubles(await examine(world)) == {
        "updates": "updates_fail",
        "address": "address_silent",
        "database": "not_serving",
    }

    await world.start()
    assert troubles(await examine(world)) == {}


@thorough
async def test_another_programs_webhook_is_named_by_its_host_alone(world):
    bot = world.process.doorkeep.fleet.shared
    await bot.set_webhook(f"http://localhost:1/{world.telegram.token}")
    printed = printing.as_json(await examine(world))
    assert "a webhook at localhost" in printed
    assert world.telegram.token not in printed

    await bot.delete_webhook()
    assert await codes(world, Check.UPDATES) == {"updates_not_set": ()}
    assert await codes(world, Check.UPDATES, telegram_mode="polling") == {"polling": ()}


@pytest.mark.parametrize(
    ("change", "found"),
    quick_and_thorough(
        ({"disabled": True}, {"webhook_disabled"}),
        ({"url": "http://localhost:1/webhooks/stripe"}, {"webhook_elsewhere"}),
        ({"enabled_events": ["invoice.paid"], "disabled": True}, {"webhook_lacks_events", "webhook_disabled"}),
    ),
)
async def test_endpoint_that_was_changed_at_stripe(world, change, found):
    (endpoint_id,) = await run_init(world)
    await at_stripe(world, lambda stripe: stripe.v1.webhook_endpoints.update_async(endpoint_id, change))

    assert set(await codes(world, Check.WEBHOOK)) == found
    assert await codes(world, Check.DELIVERY) == {"needs_webhook": ()}


@thorough
async def test_endpoint_that_is_hand_made_missing_outdated_or_has_another_secret(world):
    assert await codes(world, Check.WEBHOOK) == {"webhook_by_hand": ()}
    assert await codes(world, Check.WEBHOOK, public_url=f"{world.url}/else") == {"webhook_missing": ()}

    await run_init(world)
    assert await codes(world, Check.WEBHOOK, stripe_webhook_secret=["whsec_other"]) == {"webhook_secret_wrong": ()}

    world.stripe.objects(WebhookEndpoint)[0]["api_version"] = "2024-06-20"
    assert await codes(world, Check.WEBHOOK) == {"webhook_version": ()}


@pytest.mark.parametrize("ours_fails", quick_and_thorough(True, False))
async def test_failed_delivery_is_told_from_that_of_another_endpoint(world, buyer, link, ours_fails):
    world.stripe.webhooks.add_endpoint(f"{world.url}/another-product")
    if ours_fails:
        world.stripe.objects(WebhookEndpoint)[0].secret = "whsec_rolled"
    await world.pass_time(timedelta(minutes=2))
    await buyer.joins(link)
    assert await codes(world, Check.DELIVERY) == {"nothing_sent": ()}

    await world.pass_time(hours(1))

    assert await codes(world, Check.DELIVERY) == {"undelivered" if ours_fails else "delivered": ()}


@thorough
async def test_address_that_leads_to_a_redirect_or_has_no_certificate(world):
    async def redirect(request):
        raise web.HTTPFound(world.url + request.path)

    proxy = web.Application()
    proxy.router.add_get("/{path:.*}", redirect)
    async with serving(proxy) as url:
        assert await codes(world, Check.ADDRESS, public_url=url) == {"address_not_doorkeep": ()}
        assert await codes(world, Check.ADDRESS, public_url=url.replace("http", "https")) == {"address_untrusted": ()}


@thorough
async def test_address_that_leads_to_another_copy_of_this_database(world, tmp_path):
    if not world.settings.on_sqlite:
        pytest.skip("It copies SQLite's file.")
    copy = tmp_path / "copy.sqlite3"
    with closing(sqlite3.connect(tmp_path / "empty.sqlite3")) as original, closing(sqlite3.connect(copy)) as target:
        original.backup(target)
    await world.pass_time(timedelta(minutes=2))
    assert await codes(world, Check.ADDRESS, database_url=f"sqlite://{copy}") == {"address_anothers": ()}


@thorough
async def test_installation_that_says_it_is_unwell(world):
    world.process.doorkeep.updates.deaf_since = world.clock.now() - hours(1)

    assert await codes(world, Check.ADDRESS) == {"unhealthy": ()}


@pytest.mark.parametrize("minutes", quick_and_thorough(-6, 2))
async def test_wrong_clock_full_disk_and_old_backup(world, monkeypatch, minutes):
    await world.process.inside(backup_log.note_by_hand(world.clock.now() - days(3)))
    monkeypatch.setattr(machine, "LEAST_FREE", shutil.disk_usage(world.settings.data_dir).total)

    findings = await examining.from_outside(
        world.settings, MovableClock(world.clock.now() + timedelta(minutes=minutes))
    )

    assert troubles(findings) == {"clock": "clock_wrong", "disk": "disk_full", "backup": "backup_old"}
    assert f"{abs(minutes)} minutes off" in printing.as_json(findings)


@thorough
async def test_data_dir_that_is_a_file(world, tmp_path):
    (tmp_path / "file").touch()

    assert await codes(world, Check.DISK, data_dir=tmp_path / "file/data") == {"disk_read_only": ()}


def test_everything_but_good_news_has_a_fix():
    with_fix = {symptom for symptom in Symptom if f"symptom.{symptom}.fix" in catalogue("en").forms}

    assert with_fix == {symptom for symptom in Symptom if symptom.severity is not Severity.OK}


@pytest.mark.parametrize("count", [12, 50, 500])
@pytest.mark.parametrize("language", sorted(languages()))
def test_every_finding_fits_a_message_with_the_longest_names(language, count):
    names = [f"<b>{'🙂' * 125}"] * count
    values = dict.fromkeys(["url", "host", "mode", "why", "at", "status", "setting", "folder", "version"], "x" * 100)
    for symptom in Symptom:
        found = Finding(Check.CHATS, sign(symptom, names, count=count, free=1, needed=1, username="bot", **values))
        for paragraph in doctor.report(Words(language), [found]).paragraphs:
            assert len(parse_html(paragraph).text.encode("utf-16-le")) // 2 <= 4096


def test_title_stays_text_in_a_terminal_and_in_json():
    title = "<i>A & B</i>\x1b[2J"
    findings = [Finding(Check.CHATS, sign(Symptom.CHAT_PUBLIC, [title]))]

    assert "<i>A & B</i>\\x1b[2J" in printing.as_text(findings)
    assert json.loads(printing.as_json(findings))["findings"][0]["about"] == [title]
