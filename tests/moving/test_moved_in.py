"""What the rules do with a membership that was moved in: watched, followed, or invited to subscribe."""

import pytest

from billing.adopting.values import Stage
from billing.moving_in import bringing, watching
from billing.records.models import Adoption, Offer, Person, Plan
from billing.rules.restraint import Would
from sandbox.world import Card, PageRefused, days, hours
from tests.dashboard import subscribes_again
from tests.members.members_acts import bars, claims, current, gift_link, gives_time, lifts_ban, on_card

thorough = pytest.mark.thorough


class Move:
    """A subscription that the creator sold alone, tied to the buyer without the bot's dialogs."""

    def __init__(self, world, buyer):
        self.world, self.buyer, self.dashboard = world, buyer, world.stripe.dashboard
        self.price = self.dashboard.create_price(self.dashboard.create_product("Old club"), 700)
        self.other_price = self.dashboard.create_price(self.dashboard.create_product("Lessons"), 5000)
        self.customer = self.dashboard.create_customer("Ben")

    async def adopt(self, *, by_invoice=False, **terms):
        card = None if by_invoice else self.buyer.card.number
        self.id = self.dashboard.subscribe(self.customer, self.price, card, **terms)
        self.world.stripe.run_due()
        if by_invoice:
            self.dashboard.mark_paid(self.invoice["id"])

        async def tie(offer, person, now):
            terms = {"amount_minor": 700, "currency": "eur", "interval": "month", "on_sale": False, "adopted": True}
            plan = await Plan.create(offer=offer, stripe_price_id=self.price, **terms)
            chosen = {"prices": [{"id": self.price}], "picked": [0], "actor_id": 1, "begun_at": now, "lane": ""}
            await Adoption.create(offer=offer, stage=Stage.DONE, **chosen)
            await bringing.tie(offer, person, plan, self.customer, self.id, now)

        await self._do(tie)
        await self.buyer.opens_latest_invite()

    async def bring_in(self, left):
        async def bring_in(offer, person, now):
            await bringing.bring_in(offer, [bringing.Listed(person.id, (await Plan.first()).id, now + left)], now)

        await self._do(bring_in)

    async def turn_on(self):
        await self._do(lambda offer, _, now: watching.turn_on(offer.id, now))

    async def would(self):
        [report] = await self._do(lambda offer, _, now: watching.report(now))
        return {would for would, affected in report.would.items() if affected.count}

    async def _do(self, step):
        async def inside():
            return await step(await Offer.get(), await Person.get(telegram_id=self.buyer.id), self.world.clock.now())

        done = await self.world.process.inside(inside())
        await self.world.settle()
        return done

    def at_stripe(self, kind):
        return [each for each in self.world.stripe.all(kind) if each["customer"] == self.customer]

    @property
    def invoice(self):
        return self.at_stripe("invoice")[-1]

    @property
    def paid(self):
        return [each["amount"] - each["amount_refunded"] for each in self.at_stripe("charge") if each["paid"]]


@pytest.fixture
async def move(world, link, buyer):
    await buyer.says("/start")
    world.stripe.requests.clear()
    return Move(world, buyer)


def writes(world):
    return [(each.method, each.path) for each in world.stripe.requests if each.method != "GET"]


async def test_watched_member_is_neither_warned_nor_removed_and_grace_starts_when_watching_ends(world, move, buyer):
    await move.adopt()
    buyer.card.declines()
    seen = len(buyer.user.received)
    await world.pass_time(days(50))
    assert (buyer in world.channel, buyer.user.received[seen:], writes(world)) == (True, [], [])
    assert Would.WARN in await move.would()

    await move.turn_on()
    assert "€7.00" in buyer.last.text
    await world.pass_time(days(2))
    assert buyer in world.channel
    await world.pass_time(days(10))

    assert buyer not in world.channel


@thorough
async def test_watched_member_who_cancels_is_heeded_and_removed_only_once_watching_ends(world, move, buyer):
    await move.adopt()
    await buyer.cancels()
    await world.pass_time(days(40))
    assert (buyer in world.channel, move.paid, await move.would()) == (True, [700], {Would.REMOVE})

    await move.turn_on()

    assert buyer not in world.channel
    assert "has ended" in buyer.last.text


@thorough
@pytest.mark.parametrize("final_action", ["past_due", "cancel"])
async def test_new_card_goes_to_the_subscription_and_not_to_a_customer_that_is_not_ours(
    world, move, buyer, final_action
):
    world.stripe.switches.final_action, world.stripe.switches.retry_days = final_action, (1,)
    await move.turn_on()
    await move.adopt()
    lessons = move.dashboard.subscribe(move.customer, move.other_price, "5555555555554444")
    buyer.card.declines("expired_card")
    await world.pass_time(days(33))

    await (await buyer.opens_page("Use another card")).pay("4000056655665556")
    await world.pass_time(days(31))

    assert (buyer in world.channel, move.paid.count(700)) == (True, 3)
    assert not [path for _, path in writes(world) if move.customer in path or lessons in path]


