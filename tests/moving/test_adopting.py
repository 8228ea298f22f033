import pytest

from billing.adopting.naming import telegram_id_of
from billing.adopting.values import Health, Sale
from billing.records.models import Offer, Plan
from billing.stripe import listing
from sandbox.world import days, hours
from tests.moving.adopting_steps import FAILING, GOOD, club_fixture, gets_in  # noqa: F401


async def test_preview_counts_each_kind_and_adopting_writes_nothing(world, creator, buyer, club):
    cleo = world.add_buyer("Cleo")
    club.sells(buyer)
    club.sells_overdue(buyer)
    club.sells(cleo, also=[club.coaching], percent_off=20)
    club.sells(name="Dev", email="dev@example.com", trial_days=30)
    club.dashboard.cancel(club.sells(name="Dev", email="DEV@example.com", quantity=2), at_period_end=True)
    club.sells(card=None, name="Eve")
    club.sells(card="4000000000000341", days_ago=0)
    club.sells(price=club.coaching)

    preview = await club.previews()
    assert "6 subscriptions to adopt into Chess Lab" in preview
    counts = [line.rpartition(": ")[2] for line in preview.splitlines() if line.startswith("•")]
    assert " ".join(counts) == "3 1 1 1" + " 1 1 1 1" + " 2 3 1" + " 1" + " 1"
    assert await club.unclaimed() == []

    await creator.presses("Adopt them")
    report = creator.told("adopted into")[-1].text
    assert all(each in report for each in ("Telegram account: 2", "Unclaimed: 3", "Duplicates: 1"))
    await gets_in(buyer)
    assert not buyer.told("failed")
    await creator.presses("Duplicates (1)")
    await creator.presses("Ada Lovelace")
    assert "Past due" in creator.last.text
    assert club.writes == []


async def test_adoption_goes_on_after_a_restart_and_is_safe_to_repeat(world, creator, club, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 2)
    sold = [club.sells() for _ in range(5)]
    await club.previews()
    faults = world.stripe.faults

    def cut_the_next():
        faults.before(
            "GET", "^/v1/subscriptions$", lambda: faults.add("GET", "^/v1/subscriptions$", status=0, times=None)
        )

    faults.before("GET", "^/v1/subscriptions$", cut_the_next)
    await creator.presses("Adopt them")
    assert "already confirmed" in (await presses_again(creator)).answer
    await creator.says("/adopt")
    assert creator.told("(2 so far)")

    await world.stop()
    faults.clear()
    await world.start()
    await world.pass_time(hours(1))
    assert "5 subscriptions are adopted" in creator.last.text
    rows = await club.unclaimed()
    assert sorted(row["stripe_id"] for row in rows) == sorted(sold)

    assert "Adopted before: 5" in await club.previews()
    await creator.presses("Adopt them")
    assert (await club.unclaimed(), club.writes) == (rows, [])


async def presses_again(creator):
    pressed = creator.user.press_data("adopt:1:1")
    await creator.world.settle()
    return pressed


async def test_later_sales_are_adopted_and_unclaimed_ones_that_end_drop_off(world, creator, buyer, club):
    old = club.sells()
    await club.adopts()

    club.sells(buyer, days_ago=0)
    club.dashboard.sell_by_link(club.price, GOOD, "Lin <b>", "lin@example.com")
    club.dashboard.cancel(old)
    other = club.subscription(club.dashboard.sell_something_else())
    await world.settle()

    (news,) = creator.told("needs claiming")
    assert "Lin <b> · lin@example.com" in news.text
    assert [row["email"] for row in await club.unclaimed()] == ["lin@example.com"]
    await gets_in(buyer)
    assert not [each for each in world.stripe.requests if each.params.get("customer") == other["customer"]]
    assert club.writes == []


@pytest.mark.thorough
async def test_sale_whose_webhook_was_lost_is_found(world, creator, club):
    await club.adopts()
    world.stripe.webhooks.drop = True
    club.dashboard.sell_by_link(club.price, GOOD, "Lin", "lin@example.com")
    await world.pass_time(hours(1))

    assert len(creator.told("needs claiming")) == 1


@pytest.mark.thorough
async def test_id_or_address_that_reaches_stripe_later_is_used(world, buyer, club):
    named, renamed = club.sells(), club.sells(email="old@example.com")
    await club.adopts()
    club.dashboard.edit(club.subscription(named)["customer"], metadata={"Telegram ID": str(buyer.id)})
    club.dashboard.edit(club.subscription(renamed)["customer"], email="new@example.com")
    await world.settle()

    await gets_in(buyer)
    assert [row["email"] for row in await club.unclaimed()] == ["new@example.com"]


@pytest.mark.thorough
async def test_prices_that_cannot_be_adopted_say_why(world, creator, club):
    for terms in ({"metered": True}, {"tiered": True}, {"count": 2}, {"currency": "brl"}, {"interval": None}):
        club.dashboard.create_price(club.product, **terms)
    for amount in range(1000, 1500, 100):
        club.dashboard.archive_price(club.dashboard.create_price(club.product, amount, count=12))

    first = await creator.says("/adopt")
    await creator.presses("More")
    listed = first + creator.last.text

    assert all(why in listed for why in ("by usage", "has tiers", "does not renew weekly", "currency that I do not"))
    assert (listed.count("a year, archived"), listed.count("🚫"), listed.count("price_")) == (5, 4, 7)
    refused = creator.user.press_data("pickprice:1:10:1")
    await world.settle()
    assert refused.answer.startswith("This price")


