"""The Telegram stand-in with many bots, as the real aiogram client sees it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import timedelta

import pytest
from aiogram import Bot as Client
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import TelegramAPIError, TelegramRetryAfter
from aiogram.types import (
    BotCommand,
    ChatAdministratorRights,
    InlineKeyboardMarkup,
    KeyboardButton,
    ReplyKeyboardMarkup,
    Update,
)
from aiogram.utils.web_app import check_webapp_signature
from aiohttp import ClientResponseError, web

from sandbox.clock import MovableClock
from sandbox.loopback import serving
from sandbox.telegram import Bot, Chat, NotPossible, TelegramStandIn, User

Connect = Callable[[Bot], Client]

WITH_MEMBERS = ["chat_join_request", "chat_member", "my_chat_member"]


@pytest.fixture
def clock() -> MovableClock:
    return MovableClock()


@pytest.fixture
def telegram(clock: MovableClock) -> TelegramStandIn:
    return TelegramStandIn(clock)


@pytest.fixture(scope="module")
def session() -> AiohttpSession:
    return AiohttpSession(limit=0)


@pytest.fixture
async def connect(telegram: TelegramStandIn, session: AiohttpSession) -> AsyncIterator[Connect]:
    async with serving(telegram.app) as address, await session.create_session():
        session.api = TelegramAPIServer.from_base(address)
        yield lambda bot: Client(bot.token, session)


@pytest.fixture
def olga(telegram: TelegramStandIn) -> User:
    return telegram.add_user("Olga")


@pytest.fixture
def ann(telegram: TelegramStandIn) -> User:
    return telegram.add_user("Ann")


@pytest.fixture
def chess(telegram: TelegramStandIn, olga: User) -> Bot:
    return telegram.add_bot("Chess Lab", owner=olga)


@pytest.fixture
def channel(telegram: TelegramStandIn, olga: User) -> Chat:
    return telegram.add_chat("Chess Lab", owner=olga)


@pytest.fixture
def first(telegram: TelegramStandIn, connect: Connect) -> Client:
    return connect(telegram.bot)


@pytest.fixture
def second(chess: Bot, connect: Connect) -> Client:
    return connect(chess)


class Receiver:
    def __init__(self) -> None:
        self.url = ""
        self.status = 200
        self.secrets: list[str | None] = []

    async def handle(self, request: web.Request) -> web.Response:
        self.secrets.append(request.headers.get("X-Telegram-Bot-Api-Secret-Token"))
        return web.Response(status=self.status)


@pytest.fixture
async def receiver() -> AsyncIterator[Receiver]:
    receiver, app = Receiver(), web.Application()
    app.router.add_post("/", receiver.handle)
    async with serving(app) as receiver.url:
        yield receiver


async def updates(client: Client) -> list[Update]:
    if batch := await client.get_updates():
        await client.get_updates(offset=batch[-1].update_id + 1)
    return batch


async def kinds(client: Client) -> list[str]:
    return [update.event_type for update in await updates(client)]


async def refusal(call: Awaitable[object]) -> str:
    with pytest.raises(TelegramAPIError) as caught:
        await call
    return caught.value.message


async def under_way(telegram: TelegramStandIn, bot: Bot, call: Awaitable[object]) -> asyncio.Future[object]:
    arrived = asyncio.Event()
    telegram.faults.before("*", arrived.set, bot=bot)
    task = asyncio.ensure_future(call)
    await arrived.wait()
    return task


def keyboard(**request: object) -> ReplyKeyboardMarkup:
    return ReplyKeyboardMarkup(keyboard=[[KeyboardButton(text="Go", **request)]])


class TestSeparateBots:
    async def test_each_has_its_own_identity(self, telegram, chess, second):
        me = await second.get_me()
        assert (me.id, me.username, me.can_manage_bots) == (chess.id, "chess_lab_bot", False)
        assert telegram.bots == [telegram.bot, chess]
        assert telegram.calls[-1].bot_id == chess.id
        assert telegram.add_bot("Chess Lab").username == "chess_lab2_bot"

    @pytest.mark.parametrize("username", ["Chess_Lab_Bot", "chess", "1chess_bot", "abot", "x" * 30 + "bot"])
    def test_taken_or_malformed_username_is_refused(self, telegram, chess, username):
        with pytest.raises(NotPossible):
            telegram.add_bot("Chess", username)

    async def test_starting_or_blocking_one_says_nothing_to_another(self, ann, chess, first, second):
        assert ann.open(f"https://t.me/{chess.username}?start=gold") == "started"
        assert [update.message.text for update in await updates(second)] == ["/start gold"]
        assert await updates(first) == []
        assert await refusal(first.send_message(ann.id, "Hi")) == "Bad Request: chat not found"
        ann.block()
        await second.send_message(ann.id, "Hi")
        assert [(message.text, message.bot) for message in ann.at(chess).received] == [("Hi", chess)]
        assert ann.received == []

    async def test_button_goes_to_the_bot_that_sent_it(self, telegram, ann, chess, first, second):
        ann.at(chess).send("/start")
        row = [
            {"text": "Buy", "callback_data": "buy"},
            {"text": "Pay", "web_app": {"url": "https://example.com"}},
            {"text": "App", "url": f"https://t.me/{telegram.bot_username}?startapp=x"},
        ]
        await second.send_message(ann.id, "Hi", reply_markup=InlineKeyboardMarkup(inline_keyboard=[row]))
        (message,) = ann.at(chess).received
        pressed = ann.press("Buy", message)
        query = (await updates(second))[-1].callback_query
        assert "query ID is invalid" in await refusal(first.answer_callback_query(query.id))
        await second.answer_callback_query(query.id)
        assert pressed.answered
        assert check_webapp_signature(chess.token, ann.press("Pay", message).init_data)
        assert check_webapp_signature(telegram.token, ann.at(chess).press("App").init_data)

    async def test_files_and_menus_are_not_shared(self, ann, chess, first, second):
        ann.send_document("a.csv", b"first")
        file_id = ann.at(chess).send_document("a.csv", b"second").file.id
        assert await refusal(first.get_file(file_id)) == "Bad Request: invalid file_id"
        assert (await second.download(file_id)).read() == b"second"
        await second.set_my_commands([BotCommand(command="plans", description="Plans")])
        assert (ann.commands, ann.at(chess).commands) == ([], [("plans", "Plans")])

    async def test_deleted_incoming_message_is_gone_from_the_chat(self, ann, chess, second):
        hello, pasted = ann.at(chess).send("Hello"), ann.at(chess).send("123:secret")
        await second.delete_message(ann.id, pasted.id)
        assert ann.at(chess).sent == [hello]

    async def test_flood_limit_is_counted_for_each_bot(self, telegram, clock, ann, chess, first, second):
        telegram.bot.flood.messages_a_second = chess.flood.messages_a_second = 1
        ann.send("/start")
        ann.at(chess).send("/start")
        await first.send_message(ann.id, "One")
        await second.send_message(ann.id, "One")
        with pytest.raises(TelegramRetryAfter):
            await second.send_message(ann.id, "Two")
        clock.move_to(clock.now() + timedelta(seconds=1))
        await second.send_message(ann.id, "Two")


class TestSharedChat:
    async def test_events_go_to_each_entitled_bot(self, channel, olga, ann, chess, first, second):
        for client in first, second:
            await client.get_updates(allowed_updates=WITH_MEMBERS)
        channel.set_bot_rights(olga, invite=False)
        channel.set_bot_rights(olga, bot=chess)
        ann.open((await second.create_chat_invite_link(channel.id, creates_join_request=True)).invite_link)
        await second.approve_chat_join_request(channel.id, ann.id)
        assert await kinds(second) == ["my_chat_member", "chat_join_request", "chat_member"]
        _, promotion, joining = await updates(first)
        assert promotion.chat_member.new_chat_member.user.id == chess.id
        assert joining.chat_member.invite_link.invite_link.endswith("…")
        assert (await first.get_chat_member(channel.id, chess.id)).can_invite_users

        channel.remove_bot(olga, bot=chess)
        assert channel.bot_rights
        assert not channel.rights_of(chess)

    async def test_only_the_first_admin_to_write_may_answer_a_request(self, channel, olga, ann, chess, first, second):
        channel.set_bot_rights(olga)
        channel.set_bot_rights(olga, bot=chess)
        ann.open(channel.invite_link(olga, join_request=True))
        await second.send_message(ann.id, "Hi")
        assert "can't initiate" in await refusal(first.send_message(ann.id, "Hi"))
        await second.send_message(ann.id, "Hi again")

    def test_link_adds_the_bot_that_it_names(self, channel, olga, chess):
        assert olga.open(f"https://t.me/{chess.username}?startchannel&admin=invite_users", channel) == "added"
        assert "can_invite_users" in channel.rights_of(chess)
        assert not channel.bot_rights

    async def test_picker_adds_the_bot_that_showed_it(self, channel, olga, chess, second):
        flags = {name: False for name, field in ChatAdministratorRights.model_fields.items() if field.is_required()}
        rights = flags | {"can_invite_users": True}
        request = {"user_administrator_rights": rights, "bot_administrator_rights": rights}
        olga.at(chess).send("/start")
        markup = keyboard(request_chat={"request_id": 1, "chat_is_channel": True, **request})
        await second.send_message(olga.id, "Pick", reply_markup=markup)
        olga.at(chess).pick_chat(channel)
        assert (await updates(second))[-1].message.chat_shared.chat_id == channel.id
        assert "can_invite_users" in channel.rights_of(chess)
        assert not channel.bot_rights


class TestDelivery:
    async def test_each_webhook_gets_its_own_updates(self, telegram, ann, chess, first, second, receiver):
        await first.set_webhook(receiver.url, secret_token="one")
        await second.set_webhook(receiver.url, secret_token="two")
        ann.send("Hi")
        ann.at(chess).send("Hi")
        assert [telegram.pending, await telegram.deliver(), telegram.pending] == [2, 2, 0]
        assert receiver.secrets == ["one", "two"]

    async def test_updates_are_pending_only_once_someone_listens(self, telegram, ann, chess, second):
        ann.at(chess).send("Hi")
        assert telegram.pending == 0
        await second.get_updates()
        assert telegram.pending == 1
        chess.revoke_token()
        assert telegram.pending == 0

    async def test_two_hundred_bots_poll_at_once(self, telegram, ann, connect):
        bots = [telegram.add_bot(f"Shop n{number}") for number in range(200)]
        polls = [await under_way(telegram, bot, connect(bot).get_updates(timeout=30)) for bot in bots]
        for bot in bots:
            ann.at(bot).send(bot.username)
        assert telegram.pending == 200
        assert [update.message.text for (update,) in await asyncio.gather(*polls)] == [bot.username for bot in bots]

    async def test_fault_hits_only_the_bot_it_is_aimed_at(self, telegram, chess, first, second):
        telegram.faults.add("*", retry_after=7, bot=chess)
        await first.get_me()
        assert "retry after 7" in await refusal(second.get_me())
        assert [call.status for call in telegram.calls] == [200, 429]

    async def test_call_hangs_until_cleared(self, telegram, chess, first, second):
        telegram.faults.hang("getMe", bot=chess)
        call = await under_way(telegram, chess, second.get_me())
        await first.get_me()
        assert not call.done()
        telegram.faults.clear(bot=chess)
        assert (await call).id == chess.id

    async def test_slow_call_is_answered_late(self, telegram, chess, second):
        telegram.faults.slow("getMe", 0.05, bot=chess)
        started = asyncio.get_running_loop().time()
        await second.get_me()
        assert asyncio.get_running_loop().time() - started >= 0.04


class TestTokens:
    async def test_revoked_token_is_refused_and_the_updates_stay(self, ann, chess, second, connect):
        file = await second.get_file(ann.at(chess).send_document("a.csv", b"a").file.id)
        chess.revoke_token()
        assert await refusal(second.get_me()) == "Unauthorized"
        with pytest.raises(ClientResponseError):
            await second.download_file(file.file_path)
        assert await kinds(connect(chess)) == ["message"]

    @pytest.mark.parametrize("end", [Bot.revoke_token, Bot.delete])
    async def test_poll_in_flight_is_refused(self, telegram, chess, second, end):
        poll = await under_way(telegram, chess, second.get_updates(timeout=30))
        end(chess)
        assert await refusal(poll) == "Unauthorized"

    @pytest.mark.parametrize("survives", [False, True])
    async def test_webhook_after_revocation(self, telegram, ann, chess, second, receiver, survives):
        telegram.token_switches.webhook_survives_revocation = survives
        await second.set_webhook(receiver.url)
        chess.revoke_token()
        receiver.status = 404
        ann.at(chess).send("Hi")
        await telegram.deliver()
        assert (bool(receiver.secrets), telegram.pending) == (survives, 0)

    async def test_deleted_bot_is_gone_for_good(self, ann, chess, second):
        chess.delete()
        assert await refusal(second.get_me()) == "Unauthorized"
        assert ann.open(f"https://t.me/{chess.username}") == "invalid"
        with pytest.raises(NotPossible):
            chess.revoke_token()

    async def test_unknown_token_is_refused(self, telegram, first):
        assert await refusal(Client("42:unknown", first.session).get_me()) == "Unauthorized"
        assert telegram.calls[-1].bot_id is None


class TestManagedBots:
    BUTTON = keyboard(request_managed_bot={"request_id": 1, "suggested_name": "Go Club"})

    @pytest.fixture
    async def offered(self, telegram, olga, first) -> None:
        telegram.bot.can_manage_bots = True
        olga.send("/start")
        await first.send_message(olga.id, "Make a bot", reply_markup=self.BUTTON)
        await updates(first)

    async def test_button_needs_the_ability(self, olga, first):
        olga.send("/start")
        assert "BUTTON_TYPE_INVALID" in await refusal(first.send_message(olga.id, "Hi", reply_markup=self.BUTTON))
        with pytest.raises(NotPossible):
            olga.create_managed_bot("Go Club", "go_club_bot")

    @pytest.mark.parametrize("message_first", [False, True])
    async def test_manager_hears_of_the_new_bot(self, telegram, olga, first, offered, message_first):
        telegram.token_switches.managed_bot_created_first = message_first
        bot = olga.create_managed_bot(username="go_bot")
        update, service = (await updates(first))[:: -1 if message_first else 1]
        assert (update.managed_bot.user.id, update.managed_bot.bot_user.first_name) == (olga.id, "Go Club")
        assert service.message.managed_bot_created.bot_user.username == "go_bot"
        assert await first.get_managed_bot_token(bot.id) == bot.token

    async def test_update_is_subject_to_allowed_updates(self, olga, first, offered):
        await first.get_updates(allowed_updates=["message"])
        olga.create_managed_bot()
        assert await kinds(first) == ["message"]

    async def test_only_its_manager_gets_the_token(self, olga, chess, first, second, offered):
        bot, chess.can_manage_bots = olga.create_managed_bot(), True
        assert "BOT_INVALID" in await refusal(second.get_managed_bot_token(bot.id))
        assert "BOT_INVALID" in await refusal(second.replace_managed_bot_token(bot.id))
        assert "BOT_INVALID" in await refusal(first.get_managed_bot_token(chess.id))

    @pytest.mark.parametrize("announced", [False, True])
    async def test_manager_hears_of_a_new_token(self, telegram, olga, first, connect, offered, announced):
        telegram.token_switches.replaced_tokens_are_announced = announced
        bot = olga.create_managed_bot()
        old = connect(bot)
        await updates(first)
        assert await first.replace_managed_bot_token(bot.id) == bot.token
        assert await refusal(old.get_me()) == "Unauthorized"
        assert await kinds(first) == ["managed_bot"] * announced
        bot.revoke_token()
        assert await kinds(first) == ["managed_bot"]