@thorough
@pytest.mark.parametrize("by_invoice", [False, True])
async def test_followed_subscription_decides_access_and_is_never_written_to(world, move, buyer, creator, by_invoice):
    world.stripe.switches.final_action = "past_due"
    await move.turn_on()
    await move.adopt(by_invoice=by_invoice, also=[] if by_invoice else [move.other_price])
    buyer.card.declines()
    await world.pass_time(days(56))
    assert buyer not in world.channel
    assert buyer.told("Last reminder")
    assert not [b for said in buyer.user.received for row in said.buttons for b in row if "web_app" in b]
    assert "bills you for this directly" in await buyer.says("/status")

    move.dashboard.mark_paid(move.invoice["id"])
    await world.settle()
    await buyer.opens_latest_invite()
    assert buyer in world.channel
    await bars(creator, buyer)

    assert creator.told("should stop, but Stripe goes on billing them")
    assert "still being billed" in await buyer.says("/status")
    assert (buyer.told("not be charged again"), writes(world)) == ([], [])


@thorough
async def test_creator_is_not_told_to_record_what_stripe_bills_for(world, move, buyer, creator):
    await move.turn_on()
    await move.adopt(by_invoice=True)
    buyer.user.block()
    await world.pass_time(days(50))

    [alert] = creator.told("I cannot tell Ben")
    assert ("marked as paid" in alert.text, "/outside" in alert.text) == (True, False)


@thorough
async def test_arrears_for_time_long_past_do_not_let_a_removed_member_in_to_be_warned(world, move, buyer):
    world.stripe.switches.final_action = "past_due"
    await move.turn_on()
    await move.adopt(by_invoice=True)
    await world.pass_time(days(85))
    _, arrears, latest = move.at_stripe("invoice")
    move.dashboard.void(latest["id"])
    await world.settle()
    heard = len(buyer.user.received)

    move.dashboard.mark_paid(arrears["id"])
    await world.settle()
    await buyer.opens_latest_invite()

    assert buyer not in world.channel
    assert not [each for each in buyer.user.received[heard:] if "Last reminder" in each.text]


@thorough
@pytest.mark.parametrize("lifted", [False, True])
async def test_followed_member_who_pays_after_a_bar_is_in_only_if_it_was_lifted(world, move, buyer, creator, lifted):
    await move.turn_on()
    await move.adopt(also=[move.other_price])
    await bars(creator, buyer)
    if lifted:
        await lifts_ban(creator, buyer)

    await world.pass_time(days(33))
    await buyer.opens_latest_invite()

    assert (len(move.paid), buyer in world.channel, writes(world)) == (2, lifted, [])


def adds_a_bundle(world, move, member):
    """A second subscription, with another product in it. Gives its id."""
    return subscribes_again(member, Card(world).number, also=[move.other_price])


@thorough
async def test_checkout_leaves_a_followed_duplicate_alone(world, move, member, link):
    await world.pass_time(days(20))
    bundle = adds_a_bundle(world, move, member)
    move.dashboard.refund(member.invoice["id"])
    await member.cancels()
    await world.pass_time(days(12))

    with pytest.raises(PageRefused, match="bills you for this directly"):
        await member.buys(link)
    assert not [each for each in world.stripe.requests if each.method != "GET" and bundle in each.path]


@thorough
async def test_member_who_cancelled_stays_in_while_they_pay_a_followed_duplicate(world, move, member, creator):
    await world.pass_time(days(20))
    adds_a_bundle(world, move, member)
    await world.settle()
    await member.cancels()

    await world.pass_time(days(70))

    assert (member in world.channel, member.told("has ended")) == (True, [])
    assert any("should stop" in alert.text for alert in await creator.open_alerts())


@thorough
async def test_months_used_after_cancelling_are_not_refunded_when_a_schedule_is_released(world, move, member):
    await world.pass_time(days(20))
    second = subscribes_again(member, Card(world).number)
    move.dashboard.edit(second, schedule="sub_sched_1")
    await world.settle()
    await member.cancels()
    await world.pass_time(days(70))

    move.dashboard.edit(second, schedule=None)
    await world.pass_time(days(1))

    _, _, *renewals = member.at_stripe("charge")
    assert (member in world.channel, [each["amount_refunded"] for each in renewals]) == (True, [0, 0])
    assert member.subscription["cancel_at_period_end"]


@thorough
async def test_gift_that_was_taken_back_makes_no_duplicate_of_an_invoice(world, move, buyer, creator):
    await move.turn_on()
    await move.adopt(by_invoice=True)
    await world.pass_time(days(33))
    await claims(buyer, await gift_link(creator, None))
    await world.pass_time(days(1))
    await on_card(creator, buyer, "Take back", "Yes, take")

    world.stripe.browser.pay_hosted_invoice(move.invoice["id"], buyer.card.number)
    await world.pass_time(days(24))

    assert (buyer in world.channel, buyer.told("Last reminder"), writes(world)) == (True, [], [])


