"""One creator tries every command, button, link and route with another's real ids, codes and tokens."""

import json
from copy import copy
from functools import partial
from itertools import product

import pytest
from aiohttp import web

from billing import throttle
from billing.links import Purpose
from handlers import listening
from handlers.buttons import lists, members, offers, stars, strangers
from miniapp import account
from sandbox.telegram.webhook import SECRET_HEADER
from sandbox.world import Shop
from tests.cases import quick_and_thorough
from tests.platform import walls_ways as ways
from tests.platform.walking import (
    buttons_of,
    choices_in,
    commands_of,
    dispatchers_fixture,  # noqa: F401
    fillings,
    handlers_of,
    link_prefixes_of,
)
from tests.platform.walls_shops import code_of, house_shop, stock
from tests.platform.walls_watch import Watch

SHARED, OWN, HOUSE = "on the shared bot", "on their own bot", "the operator"


@pytest.fixture
def settings():
    return {"platform": "anyone", "metrics_token": "m" * 32, "mail": True}


async def test_every_way_in_is_listed_for_the_walk(dispatchers, world):
    handlers = handlers_of(dispatchers[0])
    reading_arguments = [handler for handler in handlers if "command" in handler.params]
    fields = {
        kind.__name__: {name for name, field in kind.model_fields.items() if not choices_in(field)}
        for kind in buttons_of(handlers)
    }

    assert commands_of(handlers) == {*ways.COMMANDS.split(), *ways.BUYERS_COMMANDS.split()}
    assert commands_of(reading_arguments) == {"/start", *ways.ARGUMENTS}
    assert link_prefixes_of(handlers) == sorted(["", *ways.LINK_PREFIXES])
    assert fields == {name: set(listed) for name, listed in ways.BUTTONS.items()}
    assert routes_of(world.process.doorkeep.app) == set(ways.ROUTES)


@pytest.mark.parametrize(
    ("intruder_is", "victim_is"),
    quick_and_thorough(
        (SHARED, SHARED),
        (OWN, SHARED),
        (HOUSE, SHARED),
        (SHARED, OWN),
        (OWN, OWN),
        (HOUSE, OWN),
        (SHARED, HOUSE),
        (OWN, HOUSE),
    ),
)
async def test_no_way_in_leads_to_another_creators_things(dispatchers, world, monkeypatch, intruder_is, victim_is):
    monkeypatch.setattr(throttle, "REQUESTS_A_MINUTE", 10**6)  # Or it would do the walls' work for them.
    victim, intruder = await stock(
        world,
        Quist=await shop_of(world, victim_is, "Verena", "Vesper Lounge", "€73.41"),
        Marlow=await shop_of(world, intruder_is, "Ivo", "Iron Gym", "€9"),
    )
    watch, unreached = Watch(victim, intruder), follow(dispatchers[0])
    chat, server = InTheChat(watch, victim, intruder, dispatchers[0]), AtTheServer(watch, victim, intruder)

    async with watch.over_rows(as_a_buyer=False):
        await chat.walk_dialogs()
        await chat.walk_chats()
        await server.walk()
        await chat.walk(as_a_buyer=False)
    async with watch.over_rows(as_a_buyer=True):
        await chat.walk(as_a_buyer=True)

    if intruder_is is victim_is is SHARED:  # In the other cases, some updates are turned away before any handler.
        assert set(unreached.values()) == set(ways.NOT_WALKED)


async def shop_of(world, kind, owner, name, price):
    if kind is HOUSE:
        return await house_shop(world, name, price)
    return await Shop.opened(world.add_creator(owner), name, own_bot=kind is OWN, price=price)


def routes_of(app):
    routes = set()
    for resource in app.router.resources():
        if isinstance(inner := resource.get_info().get("app"), web.Application):
            routes |= routes_of(inner)
        else:
            routes |= {f"{route.method} {resource.canonical}" for route in resource if route.method != "HEAD"}
    return routes


def follow(dispatcher):
    """Gives the handlers' names, from which each drops out once an update is routed to it."""
    unreached = {
        id(handler): f"{handler.callback.__module__.rpartition('.')[2]}.{handler.callback.__name__}"
        for handler in handlers_of(dispatcher)
    }

    async def note(handle, event, data):
        unreached.pop(id(data["handler"]), None)
        return await handle(event, data)

    for observer in dispatcher.observers.values():
        observer.middleware(note)
    return unreached


