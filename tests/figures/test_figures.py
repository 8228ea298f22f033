"""The figures of a month that is really played, against the Stripe stand-in's own books."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from sandbox.telegram.rights import INVITE
from sandbox.world import days, hours
from tests.figures.reading import dashboard, exported, look, rows_of, shown
from tests.members import members_acts
from tests.selling import selling_steps

IBAN = "DE89370400440532013000"


async def members_of(world, link, *names):
    buyers = [world.add_buyer(name) for name in names]
    for buyer in buyers:
        await buyer.joins(link)
    return buyers


def taken(world, currency, since=0):
    charges = [each for each in world.stripe.all("charge") if each["status"] == "succeeded"]
    return [each for each in charges if each["currency"] == currency and each["created"] >= since]


def recurring(world, currency):
    """What Stripe will bill a month to those who have paid before. A change of plan passes there for a trial."""
    payers = {each["customer"] for each in taken(world, currency)}
    a_year = {"week": 52, "month": 12, "year": 1}
    going_on = [
        each for each in world.stripe.all("subscription") if each["status"] != "canceled" and each["customer"] in payers
    ]
    prices = [each["items"]["data"][0]["price"] for each in going_on if not each["cancel_at"]]
    yearly = [
        each["unit_amount"] * a_year[each["recurring"]["interval"]] for each in prices if each["currency"] == currency
    ]
    return round(sum(yearly) / 12)


async def test_a_month_adds_up_to_what_stripe_has(world, creator, link):
    dojo = world.telegram.add_chat("Dojo", owner=creator.user)
    await creator.connects(dojo)
    yen_link = await creator.sells("Dojo", dojo, price="12000 jpy", interval="Yearly")
    _, quitter, broke, silent, mender = await members_of(world, link, "Ana", "Quinn", "Bo", "Sil", "Mel")
    await world.pass_time(days(8))
    (late,) = await members_of(world, link, "Lata")
    await quitter.cancels()
    await quitter.presses("It costs too much")
    broke.card.declines("insufficient_funds")
    late.card.declines("insufficient_funds")
    silent.card.declines("expired_card")
    mender.card.declines("expired_card")
    silent.user.block()
    await world.pass_to_renewal(plus=days(1))
    await mender.replaces_card()
    await members_of(world, yen_link, "Yuki")
    await world.pass_time(days(8))
    await broke.cancels()
    world.stripe.dashboard.refund(mender.invoice["id"], 200)
    await world.settle()

    panels, stats = await dashboard(creator), await creator.says("/stats")

    month_began = datetime.combine(world.clock.now().date() - days(29), datetime.min.time(), UTC).timestamp()
    euros, yen = taken(world, "eur", month_began), taken(world, "jpy", month_began)
    paid, returned = (sum(each[part] for each in euros) for part in ("amount", "amount_refunded"))
    assert (paid, returned, len(yen)) == (1800, 200, 1)
    assert panels["takings"].startswith(f"Takings {shown(paid - returned)} {shown(yen[0]['amount'], 'jpy')} ")
    assert (
        f"{len(euros + yen)} payments {shown(paid)} ¥12,000 Refunded or taken back {shown(returned)}"
        in panels["takings"]
    )
    inside = [
        user for user in world.telegram.users if user is not creator.user and (user in world.channel or user in dojo)
    ]
    assert panels["members"].startswith(f"Members {len(inside)} 6 at the start")
    assert "Joined or came back 1 Left 3" in panels["members"]
    owed = [each["amount_due"] for each in world.stripe.all("invoice") if each["status"] == "open"]
    assert panels["risk"].startswith(f"At risk now {shown(sum(owed))} {len(owed)} renewals")
    assert "Lata €9.00 Keeps access to Chess Lab until Sun 25 Apr 2027" in panels["risk"]
    assert "Sil €9.00 Has lost access to Chess Lab, and can pay until Sun 9 May" in panels["risk"]
    assert panels["risk"].endswith("I cannot message them.")
    # Stripe still bills Sil, who has lost access.
    assert f"EUR {shown(recurring(world, 'eur') - 900)} €45.00 at the start" in panels["mrr-eur"]
    assert f"JPY {shown(recurring(world, 'jpy'), 'jpy')} ¥0 at the start" in panels["mrr-jpy"]
    assert panels["chose"] == "Chose to leave 1 Their reasons It costs too much 1"
    assert panels["lost"].startswith("Lost to a failed payment 2 ")
    for part in ("not enough funds on the card 1", "card has expired 1", "reach them? Yes, in Telegram 1 No 1"):
        assert part in panels["lost"]
    assert panels["recovered"] == "Recovered €9.00 The member gave a new card €9.00 1 renewal"
    assert panels["grace"].startswith("What grace cost 14 unpaid days")
    assert "as Telegram confirmed 3 Could not be removed, and still inside 0" in panels["doorway"]
    for line in (
        "Members: 4 (was 6)",
        "revenue: €27.00 (was €45.00)",
        "revenue: ¥1,000 (was ¥0)",
        "Lost to a failed payment: 2 (my warning did not reach 1)",
        "Paid: €18.00 and ¥12,000 in 3 payments",
        "At risk now: €18.00 from 2 members",
    ):
        assert line in stats

    only_dojo = await dashboard(creator, offer=yen_link.rpartition("=")[2], span="year")
    assert only_dojo["members"].startswith("Members 1 0 at the start")
    assert "€" not in " ".join(only_dojo.values())
    members, payments = (rows_of(file.content) for file in await exported(creator))
    assert {row["stripe_id"] for row in members} == {each["id"] for each in world.stripe.all("customer")}
    in_euros = sum(Decimal(row["amount"]) for row in payments if row["currency"] == "EUR")
    assert in_euros * 100 == sum(each["amount"] for each in taken(world, "eur"))


@pytest.mark.thorough
async def test_nobody_counts_as_warned_or_removed_who_was_not(world, creator, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=hours(1))
    assert member.told("expired")
    member.user.block()
    world.channel.promote_bot(creator.user, {INVITE})
    await world.pass_time(days(6.5))
    assert "I cannot reach 1 member whose renewal has failed" in await creator.says("/stats")

    await world.pass_time(days(2))

    panels = await dashboard(creator)
    assert member in world.channel
    assert "as Telegram confirmed 0 Could not be removed, and still inside 1" in panels["doorway"]
    assert panels["lost"].endswith("reach them? No 1")
    assert "I could not remove 1 person, who is still inside" in await creator.says("/stats")


@pytest.mark.thorough
async def test_paying_late_pays_for_the_grace_and_the_loss_stays_on_record(world, creator, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(10))
    assert "7 unpaid days" in (await dashboard(creator))["grace"]

    await member.replaces_card()

    panels = await dashboard(creator)
    assert "0 unpaid days" in panels["grace"]
    assert panels["lost"].endswith("1 has come back since.")
    assert panels["members"].startswith("Members 1 1 at the start")
    assert "No renewal is unpaid" in panels["risk"]


@pytest.mark.thorough
async def test_revenue_falls_at_a_cancellation_and_returns_when_it_is_undone(creator, member):
    await member.cancels()
    stats = await creator.says("/stats")
    assert "1 has cancelled and still has access" in stats
    assert "Chose to leave: 0" in stats
    assert "€9.00 (from" not in stats

    await member.presses("Keep")

    stats = await creator.says("/stats")
    assert "revenue: €9.00" in stats
    assert "cancelled" not in stats


async def test_only_an_owner_sees_figures(world, creator, buyer):
    fresh, stale = creator.user.init_data(), creator.user.init_data(at=world.clock.now() - hours(3))

    assert "nobody has joined" in await creator.says("/stats")
    assert "nobody has joined" in (await look(world, fresh))[1]["html"]
    for command in ("/stats", "/export"):
        assert "nobody has joined" not in await buyer.says(command)
    for init_data, choice, refusal in [
        (buyer.user.init_data(), {}, (403, "not_an_owner")),
        (stale, {}, (401, "bad_link")),
        (fresh.replace("Maya", "Mara"), {}, (401, "bad_link")),
        ("", {}, (401, "bad_link")),
        (fresh, {"span": "decade"}, (400, "bad_request")),
        (fresh, {"offer": "' OR 1=1"}, (404, "not_found")),
    ]:
        status, answer = await look(world, init_data, **choice)
        assert (status, answer["error"]) == refusal
    async with world.http.get(f"{world.url}/app/dashboard/look") as response:
        assert response.status == 405


@pytest.mark.thorough
@pytest.mark.parametrize("settings", [{"platform": "anyone"}])
async def test_an_assistant_sees_no_figures_and_another_creator_only_their_own(world, member):
    world.digests = True
    assistant, rival = world.add_buyer("Asha"), world.add_creator("Rita")
    await members_acts.hires(world.creator, assistant)
    await rival.enrols()
    await world.pass_time(days(6))

    assert world.creator.told("Your week")
    assert (await look(world, assistant.user.init_data()))[0] == 403
    assert await dashboard(rival) == {}
    for person in (assistant, rival):
        assert "Members" not in await person.says("/stats")
        assert not await exported(person)
        assert not person.told("Your week")


@pytest.mark.thorough
async def test_endings_that_are_neither_kind_are_shown_apart_and_sources_add_up(world, creator, link):
    refunded, disputer = await members_of(world, f"{link}-youtube", "Rex", "Dee")
    barred, stayer = await members_of(world, f"{link}-newsletter", "Bart", "Stan")
    await members_acts.claims(world.add_buyer("Gil"), await members_acts.gift_link(creator, "3 days"))
    await members_acts.refunds(creator, refunded)
    await members_acts.bars(creator, barred)
    dispute = world.stripe.bank.dispute(disputer.payments[0]["id"])
    await world.settle()
    world.stripe.bank.decide(dispute, won=False)
    await world.pass_time(days(4))

    panels = await dashboard(creator, span="week")

    assert (panels["chose"], panels["lost"]) == ("Chose to leave 0", "Lost to a failed payment 0")
    for part in ("Refunded 1", "Disputed 1", "Ended by you or a moderator 1", "A pass or a gift ran out 1"):
        assert part in panels["neither"]
    kept = sum(each["amount"] - each["amount_refunded"] for each in taken(world, "eur") if not each["disputed"])
    assert panels["takings"].startswith(f"Takings {shown(kept)} ")
    assert f"EUR {shown(recurring(world, 'eur'))} " in panels["mrr-eur"]
    assert panels["sources"] == (
        "Members by source newsletter 1 Joined: 2. Left: 1. Takings: €18.00. Recurring each month: €9.00. "
        "youtube 0 Joined: 2. Left: 2. No tag 0 Joined: 1. Left: 1."
    )
    assert stayer in world.channel


@pytest.mark.thorough
async def test_grace_that_the_creator_cuts_short_still_cost_its_days(world, creator, member):
    member.card.declines("expired_card")
    await world.pass_to_renewal(plus=days(3))

    await members_acts.cancels(creator, member, at_once=True)

    panels = await dashboard(creator)
    assert "3 unpaid days" in panels["grace"]
    assert panels["neither"].endswith("Ended by you or a moderator 1")
    assert "No renewal is unpaid" in panels["risk"]


@pytest.mark.thorough
async def test_recurring_revenue_follows_trials_discounts_and_plans_and_leaves_out_the_rest(world, creator, link):
    await selling_steps.adds_plan(creator, "€60", "Yearly")
    half_for_ever = await selling_steps.makes_code(creator, "HALF", "50%", duration="For ever")
    half_once = await selling_steps.makes_code(creator, "ONCE", "50%")
    await members_of(world, half_for_ever, "Hal")
    (switcher,) = await members_of(world, half_once, "Sue")
    by_transfer = world.add_buyer("Otto")
    await by_transfer.says("/start")
    await members_acts.records_outside(creator, by_transfer, world.clock.now().date() + days(2), "€20")
    await selling_steps.opens_offer(creator, "Free trial")
    await creator.presses("7 days")
    await members_of(world, link, "Tia")

    panels = await dashboard(creator)
    assert f"EUR {shown(recurring(world, 'eur'))} " in panels["mrr-eur"]
    assert "EUR €13.50 " in panels["mrr-eur"]
    assert panels["members"].endswith("1 is on a free trial.")
    assert panels["takings"].endswith("3 payments €29.00 Of that, paid outside €20.00")

    await switcher.says("/status")
    await members_acts.presses(switcher, switcher.last, "Change plan", "€60", "Yes, change")
    await world.pass_time(days(8))

    panels = await dashboard(creator)
    assert f"EUR {shown(recurring(world, 'eur'))} " in panels["mrr-eur"]
    assert "EUR €18.50 " in panels["mrr-eur"]
    assert "trial" not in panels["members"]
    assert "Otto" in panels["risk"]

    await world.pass_time(days(4))
    assert "I have seen no new payment 1" in (await dashboard(creator))["lost"]


@pytest.mark.thorough
async def test_a_first_debit_that_fails_is_lost_to_a_payment(world, creator, buyer, link):
    await creator.takes_debits("at once")
    world.stripe.bank.set(IBAN, "insufficient_funds")
    await (await buyer.opens_checkout(link)).pay(IBAN)
    assert "Members: 1" in await creator.says("/stats")

    await world.pass_time(days(10))

    panels = await dashboard(creator)
    assert "returned the debit unpaid 1" in panels["lost"]
    assert panels["chose"] == "Chose to leave 0"
