"""Shops that have one of everything that a command, a button or a link can name."""

from dataclasses import dataclass, field

from billing.platform import whose
from billing.records import walls
from billing.records.database import query
from billing.records.models import (
    Adoptee,
    Adoption,
    Alert,
    AlertGroup,
    Chat,
    Gift,
    Hold,
    Membership,
    Offer,
    Payment,
    Plan,
    Promo,
    Rehearsal,
    Teammate,
    WebPurchase,
)
from billing.records.tables import children_first
from billing.rules.state import Standing
from billing.views import AlertKind
from sandbox.world import Shop, hours, storefront_of
from tests.members import members_acts
from tests.members.test_team import invitation_from
from tests.moving import adopting_steps
from tests.selling.selling_steps import makes_code

STANDINGS = Standing.PAID, Standing.GRACE
ALERTS = AlertKind.UNREACHABLE, AlertKind.STRANGER, AlertKind.DISPUTE, AlertKind.ON_HOLD


async def house_shop(world, name, price):
    channel = world.telegram.add_chat(name, owner=world.creator.user)
    await world.creator.connects(channel)
    link = await world.creator.sells(name, channel, price=price)
    return Shop(world.creator, world.stripe, world.telegram.bot, channel, link)


def code_of(shop):
    return shop.link.partition("=")[2]


async def id_of(shop):
    return await shop.creator.world.process.beside(whose.team(shop.creator.id))


async def rows_of(shop):
    """Every row of theirs in every table, read by SQL that does not rely on the walls."""
    creator_id = await id_of(shop)

    async def read():
        with walls.lifted():
            return {
                (table, row["id"]): row
                for table in walls.TABLES.keys() & {model._meta.db_table for model in children_first()}
                for row in await query(f'SELECT * FROM "{table}" WHERE {walls.TABLES[table]} = $1', creator_id)
                if table != "inboxitem" or row["key"].startswith("stripe:")  # The house holds the shared bot's.
            }

    return await shop.creator.world.process.beside(read())


@dataclass
class Stocked:
    shop: Shop
    surname: str
    """Of everyone that it knows, and part of every address and promo code."""
    people: dict = field(default_factory=dict)
    web_buyers: list = field(default_factory=list)
    things: dict = field(default_factory=dict)
    """The real ids, codes and tokens, by kind."""

    def meets(self, name):
        person = self.shop.creator.world.add_buyer(f"{name} {self.surname}")
        self.people[name] = self.shop.customer(person)
        return self.people[name]


async def stock(world, **shops):
    """Each is given under the surname of its people."""
    everyone = [Stocked(shop, surname) for surname, shop in shops.items()]
    for each in everyone:
        await _sell(each)
    await world.pass_to_renewal(plus=hours(1))
    for each in everyone:
        await _move_in(each)
        await _get_into_trouble(each)
    await world.pass_time(hours(0.1))
    for each in everyone:
        await _hand_out_links(each)
        each.things |= await world.process.inside(_recorded(), await id_of(each.shop))
        assert all(each.things.values()), each.things
    return everyone


async def _sell(stocked):
    shop = stocked.shop
    await makes_code(shop.creator, stocked.surname.upper(), "10%")
    await stocked.meets("Paloma").joins(shop.link)
    failing = stocked.meets("Fabio")
    await failing.joins(shop.link)
    failing.card.declines()
    failing.chat.block()


async def _move_in(stocked):
    creator, dashboard = stocked.shop.creator, stocked.shop.stripe.dashboard
    price = dashboard.create_price(dashboard.create_product(f"Old {stocked.surname}"), 700)
    for name in ("Ada", "Una"):
        customer = dashboard.create_customer(f"{name} {stocked.surname}", f"{name}@{stocked.surname}.example")
        dashboard.subscribe(customer, price, adopting_steps.GOOD, days_ago=10)
    await creator.says("/adopt")
    for label in (f"Old {stocked.surname}", "Preview", "Adopt them"):
        await creator.presses(label)
    await creator.says("/unclaimed Ada")
    await adopting_steps.claims(stocked.meets("Ada"), (await creator.presses("Copy the link")).copied)
    listed = stocked.meets("Ines")
    creator.chat.send_document("members.csv", f"telegram_id,name,paid_until\n{listed.id},{listed},2027-12-01".encode())
    await creator.world.settle()
    await creator.presses("Import", creator.last)
    await creator.says("/adopt")


