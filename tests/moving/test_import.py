import json
import re
from unittest.mock import patch

import pytest

from billing.importing import applying
from billing.importing.table import MOST_BYTES
from billing.records.models import Membership
from sandbox.world import World, days
from tests.conftest import START
from tests.figures.reading import exported, rows_of
from tests.members.test_account import asks_to_erase
from tests.moving.adopting_steps import GOOD, club_fixture, gets_in  # noqa: F401
from tests.process.operating import DOORKEEP, run

WITH_PLAN = "telegram_id,paid_until,plan,stripe_id"


def listing(*rows, header="telegram_id,paid_until"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


async def sends(person, content):
    person.user.send_document("members.csv", content)
    await person.world.settle()
    return person.last.text


async def imports(creator, content):
    preview = await sends(creator, content)
    await creator.presses("Import", creator.last)
    return preview


async def members(creator, *columns):
    files = await exported(creator)
    return [tuple(row[column] for column in columns) for row in rows_of(files[0].content)] if files else []


async def test_an_imported_member_subscribes_and_pays_for_no_day_twice(world, creator, link, buyer):
    world.channel.add(buyer.user)
    assert "telegram_id,paid_until" in await creator.says("/import")
    content = listing([buyer.id, "25/03/2027", "x"], header="Telegram ID,Paid until,Notes")

    preview = await sends(creator, content)

    assert "New members: 1" in preview and "not read: Notes" in preview
    assert await members(creator, "telegram_id") == []

    await sends(creator, content)
    question = creator.last
    presses = [creator.user.press("Import", question) for _ in range(2)]
    await world.settle()

    assert len(creator.told("Imported 1 member")) == len(creator.told("have moved to a new bot")) == 1
    assert "has been dealt with" in presses[1].answer
    assert "nothing to import" in await sends(creator, content)

    await buyer.buys(re.search(r"https://\S+", creator.told("have moved to a new bot")[0].text)[0])
    await world.pass_time(days(15))
    assert buyer.payments == []
    await world.pass_time(days(1))
    assert len(buyer.payments) == 1
    assert buyer in world.channel


async def test_one_bad_row_stops_them_all_and_is_explained_in_the_readers_language(creator, link):
    creator.user.language_code = "es"
    said = await sends(creator, listing([1, "2027-04-01"], ["1.23E+09", "2027-04-01"], [3, "<b>"]))
    creator.user.language_code = "en"

    assert "Fila 3, telegram_id: Una hoja de cálculo convirtió este ID en 1.23E+09" in said
    assert "Fila 4, paid_until: <b> no es una fecha" in said
    assert creator.buttons == []
    said = await sends(creator, listing([1, "2027-04-01", "yearly", ""], [2, "", "", "sub_1"], header=WITH_PLAN))
    assert (
        "Row 2, plan: The offer has no yearly plan" in said and "Row 3, stripe_id: sub_1 has not been adopted" in said
    )
    assert await members(creator, "telegram_id") == []


async def test_only_an_owner_can_import(world, creator, link, buyer):
    await sends(creator, listing([buyer.id, "2027-04-01"]))
    button = creator.last.buttons[0][0]["callback_data"]

    await sends(buyer, listing([buyer.id, "2027-04-01"]))
    buyer.user.press_data(button)
    await world.settle()

    assert buyer.buttons == []
    assert len([call for call in world.telegram.calls if call.method == "getFile"]) == 1
    assert await members(creator, "telegram_id") == []


async def test_a_row_with_a_stripe_id_is_tied_to_that_subscription(world, creator, buyer, club):
    first, second = club.sells(), club.sells()
    await club.adopts()
    await buyer.says("/start")
    content = listing(
        [buyer.id, "", "", first], [2, "2030-01-01", "", club.subscription(second)["customer"]], header=WITH_PLAN
    )

    assert "Tied to their Stripe subscription: 2" in await imports(creator, content)

    await gets_in(buyer)
    assert await members(creator, "paid_until") == [("2027-03-28 12:00:00",)] * 2
    assert (await club.unclaimed(), club.writes) == ([], [])
    for again in (content, (await exported(creator))[0].content):
        assert "nothing to import" in await sends(creator, again)


@pytest.mark.thorough
async def test_a_subscription_is_tied_only_where_there_is_no_doubt(world, creator, member, club):
    taken, second, shared, both = club.sells(world.add_buyer("Ann")), club.sells(), club.sells(), club.sells()
    customer, payer = club.subscription(both)["customer"], club.subscription(shared)["customer"]
    club.dashboard.subscribe(customer, club.price, GOOD)
    await club.adopts()
    rows = [(1, taken), (member.id, second), (3, customer), (4, shared), (5, payer)]

    said = await sends(creator, listing(*([who, "", "", stripe_id] for who, stripe_id in rows), header=WITH_PLAN))

    causes = ["another Telegram account", "would be a second", "several subscriptions", "also in row 5"]
    assert [cause in line for cause, line in zip(causes, said.split("\n\n")[1:], strict=True)] == [True] * 4


@pytest.mark.thorough
async def test_files_that_cannot_be_a_list_and_previews_that_are_over(world, creator):
    assert "larger than 20 MB" in await sends(creator, b"1" * (MOST_BYTES + 1))
    assert not [call for call in world.telegram.calls if call.method == "getFile"]
    assert "Save As" in await sends(creator, b"PK\x03\x04")
    assert "/newoffer" in await sends(creator, listing([1, "2027-04-01"]))
    await creator.connects(world.channel)
    await creator.sells("Chess Lab", world.channel)

    await sends(creator, listing([1, "2027-04-01"]))
    earlier = creator.last
    await sends(creator, listing([2, "2027-04-01"]))

    assert "no longer waiting" in (await creator.presses("Import", earlier)).answer
    await creator.presses("Do not import")
    assert await members(creator, "telegram_id") == []


@pytest.mark.thorough
async def test_an_import_that_breaks_halfway_is_finished_after_a_restart(world, creator, link, log, monkeypatch):
    async def fails_second(offer, rows, *arguments, **options):
        await bring_in(offer, rows, *arguments, **options)
        if rows[0].paid_until.month == 5:
            raise OSError("disk full")

    bring_in = applying.bring_in
    with monkeypatch.context() as patch:
        patch.setattr(applying, "DATES_AT_ONCE", 1)
        patch.setattr(applying, "bring_in", fails_second)
        await imports(creator, listing([1, "2027-04-01"], [2, "2027-05-01"], [3, "2027-06-01"]))
    log.clear()
    assert await members(creator, "telegram_id") == [("1",)]

    await world.stop()
    await world.start()

    assert await members(creator, "telegram_id") == [("1",), ("2",), ("3",)]


@pytest.mark.thorough
async def test_member_who_asks_to_be_erased_before_their_first_review_keeps_their_time(world, creator, link, buyer):
    async def leaves_for_later(offer, *arguments, **options):
        await bring_in(offer, *arguments, **options)
        await Membership.all().update(due_at=world.clock.now() + days(1))

    bring_in = applying.bring_in
    with patch.object(applying, "bring_in", leaves_for_later):
        await imports(creator, listing([buyer.id, "2027-05-01"]))

    await asks_to_erase(buyer)
    question = buyer.last
    await buyer.presses("Yes, erase it")

    assert "Chess Lab is still running" in question.text


@pytest.mark.thorough
async def test_a_list_extends_but_never_shortens_or_touches_a_subscriber(world, creator, member):
    await creator.sells("Go Club", world.channel)
    header = "telegram_id,paid_until,name,email,offer"
    assert "Which offer" in await sends(creator, listing([1, "2027-05-01"], [2, "2027-05-01"]))
    await creator.presses("Chess Lab")
    await creator.presses("Import", creator.last)
    rows = [[1, "2027-04-01"], [2, "2027-06-01"], [member.id, "2027-12-01"], [3, "2027-03-01"], [4, "2026-01-01"]]

    preview = await imports(
        creator, listing(*([*row, "Ann", "a@example.com", "chess lab"] for row in rows), header=header)
    )

    assert re.findall(r"• (\w+).*: (\d)", preview) == [
        ("Given", "1"),
        ("Overdue", "1"),
        ("Recorded", "1"),
        ("Left", "2"),
    ]
    assert sorted(await members(creator, "paid_until", "name", "standing")) == [
        ("2026-01-01 23:59:59", "Ann", "ended"),
        ("2027-03-01 23:59:59", "Ann", "grace"),
        ("2027-04-10 12:00:00", "Ben", "paid"),
        ("2027-05-01 23:59:59", "", "paid"),
        ("2027-06-01 23:59:59", "Ann", "paid"),
    ]
    assert "no offer called Poker" in await sends(creator, listing([5, "2027-05-01", "", "", "Poker"], header=header))


@pytest.mark.thorough
async def test_an_export_reads_back(world, creator, link, member, tmp_path):
    columns = "telegram_id", "name", "offer", "paid_until", "standing"
    await member.cancels()
    await creator.sells("=Go; Club", world.channel)
    rows = [[2**40, "lifetime", "@ann", "Chess Lab"], [2**40, "2027-09-01 08:30", "@ann", "=Go; Club"]]
    await imports(creator, listing(*rows, header="telegram_id,paid_until,name,offer"))
    await world.pass_time(days(35))
    subscriber = world.add_buyer("Sue")
    await subscriber.buys(link)
    before = await members(creator, *columns)
    assert [row[-1] for row in before] == ["ended", "paid", "paid", "paid"]

    files = []
    for language in ("ru", "es", "en"):
        creator.user.language_code = language
        files.append((await exported(creator))[0].content)
    for content in files:
        assert "has 4 members, and would change nothing" in await sends(creator, content)

    async with World(tmp_path / "empty", start=START + days(35), seed=1).running() as empty:
        await empty.creator.connects(empty.channel)
        for name in ("Chess Lab", "=Go; Club"):
            await empty.creator.sells(name, empty.channel)
        customer = subscriber.subscription["customer"]
        assert f"Row 5, stripe_id: {customer} has not been adopted" in await sends(empty.creator, files[0])

        await imports(empty.creator, files[0].replace(customer.encode(), b""))

        assert sorted(await members(empty.creator, *columns)) == sorted(before)


@pytest.mark.thorough
async def test_the_command_previews_and_imports_beside_a_running_bot(world, creator, link, tmp_path):
    async def doorkeep(*arguments):
        return await run(DOORKEEP, "import", "list.csv", *arguments, cwd=tmp_path, env=environment_of(world))

    await creator.sells("Go Club", world.channel)
    (tmp_path / "list.csv").write_bytes(listing([1, "2099-04-01"]))

    status, output = await doorkeep()
    assert status == 2 and "--offer" in output and "Go Club" in output
    status, output = await doorkeep("--offer", "chess lab")
    assert "New members: 1" in output and "Add --yes" in output
    assert await members(creator, "offer") == []

    status, output = await doorkeep("--offer", "chess lab", "--yes", "--json")

    report = json.loads(output)
    assert (status, report["imported"], report["counts"]["new"], report["posts"][0]["link"]) == (0, True, 1, link)
    assert "nothing to import" in (await doorkeep("--offer", "Chess Lab"))[1]
    assert await members(creator, "offer", "paid_until") == [("Chess Lab", "2099-04-01 23:59:59")]


def environment_of(world):
    names = "bot_token stripe_secret_key stripe_publishable_key public_url data_dir database_url"
    plain = {name.upper(): str(getattr(world.settings, name)) for name in names.split()}
    return plain | {
        "OWNER_IDS": str(world.creator.id),
        "STRIPE_WEBHOOK_SECRET": world.settings.stripe_webhook_secret[0],
        "TELEGRAM_API_URL": world.telegram_url,
        "STRIPE_API_URL": world.stripe.url,
    }