class InTheChat:
    def __init__(self, watch, victim, intruder, dispatcher):
        self.watch, self.victim, self.intruder, self.dispatcher = watch, victim, intruder, dispatcher
        self.owner = intruder.shop.creator.at(intruder.shop.bot)
        self.world = self.owner.world
        self.is_operator = self.owner.id == self.world.creator.id
        self.shares_a_bot = victim.shop.bot is intruder.shop.bot

    async def walk(self, *, as_a_buyer):
        """A question that a request opens is answered, since the answer is what acts."""
        for request, is_a_buyers in [*self.commands(), *self.links(), *self.buttons()]:
            if is_a_buyers == as_a_buyer:
                await self.sends(request)
                if await self.is_in_a_dialog():
                    await self.sends("7")
                    await self.sends("/cancel")

    def commands(self):
        for command in ways.COMMANDS.split():
            if not (self.is_operator and command in ways.OPERATORS_COMMANDS):
                yield command, False
        for command in ways.BUYERS_COMMANDS.split():
            yield command, self.is_known_there
        for command, kinds in ways.ARGUMENTS.items():
            yield from ((f"{command} {thing}", False) for kind in kinds for thing in self.victim.things[kind])

    def links(self):
        """Teams gather in the shared bot, whichever one they sell through."""
        for prefix, kind in ways.LINK_PREFIXES.items():
            arrives = self.shares_a_bot or (prefix == "team-" and self.owner.chat.bot is self.world.telegram.bot)
            yield from ((f"/start {prefix}{thing}", arrives) for thing in self.theirs(kind, arrives))
        for shop in (self.victim, self.intruder):
            link = f"/start {code_of(shop.shop)}_{self.victim.things['promo'][0]}-tag"
            yield link, self.shares_a_bot and shop is self.victim
        yield from ((f"/start {command}", self.is_known_there) for command in listening._LINKED)

    def buttons(self):
        for kind in buttons_of(handlers_of(self.dispatcher)):
            if not (self.is_operator and kind.__name__ in ways.OPERATORS_BUTTONS):
                listed, is_buyers = ways.BUTTONS[kind.__name__], kind.__name__ in ways.BUYERS_BUTTONS
                names_theirs = not ways.NOBODYS.keys() >= {*listed.values()}
                arrives = is_buyers and (self.shares_a_bot if names_theirs else self.is_known_there)
                yield from ((button, arrives) for button in self.filled(kind, arrives))

    @property
    def is_known_there(self):
        """Every creator has met the house, by enrolling."""
        return self.shares_a_bot and self.victim.shop.creator.id == self.world.creator.id

    def theirs(self, kind, arrives):
        """An unused link is good for whoever brings it to the right bot, so only the used one is tried there."""
        return self.victim.things[kind][: 1 if arrives else None]

    def filled(self, kind, arrives=False, **live):
        """With the victim's things alone, and with each mixture of theirs and the intruder's own."""
        listed = {name: thing for name, thing in ways.BUTTONS[kind.__name__].items() if name not in live}
        given = {name: ways.NOBODYS[thing] for name, thing in listed.items() if thing in ways.NOBODYS}
        given |= {name: [value] for name, value in live.items()}
        naming = [name for name in listed if name not in given]
        for owns in product([False, True], repeat=len(naming)):
            if not (naming and all(owns)):
                things = {
                    name: self.intruder.things[listed[name]][:1] if own else self.theirs(listed[name], arrives)
                    for name, own in zip(naming, owns, strict=True)
                }
                yield from fillings(kind, **given, **things)

    async def walk_dialogs(self):
        """Each is opened on the intruder's own things, and then answered with the victim's."""
        own, member = {kind: things[0] for kind, things in self.intruder.things.items()}, self.victim.people["Paloma"]
        about_offer = partial(offers.AboutOffer, code=own["code"])
        answers = (
            member.id,
            "Paloma",
            code_of(self.victim.shop),
            partial(self.owner.chat.forward_from, _nameless(member)),
        )
        for opening, answer in product(
            [
                "/members",
                "/outside",
                "/bot",
                *(about_offer(edit=offers.Edit[each]) for each in ("NAME", "POLICY", "TYPE_TRIAL", "ADD_PROMO")),
                offers.TagLink(code=own["code"]),
                stars.PriceInStars(code=own["code"], term="month"),
                offers.AboutDetail(step=offers.DetailStep.CHANGE, detail=offers.Detail.TERMS, code=own["code"]),
                members.GiftOffer(code=own["code"]),
                members.AboutMember(topic=members.Topic.TIME, id=own["membership"]),
                strangers.AskStranger(alert_id=own["stranger"]),
            ],
            answers,
        ):
            await self.sends(opening)
            await self.sends(answer, quoting=f"{member.id}")
        await self.sends(f"{self.victim.shop.bot.id}:{'a' * 35}")
        listing = f"telegram_id,paid_until,stripe_id\n{member.id},2027-12-01,{self.victim.things['subscription'][0]}"
        send_list = partial(self.owner.chat.send_document, "members.csv", listing.encode())
        send_own_list = partial(self.owner.chat.send_document, "members.csv", b"telegram_id,paid_until\n7,2027-12-01")
        await self.sends(send_list, quoting=listing)
        for opening, shown, kind, key in [
            (about_offer(edit=offers.Edit.CHATS), offers.InDialog, offers.InDialog, "code"),
            ("/outside", members.InOutside, members.InOutside, "key"),
            *(
                (send_own_list, lists.DropList, kind, "key")
                for kind in (lists.ListOffer, lists.ImportList, lists.DropList)
            ),
        ]:
            await self.sends(opening)
            live = getattr(shown.unpack(self.owner.last.buttons[-1][-1]["callback_data"]), key)
            for button in self.filled(kind, **{key: live}):
                await self.sends(button, quoting=f"{member.id}")

    async def walk_chats(self):
        """The victim's chat is picked, and the intruder's own stirs."""
        await self.sends("/connect")
        await self.sends(partial(self.owner.chat.pick_chat, self.victim.shop.channel, enforce=False))
        shop, passer_by = self.intruder.shop, self.world.add_buyer("Pat")
        await self.sends(partial(passer_by.user.open, shop.channel.invite_link(self.owner.user, join_request=True)))
        await self.sends(partial(shop.channel.approve, passer_by.user, self.owner.user))
        await self.sends(partial(shop.channel.set_bot_rights, self.owner.user, restrict=False, bot=shop.bot))
        await self.sends(partial(shop.channel.set_bot_rights, self.owner.user, bot=shop.bot))
        await self.sends(self.owner.chat.block)
        await self.sends(self.owner.chat.unblock)

    async def sends(self, request, quoting=""):
        with self.watch.over_calls(f"{request!r} {quoting}"):
            if callable(request):
                request()
            elif isinstance(request, str | int):
                self.owner.chat.send(str(request))
            else:
                self.owner.chat.press_data(request.pack())
            await self.world.settle()

    async def is_in_a_dialog(self):
        return await self.dispatcher.fsm.get_context(self.owner.chat.bot, self.owner.id, self.owner.id).get_state()


