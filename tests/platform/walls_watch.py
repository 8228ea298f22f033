"""Watching over one shop while another creator tries to get at it."""

from contextlib import asynccontextmanager, contextmanager

from sandbox.telegram.files import Upload
from tests.platform.walls_shops import rows_of


class Watch:
    def __init__(self, victim, intruder):
        self._world = victim.shop.creator.world
        self._victim = victim
        self._intruder = intruder
        shop, things = victim.shop, victim.things
        self._shown_to_buyers = {shop.channel.title, str(shop.creator), "73.41", victim.surname.upper()}
        self._private = {
            victim.surname,
            *(str(person.id) for person in victim.people.values()),
            *(customer["id"] for customer in shop.stripe.all("customer")),
            *(token for kind in things if "token" in kind for token in things[kind]),
        }
        self._places = {str(each.id) for each in (shop.channel, shop.creator, *victim.people.values())}
        self._as_a_buyer = False

    @asynccontextmanager
    async def over_rows(self, *, as_a_buyer):
        """A buyer is shown what is on sale, and the shop keeps a record of them."""
        self._as_a_buyer = as_a_buyer
        before = await self._rows()
        yield
        after = await self._rows()
        changed = {
            key: (before.get(key), after.get(key)) for key in before | after if before.get(key) != after.get(key)
        }
        assert not changed, f"These rows changed: {changed}"

    @contextmanager
    def over_calls(self, sent):
        """Gives a list for any other answers. What was sent may come back."""
        telegram, stripe, answers = self._world.telegram.calls, self._world.stripe.requests, []
        telegram_seen, stripe_seen = len(telegram), len(stripe)
        yield answers
        touching = [*filter(self._touches_telegram, telegram[telegram_seen:])]
        touching += filter(self._touches_stripe, stripe[stripe_seen:])
        assert not touching, f"{sent} led to {touching}"
        answers += [_text_of(value) for call in telegram[telegram_seen:] for value in call.params.values()]
        secrets = self._private if self._as_a_buyer else self._private | self._shown_to_buyers
        told = [(word, each) for word in secrets for each in answers if word in each and word not in sent]
        assert not told, f"{sent} gave away {told}"

    async def _rows(self):
        rows, asker_id = await rows_of(self._victim.shop), self._intruder.shop.creator.id
        own = {row["id"] for row in rows.values() if self._as_a_buyer and row.get("telegram_id") == asker_id}
        return {
            (table, row_id): row
            for (table, row_id), row in rows.items()
            if (row_id if table == "person" else row.get("person_id")) not in own
        }

    def _touches_telegram(self, call):
        """A false token is no bot's, and whether the asker is one of a chat's admins is their own business."""
        if call.status == 401:
            return False
        if call.method == "getChatMember" and str(call.params["user_id"]) == str(self._intruder.shop.creator.id):
            return False
        by_their_bot = call.bot_id == self._victim.shop.bot.id != self._world.telegram.bot.id
        return by_their_bot or str(call.params.get("chat_id")) in self._places

    def _touches_stripe(self, call):
        account, text = self._victim.shop.stripe, f"{call.path} {call.params}"
        if account is self._world.stripe:  # The platform's account also holds each creator's.
            return not call.account and self._intruder.shop.stripe.id not in text
        return call.account == account.id or account.id in text


def _text_of(value):
    return value.content.decode(errors="replace") if isinstance(value, Upload) else str(value)
