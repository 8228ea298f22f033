import re
from datetime import timedelta

import pytest

from billing.adopting import codes
from sandbox.world import days
from tests.members.test_account import erases
from tests.moving.adopting_steps import club_fixture  # noqa: F401
from tests.recovery.test_email import settings  # noqa: F401

ADDRESS = "Ben@example.com"


@pytest.fixture
async def letters(world, club):
    club.sells(email=ADDRESS)
    await club.adopts()
    return world.mail.emails


def code_in(letter):
    return re.search(r"\d{8}", letter.text)[0]


async def asks(person, address=ADDRESS):
    await person.says("/claim")
    return await person.says(address)


async def test_code_claims_and_an_address_alone_does_not(world, buyer, letters):
    thief = world.add_buyer("Tom")
    unknown = await asks(thief, "nobody@example.com")
    assert letters == []
    known = await asks(thief)
    assert known.replace("ben@", "nobody@") == unknown

    await asks(buyer, " BEN@example.com ")
    code = code_in(letters[-1])
    assert (letters[-1].to, letters[-1].subject) == (ADDRESS, "Your code for Chess Lab")
    assert "not the code" in await thief.says(code)
    await buyer.says(f"{code[:4]} {code[4:]}")
    await buyer.opens_latest_invite()

    assert buyer in world.channel
    assert "since ended or been claimed" in await thief.says(code_in(letters[0]))


@pytest.mark.thorough
@pytest.mark.parametrize("address", [ADDRESS, "nobody@example.com"])
async def test_tries_and_requests_run_out_alike_for_any_address(world, buyer, letters, address):
    assert "does not look like" in await asks(buyer, "ben at example")
    await buyer.says(address)
    assert "just the 8 digits" in await buyer.says("1234")
    answers = [await buyer.says("00000000") for _ in range(codes.TRIES)]
    assert ["not the code" in answer for answer in answers] == [True] * (codes.TRIES - 1) + [False]
    assert "too many tries" in await buyer.says(code_in(letters[-1]) if letters else "00000001")

    for _ in range(codes.MOST_A_DAY - 1):
        assert "on its way" in await buyer.says(address)
    assert "Too many codes" in await buyer.says("other@example.com")
    await erases(buyer)
    assert "Too many codes" in await asks(world.add_buyer("Tom"), address)
    assert len(letters) == (codes.MOST_A_DAY if address == ADDRESS else 0)

    await world.pass_time(days(1))
    assert "on its way" in await asks(buyer, address)


@pytest.mark.thorough
async def test_code_expires_and_a_mail_servers_failure_shows_nothing(world, buyer, letters):
    world.mail.down = True
    assert "on its way" in await asks(buyer)
    world.mail.down = False
    await world.pass_time(codes.LIFETIME + timedelta(seconds=1))

    (letter,) = letters
    assert "expired" in await buyer.says(code_in(letter))