def _nameless(person):
    """So that a forward does not itself bring the name that must not come back."""
    user = copy(person.user)
    user.first_name = "Someone"
    return user


class AtTheServer:
    def __init__(self, watch, victim, intruder):
        self.watch, self.victim, self.intruder = watch, victim, intruder
        self.world, self.code = victim.shop.creator.world, code_of(victim.shop)
        self.has_own_bot = intruder.shop.bot is not self.world.telegram.bot

    async def walk(self):
        for route, how in ways.ROUTES.items():
            path = route.split()[1]
            blanks = {"code": self.code, "payload": self.code, "bot_id": self.victim.shop.bot.id, "ask": ""}
            paths = (path.format(purpose=each, **blanks) for each in Purpose if each is not Purpose.ACCOUNT)
            for path in dict.fromkeys(paths):
                await getattr(self, how)(path)

    async def fetch(self, path):
        is_operator = self.intruder.shop.creator.id == self.world.creator.id
        await self.asks(
            "GET", path, {"Authorization": f"Bearer {self.world.settings.metrics_token}"} if is_operator else {}
        )

    async def ask_page(self, path):
        """Through a bot that they share, the intruder is a buyer like any other."""
        member, own_member = self.victim.people["Fabio"], self.intruder.people["Paloma"]
        await own_member.says("/status")
        link = (await own_member.opens_page("card")).scene["browserLink"]
        credentials = [f"link {link.partition('#link=')[2]}", *self.signed_as(member)]
        if self.intruder.shop.bot is not self.victim.shop.bot:
            credentials += [f"tma {self.intruder.shop.creator.at(self.intruder.shop.bot).chat.init_data()}"]
        for each in credentials:
            body = {"task": "subscribe", "plan": self.victim.things["plan"][0]}
            assert await self.asks("POST", path, {"Authorization": each}, body) == 401
        own_page = f"tma {self.intruder.shop.customer(self.world.add_buyer('Pia')).chat.init_data()}"
        body = {"task": "subscribe", "plan": self.victim.things["plan"][0], "code": self.victim.surname}
        await self.asks("POST", path.replace(self.code, code_of(self.intruder.shop)), {"Authorization": own_page}, body)

    async def ask_account(self, path):
        link = self.intruder.web_buyers[0].account_link.partition("#link=")[2]
        for ask, each in product(account.ASKS, [f"link {link}", *self.signed_as(self.victim.people["Wanda"])]):
            assert await self.asks("POST", path + ask, {"Authorization": each}, {}) == 401

    async def visit_storefront(self, path):
        """The victim's is public, so it is their own that is tried, with the victim's promo code."""
        own = path.replace(self.code, f"{code_of(self.intruder.shop)}_{self.victim.things['promo'][0]}")
        assert await self.asks("GET", own, {}) == 200
        return own

    async def use_storefront(self, path):
        own, emails = await self.visit_storefront(path), len(self.world.mail.emails)
        form = {"email": self.victim.web_buyers[0].address, "plan": self.victim.things["plan"][0]}
        assert await self.asks("POST", own, {}, form=form) == 303
        assert await self.asks("POST", own, {}, form=form | {"member": "1"}) == 200
        assert len(self.world.mail.emails) == emails

    async def ask_dashboard(self, path):
        own = {"Authorization": f"tma {self.intruder.shop.creator.at(self.intruder.shop.bot).chat.init_data()}"}
        assert await self.asks("POST", path, own, {}) == 200
        assert await self.asks("POST", path, own, {"offer": self.code}) == 404
        for each in self.signed_as(self.victim.shop.creator):
            assert await self.asks("POST", path, {"Authorization": each}, {}) == 401

    async def send_events(self, _):
        """The victim's own, as if they had come from the intruder's account."""
        account = self.intruder.shop.stripe
        is_connected = account is not self.world.stripe
        for kind, event in {event["type"]: event for event in self.victim.shop.stripe.all("event")}.items():
            event |= {"id": f"{event['id']}again", "account": account.id if is_connected else None}
            with self.watch.over_calls(kind):
                assert await self.world.stripe.webhooks.post(event, connect=is_connected) == 200
                await self.world.settle()

    async def send_update(self, path):
        owner = self.victim.shop.creator.user
        message = {"message_id": 1, "date": 1, "chat": owner.chat_json(), "from": owner.to_json(), "text": "/export"}
        secret = self.intruder.shop.bot.webhook.secret if self.has_own_bot else ""
        assert await self.asks("POST", path, {SECRET_HEADER: secret}, {"update_id": 1, "message": message}) == 403

    def signed_as(self, person):
        """Whoever has a bot's token can sign as anyone."""
        return [f"tma {person.at(self.intruder.shop.bot).chat.init_data()}"] if self.has_own_bot else []

    async def asks(self, method, path, headers, body=None, form=None):
        sent = {"headers": headers, "json": body, "data": form}
        ask = self.world.http.request(method, self.world.url + path, **sent, allow_redirects=False)
        with self.watch.over_calls(f"{method} {path} {json.dumps(body or form)}") as answers:
            async with ask as response:
                answers.append(await response.text())
            await self.world.settle()
        assert response.status < 500
        return response.status