async def _get_into_trouble(stocked):
    shop, disputing = stocked.shop, stocked.meets("Dino")
    await disputing.joins(shop.link)
    shop.creator.world.stripe.bank.dispute(disputing.payments[0]["id"])
    await stocked.meets("Sam").opens(shop.channel.invite_link(shop.creator.user))
    await shop.creator.says("/hold")
    await shop.creator.presses("hold")


async def _hand_out_links(stocked):
    """Of each kind, one that has been used and then one that has not."""
    shop, creator = stocked.shop, stocked.shop.creator
    await members_acts.claims(stocked.meets("Gina"), await members_acts.gift_link(creator))
    await members_acts.gift_link(creator)
    invitations = [await invitation_from(creator) for _ in range(2)]
    await stocked.meets("Asha").opens(invitations[0])
    await creator.says("/rehearse")
    await creator.presses(f"Rehearse {shop.channel.title}")
    await stocked.meets("Remy").opens((await creator.presses("Copy the link")).copied)
    await _sell_on_the_web(stocked)
    paying = stocked.people["Paloma"]
    stocked.things |= {
        "invitation's token": [link.rpartition("-")[2] for link in invitations],
        "member": [paying.id],
        "member's name": ["Paloma"],
        "adoptee's name": ["Una"],
        "bot": [shop.bot.id],
    }


async def _sell_on_the_web(stocked):
    world = stocked.shop.creator.world
    for name in ("Wanda", "Wim"):
        stocked.web_buyers.append(world.add_web_buyer(f"{name}.{stocked.surname}@example.com"))
        await stocked.web_buyers[-1].buys(storefront_of(world, stocked.shop.link))
    await stocked.web_buyers[0].claims_as(stocked.meets("Wanda"))


async def _recorded():
    async def of(rows, column="id"):
        return await rows.order_by("id").values_list(column, flat=True)

    paid, failing = [await Membership.filter(standing=each).order_by("id").first() for each in STANDINGS]
    alerts = [await Alert.filter(kind=kind, resolution=None).first() for kind in ALERTS]
    assert all(alerts), alerts
    return {
        "creator": [walls.creator_id()],
        "assistant": await of(Teammate.filter(assistant=True), "person__telegram_id"),
        "chat": await of(Chat.all(), "telegram_id"),
        "chat's row": [str(each) for each in await of(Chat.all())],
        "offer": await of(Offer.all()),
        "code": await of(Offer.all(), "code"),
        "plan": await of(Plan.filter(on_sale=True)),
        "promo": await of(Promo.all(), "key"),
        "membership": [paid.id, failing.id],
        "payment": (await of(Payment.filter(membership=paid)))[-1:],
        "alert": [alert.id for alert in alerts],
        "stranger": await of(Alert.filter(kind=AlertKind.STRANGER)),
        "group": await of(AlertGroup.filter(kind__in=ALERTS)),
        "hold": await of(Hold.all()),
        "gift": await of(Gift.filter(membership_id=None)),
        "gift's token": await of(Gift.all(), "token"),
        "adoption": (await of(Adoption.all()))[-1:],
        "adoptee": await of(Adoptee.filter(person_id=None)),
        "adoptee's token": [
            *await of(Adoptee.exclude(person_id=None), "token"),
            *await of(Adoptee.filter(person_id=None), "token"),
        ],
        "subscription": await of(Adoptee.filter(person_id=None), "subscription_id"),
        "purchase's token": await of(WebPurchase.all(), "token"),
        "rehearsal": await of(Rehearsal.all()),
        "rehearsal's token": await of(Rehearsal.exclude(guest_id=None), "token"),
    }
