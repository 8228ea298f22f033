"""A real process, killed halfway through reading and again halfway through tying."""

from itertools import cycle, islice

import pytest

from tests.moving.adopting_steps import Club
from tests.process import operating
from tests.process.conftest import _clean_environment, served  # noqa: F401
from tests.process.load import on_sale
from tests.process.operating import kill, until

pytestmark = pytest.mark.thorough
SUBSCRIPTIONS = 1000
PATIENCE_SECONDS = 600


def sell_a_mixture(club):
    """Gives who is named on which subscription, and the subscriptions that name nobody."""
    extra = club.dashboard.create_price(club.product, 200)
    kinds = (
        club.sells,
        lambda to: club.sells(to, trial_days=30),
        club.sells_overdue,
        lambda to: club.dashboard.cancel(sold := club.sells(to), at_period_end=True) or sold,
        lambda to: club.sells(to, percent_off=25),
        lambda to: club.sells(to, also=[extra], quantity=2),
        lambda to: club.sells(to, also=[club.coaching]),
        lambda to: club.sells(to, None),
        lambda to: club.sells(to, days_ago=25),
    )
    named, unnamed = {}, []
    for number, sell in enumerate(islice(cycle(kinds), SUBSCRIPTIONS)):
        if number % 4:
            user = club.world.telegram.add_user(f"Member {number}")
            club.world.channel.add(user)
            named[user] = sell(user)
        else:
            unnamed.append(sell(None))
    club.world.stripe.run_due()
    return named, unnamed


async def crash(world):
    await kill(world.server)
    world.sql("DELETE FROM lease")  # Rather than sit through their two minutes.


async def test_thousand_mixed_subscriptions_move_in_with_crashes_and_no_write(served, monkeypatch):  # noqa: F811
    monkeypatch.setattr(operating, "PATIENCE_SECONDS", PATIENCE_SECONDS)
    await served.serve()
    await on_sale(served)
    club, creator, stripe = Club(served), served.creator, served.stripe
    stripe.webhooks.drop = True
    named, unnamed = sell_a_mixture(club)
    for _ in range(3):
        club.dashboard.sell_something_else()
    before = [stripe.all(kind) for kind in ("subscription", "invoice", "customer", "charge")]
    assert {each["status"] for each in before[0]} == {"active", "trialing", "past_due"}
    await club.previews("Old Club, €7")
    await until(lambda: creator.told("Preview:"))
    assert "1,000 subscriptions to adopt" in creator.last.text

    def count(where):
        return served.sql(f"SELECT count(*) FROM {where}")[0][0]

    creator.user.press("Adopt them")
    await until(lambda: count("adoptee") >= SUBSCRIPTIONS // 2)
    await crash(served)
    assert count("adoptee") < SUBSCRIPTIONS
    await served.serve()
    await until(lambda: count("membership") >= len(named) // 2)
    await crash(served)
    assert count("membership") < len(named)
    await served.serve()
    await until(lambda: creator.told("adopted into"))
    await served.settle()

    (report,) = creator.told("adopted into")
    assert all(each in report.text for each in ("1,000 subscriptions", "account: 750", "Unclaimed: 250"))
    assert sorted(row["stripe_id"] for row in await club.unclaimed()) == sorted(unnamed)
    followed = served.sql("SELECT telegram_id, adopted_id FROM membership JOIN person ON person.id = person_id")
    assert dict(followed) == {user.id: sold for user, sold in named.items()}
    assert all(user in served.channel for user in named)
    customers = {each["id"]: each["customer"] for each in before[0]}
    read = {request.params.get("customer") for request in stripe.requests if request.path == "/v1/invoices"}
    assert read == {customers[sold] for sold in named.values()}
    assert club.writes == []
    assert [stripe.all(kind) for kind in ("subscription", "invoice", "customer", "charge")] == before