@pytest.mark.thorough
async def test_price_belongs_to_one_offer_and_an_old_preview_confirms_nothing(world, creator, club):
    club.sells(also=[club.coaching])
    await club.previews()
    old = creator.last
    await creator.says("/help")
    creator.user.press_data("pickprice:1:0:1")
    creator.user.press_data("foresee:1:0")
    await world.settle()
    assert "out of date" in (await creator.presses("Adopt them", old)).answer
    assert "one subscription to adopt" in creator.last.text
    await creator.presses("Adopt them")
    assert len(await club.unclaimed()) == 1

    await creator.sells("Masters", world.channel)
    await creator.says("/adopt")
    await creator.presses("Masters")
    assert creator.last.text.count("already gives access to another offer") == 2


@pytest.mark.thorough
async def test_bare_user_id_ties_only_once_the_owner_vouches_for_it(world, creator, buyer, club):
    club.sells(metadata={"user_id": str(buyer.id)})
    assert "To be claimed by their members: 1" in await club.previews()

    await creator.presses("Those numbers are Telegram ids")
    await creator.presses("Adopt them")
    cleo = world.add_buyer("Cleo")
    club.sells(metadata={"user_id": str(cleo.id)}, days_ago=0)
    await world.settle()

    await gets_in(buyer)
    await gets_in(cleo)


@pytest.mark.thorough
async def test_price_that_a_member_was_moved_to_in_stripe_can_be_adopted(world, buyer, club):
    async def as_after_the_move():
        terms = {"amount_minor": 700, "currency": "eur", "interval": "month", "on_sale": False}
        await Plan.create(offer=await Offer.get(), stripe_price_id=club.price, **terms)

    await world.process.inside(as_after_the_move())
    club.sells(buyer)
    await club.adopts()

    await gets_in(buyer)


@pytest.mark.thorough
async def test_own_subscription_at_an_adopted_price_is_no_adoptee(world, creator, member, club):
    club.sells(metadata=member.subscription["metadata"])
    assert "Sold by me: 1" in await club.previews()
    await creator.presses("Adopt them")
    club.sells(metadata=member.subscription["metadata"], days_ago=0)
    await world.settle()

    assert await club.unclaimed() == []
    assert creator.buttons == []


@pytest.mark.thorough
async def test_duplicate_is_left_alone_and_takes_over_when_the_other_ends(world, creator, buyer, club):
    first = club.sells(buyer, days_ago=20)
    await club.adopts()
    await gets_in(buyer)
    await club.turns_on()
    second = club.sells(buyer, days_ago=0)
    await world.pass_time(hours(2))
    assert second in creator.told("paying twice")[-1].text

    club.dashboard.cancel(first)
    await world.pass_time(days(45))

    assert buyer in world.channel
    assert (club.subscription(second)["status"], world.stripe.all("refund"), club.writes) == ("active", [], [])


@pytest.mark.thorough
async def test_member_whose_renewal_fails_and_who_buys_again_elsewhere_is_not_charged_or_removed(
    world, creator, buyer, club
):
    club.sells(buyer, card=FAILING, days_ago=20)
    await club.adopts()
    await gets_in(buyer)
    await club.turns_on()
    world.stripe.bank.set(FAILING, "expired_card")
    await world.pass_time(days(10))

    club.sells(buyer, days_ago=0)
    await world.pass_time(days(20))

    assert buyer in world.channel
    assert not buyer.told("Last reminder")
    assert creator.told("paying twice")


@pytest.mark.parametrize(
    ("metadata", "customer_metadata", "telegram_id"),
    [
        ({"telegram_id": "42"}, {}, 42),
        ({"telegramUserId": " 42 "}, {}, 42),
        ({"TG-ID": "42", "tg_user_id": "42"}, {}, 42),
        ({}, {"telegram_chat_id": "42"}, 42),
        ({"tg_id": "42"}, {"tg_id": "7"}, 42),
        ({"telegram_chat_id": "-1001234", "telegram_user_id": "42"}, {}, 42),
        ({"telegram_id": "42", "tg_id": "7"}, {"tg_id": "7"}, None),
        ({"user_id": "42", "telegram_username": "42", "telegram_bot_id": "42"}, {}, None),
        *(({"telegram_id": bad}, {}, None) for bad in ("@ben", "0", "4.2E+9", "9" * 20, "٤٢", "None")),
    ],
)
def test_telegram_id_is_read_as_other_bots_write_it(metadata, customer_metadata, telegram_id):
    sale = Sale("sub_1", "cus_1", (), Health.ACTIVE, frozenset(), "", None, metadata, customer_metadata)

    assert telegram_id_of(sale, trusts_user_id=False) == telegram_id
