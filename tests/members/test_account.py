import json

import pytest

from billing.privacy import copying
from billing.records.models import Person, Record
from sandbox.world import days

NAME, USERNAME, EMAIL = "Zoë Quill", "zquill", "zoe@example.com"


@pytest.fixture
def buyer(world):
    return world.add_buyer(NAME, username=USERNAME)


async def copy_for(person):
    await person.says("/mydata")
    await person.presses("Send me a copy")
    return json.loads(person.last.file.content)


async def asks_to_erase(person):
    await person.says("/mydata")
    await person.presses("Erase my data")
    return person.last.text


async def erases(person):
    await asks_to_erase(person)
    person.user.press("Yes, erase it")
    await person.presses("Yes, erase it")


def test_copy_covers_every_table_that_refers_to_a_person():
    tables = all_tables()
    about_people = {Person}
    for _ in tables:
        names = {f"billing.{table.__name__}" for table in about_people}
        about_people |= {table for table in tables if names & set(targets_of(table))}

    assert about_people == {table for table, _ in copying.SECTIONS.values()}


def all_tables(base=Record):
    return [table for child in base.__subclasses__() for table in (child, *all_tables(child))]


def targets_of(table):
    return [table._meta.fields_map[name].model_name for name in table._meta.fk_fields | table._meta.o2o_fields]


async def test_member_gets_their_data_and_erases_it_once_they_have_left(world, creator, buyer, link):
    await world.add_buyer("Omar").joins(link)
    page = await buyer.opens_checkout(link + "-podcast")
    await page.pay(buyer.card.number, email=EMAIL)
    await buyer.opens_latest_invite()
    personal = NAME, USERNAME, EMAIL, f'"{buyer.card.last4}"', "podcast"

    held = json.dumps(await copy_for(buyer), ensure_ascii=False)
    assert all(each in held for each in (*personal, "Chess Lab"))
    assert "Omar" not in held

    assert "Cancel it" in await asks_to_erase(buyer)
    await buyer.cancels()
    assert "You have access to Chess Lab until" in await asks_to_erase(buyer)
    await world.pass_time(days(32))
    await erases(buyer)
    assert "Your data is erased" in buyer.last.text
    await world.pass_time(days(1))

    kept = await copy_for(buyer)
    assert not [each for each in personal if each in json.dumps(kept, ensure_ascii=False)]
    assert [payment["amount_minor"] for payment in kept["payments"]] == [900]
    (customer,) = [each for each in world.stripe.all("customer") if each["id"] == buyer.subscription["customer"]]
    assert (customer["name"], customer["email"]) == (None, None)
    assert not buyer.at_stripe("payment_method")

    await buyer.joins(link)
    assert buyer in world.channel
    assert (await copy_for(buyer))["person"][0]["name"] == NAME


@pytest.mark.thorough
@pytest.mark.parametrize("policy", ["Weave"])
async def test_erasing_waits_for_collection_and_leaves_no_trace_of_a_declined_card(world, creator, member):
    member.user.block()
    member.card.declines()
    await world.pass_to_renewal(plus=days(20))
    await member.says("/status")
    assert "still being collected" in await asks_to_erase(member)
    await world.pass_time(days(15))

    world.stripe.faults.add("POST", "/detach$", status=500)
    await asks_to_erase(member)
    assert "try again" in (await member.presses("Yes, erase it")).answer.lower()
    await member.presses("Yes, erase it")

    kept = json.dumps(await copy_for(member))
    assert f":{member.card.last4}:" not in kept
    assert "told" not in [entry["what"].partition(":")[0] for entry in json.loads(kept)["timeline"]]
    assert not member.at_stripe("payment_method")
    assert not creator.told(NAME)


@pytest.mark.thorough
async def test_confirmation_is_checked_against_a_payment_that_we_have_not_heard_of(world, buyer, link):
    page = await buyer.opens_checkout(link)
    await asks_to_erase(buyer)
    await page.pay(buyer.card.number)

    await buyer.presses("Yes, erase it")

    assert buyer.told("have erased nothing")
    assert buyer.at_stripe("payment_method")


@pytest.mark.thorough
async def test_someone_who_only_looked_is_forgotten_wholly_and_an_owner_is_not(creator, buyer, link):
    await buyer.opens_checkout(link + "-podcast")
    await erases(buyer)

    assert "I hold nothing about you" in buyer.last.text
    assert not (await copy_for(buyer))["memberships"]
    assert "OWNER_IDS" in await asks_to_erase(creator)


@pytest.mark.thorough
async def test_receipts_are_the_askers_own_and_turn_their_pages(world, member, link):
    stranger = world.add_buyer("Omar")
    for _ in range(6):
        await world.pass_to_renewal()
    world.stripe.dashboard.refund(member.at_stripe("invoice")[0]["id"], amount=250)
    await world.settle()

    assert "1 to 6 of 7" in await member.says("/receipts")
    assert "€9.00 for Chess Lab, paid on 10 Sep 2027\nCovers 10 Sep 2027 to 10 Oct 2027" in member.last.text
    assert member.last.html.count("Receipt from Stripe</a>") == 6
    older = member.last.buttons[0][0]["callback_data"]
    await member.presses("Older")
    assert "Covers 10 Mar 2027 to 10 Apr 2027\nReturned to you: €2.50" in member.last.text
    assert member.buttons == ["Newer"]

    assert "no payments" in await stranger.says("/receipts")
    stranger.user.press_data(older)
    await world.settle()
    assert "no payments" in stranger.last.text