@thorough
async def test_creator_is_asked_to_refund_a_duplicate_that_is_only_followed(world, move, buyer, creator, link):
    await move.turn_on()
    await move.adopt(by_invoice=True)
    await world.pass_time(days(33))
    left_over = move.invoice["id"]
    move.dashboard.cancel(move.id, False)
    await world.pass_time(days(2))
    await buyer.buys(link)

    world.stripe.browser.pay_hosted_invoice(left_over, buyer.card.number)
    await world.settle()
    [alert] = creator.told("has paid twice")
    assert move.paid == [900, 700]

    move.dashboard.refund(left_over)
    await world.settle()
    await buyer.opens_latest_invite()
    assert "Fixed" in current(creator, alert).text
    assert buyer in world.channel


@thorough
async def test_followed_member_who_is_given_time_is_not_told_of_a_payment(world, move, buyer, creator):
    await move.turn_on()
    await move.adopt(also=[move.other_price])

    await on_card(creator, buyer, "Give more time")
    assert "Stripe goes on billing this one" in creator.last.text
    await creator.presses("Give 7 days")

    assert "I only follow their subscription" in creator.last.text
    assert "no payment instructions" not in creator.last.text
    assert not [label for label in creator.buttons if "Cancel" in label or "payment" in label]
    assert "You have more time" in buyer.last.text
    assert "goes on billing you" in buyer.last.text


@thorough
async def test_watched_member_is_promised_no_reminder(world, move, buyer, creator):
    await move.adopt()
    move.dashboard.cancel(move.id, False)
    await world.pass_time(days(40))

    await on_card(creator, buyer, "Give more time")
    assert "I do not warn, charge or remove them" in creator.last.text
    await creator.presses("Give 7 days")

    assert (len(buyer.told("You have been given")), buyer.told("remind you")) == (1, [])


@thorough
async def test_nobody_is_told_that_a_gift_has_stopped_a_followed_subscription(world, move, buyer, creator):
    await move.turn_on()
    await move.adopt(also=[move.other_price])

    await claims(buyer, await gift_link(creator, None))
    await on_card(creator, buyer, "Take back")

    assert (len(buyer.told("still being billed")), buyer.told("not be charged again")) == (1, [])
    assert "in Stripe goes on" in creator.last.text
    assert "stays cancelled" not in creator.last.text


@thorough
async def test_creator_hears_that_a_watched_member_whom_a_moderator_banned_is_still_billed(world, move, buyer, creator):
    await move.adopt()
    world.channel.ban(buyer.user, by=creator.user)
    await world.pass_time(hours(1))

    assert creator.told("should stop, but Stripe goes on billing them")
    assert not creator.told("not be charged again")
    await buyer.says("/status")
    await buyer.presses("Get a fresh link")
    assert (len(buyer.told("still being billed")), buyer.told("Nothing is charged")) == (2, [])
    assert writes(world) == []


@thorough
async def test_gift_from_before_the_move_changes_nothing_in_stripe_while_watched(world, move, buyer, creator):
    await claims(buyer, await gift_link(creator, "60 days"))
    await world.pass_time(hours(1))
    await move.adopt()
    assert (writes(world), await move.would()) == ([], {Would.CHANGE})

    await move.turn_on()
    await world.pass_time(days(59))

    assert move.paid == [700]


@thorough
async def test_discounted_member_is_shown_what_they_pay(move, buyer):
    await move.adopt(percent_off=50)

    assert "€3.50" in await buyer.says("/status")


async def test_imported_member_subscribes_and_pays_for_no_day_twice(world, move, buyer):
    await move.bring_in(days(10))
    await (await buyer.opens_page("Subscribe by card")).pay(buyer.card.number)
    await buyer.opens_latest_invite()

    await world.pass_time(days(9.9))
    assert buyer.payments == []
    await world.pass_time(days(1))

    assert (buyer in world.channel, [each["amount"] for each in buyer.payments]) == (True, [900])


@thorough
async def test_imported_member_who_is_overdue_gets_a_whole_grace_and_can_pay_in_it(world, move, buyer):
    await move.bring_in(days(-20))
    await buyer.opens_latest_invite()
    await world.pass_time(days(40))
    await move.turn_on()
    await world.pass_time(days(2))
    assert buyer in world.channel

    await (await buyer.opens_page("Subscribe by card")).pay(buyer.card.number)
    await world.pass_time(days(20))

    assert (buyer in world.channel, [each["amount"] for each in buyer.payments]) == (True, [900])


@thorough
async def test_subscription_takes_the_place_of_the_date_that_a_list_gave(world, move, buyer):
    await move.turn_on()
    await move.bring_in(days(40))
    await move.adopt()

    await world.pass_time(days(31) + hours(2))

    assert (move.paid, writes(world)) == ([700, 700], [])


@thorough
async def test_time_given_while_watched_is_kept_when_watching_ends(world, move, buyer, creator):
    await move.adopt()
    buyer.card.declines("expired_card")
    await world.pass_time(days(33))
    await gives_time(creator, buyer, "20 days")

    await move.turn_on()
    await world.pass_time(days(19))

    assert buyer in world.channel


@thorough
async def test_member_who_is_tied_as_their_renewal_falls_due_is_let_in(world, move, buyer):
    await move.turn_on()
    await move.adopt(days_ago=28.02)

    assert move.invoice["status"] == "draft"
    assert buyer in world.channel
