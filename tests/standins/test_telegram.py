"""The Telegram stand-in, as the real aiogram client sees it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qs, urlsplit

import aiohttp
import pytest
from aiogram import Bot, html
from aiogram.client.default import DefaultBotProperties
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import ClientDecodeError, TelegramAPIError, TelegramNetworkError, TelegramRetryAfter
from aiogram.types import (
    BotCommand,
    BotCommandScopeChat,
    BufferedInputFile,
    ChatAdministratorRights,
    InlineKeyboardMarkup,
    KeyboardButton,
    KeyboardButtonRequestChat,
    ReplyKeyboardMarkup,
    ReplyKeyboardRemove,
    Update,
)
from aiogram.utils.web_app import safe_parse_webapp_init_data
from aiohttp import web

from sandbox.clock import MovableClock
from sandbox.loopback import serving
from sandbox.telegram import Chat, NotPossible, TelegramStandIn, User, launch_url
from sandbox.telegram.files import GREY_PIXEL, MEGABYTE

EVERY_KIND = ["message", "callback_query", "chat_join_request", "chat_member", "my_chat_member"]


@pytest.fixture
def clock() -> MovableClock:
    return MovableClock()


@pytest.fixture
def telegram(clock: MovableClock) -> TelegramStandIn:
    return TelegramStandIn(clock)


@pytest.fixture
async def address(telegram: TelegramStandIn) -> AsyncIterator[str]:
    async with serving(telegram.app) as address:
        yield address


@pytest.fixture(scope="module")
def session() -> AiohttpSession:
    """Shared, because each new one spends a tenth of a second loading certificates."""
    return AiohttpSession()


@pytest.fixture
async def bot(telegram: TelegramStandIn, address: str, session: AiohttpSession) -> AsyncIterator[Bot]:
    session.api = TelegramAPIServer.from_base(address)
    bot = Bot(telegram.token, session, DefaultBotProperties(parse_mode="HTML", link_preview_is_disabled=True))
    # Closing the inner client skips the pause that aiogram makes for TLS.
    async with await session.create_session():
        await bot.get_updates(allowed_updates=EVERY_KIND)
        yield bot


@pytest.fixture
def owner(telegram: TelegramStandIn) -> User:
    return telegram.add_user("Olga")


@pytest.fixture
def ann(telegram: TelegramStandIn) -> User:
    return telegram.add_user("Ann", username="ann", language_code="de")


@pytest.fixture
async def channel(telegram: TelegramStandIn, bot: Bot, owner: User) -> Chat:
    channel = telegram.add_chat("Chess Lab", owner=owner)
    channel.set_bot_rights(owner)
    await updates(bot)
    return channel


async def updates(bot: Bot) -> list[Update]:
    if batch := await bot.get_updates():
        await bot.get_updates(offset=batch[-1].update_id + 1)
    return batch


async def refusal(call: Awaitable[object]) -> str:
    with pytest.raises(TelegramAPIError) as caught:
        await call
    return caught.value.message


async def request_link(bot: Bot, chat: Chat) -> str:
    return (await bot.create_chat_invite_link(chat.id, creates_join_request=True)).invite_link


async def start_poll(bot: Bot, telegram: TelegramStandIn) -> asyncio.Task[list[Update]]:
    arrived = asyncio.Event()
    telegram.faults.before("getUpdates", arrived.set)
    poll = asyncio.create_task(bot.get_updates(timeout=30))
    await arrived.wait()
    return poll


def wait(clock: MovableClock, **span: float) -> None:
    clock.move_to(clock.now() + timedelta(**span))


def buttons(*row: dict[str, Any]) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup.model_validate({"inline_keyboard": [row]})


def channel_picker() -> ReplyKeyboardMarkup:
    none = dict.fromkeys(ChatAdministratorRights.model_fields, False)
    rights = ChatAdministratorRights(**none | {"can_invite_users": True, "can_restrict_members": True})
    request = KeyboardButtonRequestChat(
        request_id=7,
        chat_is_channel=True,
        chat_has_username=False,
        user_administrator_rights=rights,
        bot_administrator_rights=rights,
    )
    return ReplyKeyboardMarkup(keyboard=[[KeyboardButton(text="Channel", request_chat=request)]])


class TestUpdates:
    async def test_long_poll_wakes_and_only_a_higher_offset_confirms(self, telegram, bot, ann):
        poll = await start_poll(bot, telegram)
        assert ann.open(f"t.me/{telegram.bot_username}?start=plan_1") == "started"

        [update] = await asyncio.wait_for(poll, 2)
        assert update.message.text == "/start plan_1"
        assert update.message.entities[0].extract_from(update.message.text) == "/start"
        await bot.get_updates(offset=update.update_id)
        assert telegram.pending == 1
        await bot.get_updates(offset=update.update_id + 1)
        assert telegram.pending == 0

    async def test_newer_poll_ends_the_older_and_closing_releases_it(self, telegram, bot):
        older = await start_poll(bot, telegram)
        newer = await start_poll(bot, telegram)
        assert (await refusal(older)).startswith("Conflict: terminated by other getUpdates request")
        await telegram.close()
        assert await newer == []

    async def test_event_that_was_not_asked_for_is_gone_for_good(self, bot, channel, ann):
        channel.add(ann)
        await bot.get_updates(allowed_updates=[])
        ann.leave(channel)
        assert await bot.get_updates(allowed_updates=EVERY_KIND) == []

    async def test_queries_expire_long_before_messages(self, telegram, clock, ann):
        ann.send_sticker()
        ann.press_data("x")
        wait(clock, seconds=150)
        assert telegram.pending == 1
        wait(clock, hours=24)
        assert telegram.pending == 0

    async def test_injected_update_can_poison_a_batch(self, telegram, bot):
        telegram.inject({"message": {"message_id": "?"}})
        with pytest.raises(ClientDecodeError):
            await bot.get_updates()

    async def test_webhook_keeps_what_was_refused(self, telegram, bot, ann):
        statuses, secrets = [500, 200], []

        async def hook(request: web.Request) -> web.Response:
            secrets.append(request.headers["X-Telegram-Bot-Api-Secret-Token"])
            return web.Response(status=statuses.pop(0))

        app = web.Application()
        app.router.add_post("/", hook)
        async with serving(app) as url:
            await bot.set_webhook(url, secret_token="s3cret")
            ann.send("hello")
            assert [await telegram.deliver(), telegram.pending] == [0, 1]
            assert [await telegram.deliver(), telegram.pending] == [1, 0]

        assert secrets == ["s3cret", "s3cret"]
        assert "500" in (await bot.get_webhook_info()).last_error_message
        assert "webhook is active" in await refusal(bot.get_updates())
        await bot.delete_webhook()
        assert await bot.get_updates() == []


class TestCalls:
    async def test_wrong_token_method_and_parameter(self, telegram, bot):
        assert (await bot.get_me()).username == telegram.bot_username
        assert await refusal(Bot("1:wrong", bot.session).get_me()) == "Unauthorized"
        assert await refusal(bot.log_out()) == "Not Found: method not found"
        assert "unknown parameter" in await refusal(bot.send_message(1, "x", message_effect_id="1"))

    async def test_faults_strike_before_or_after_the_effect(self, telegram, bot, ann):
        ann.send("/start")
        telegram.faults.add("sendMessage", retry_after=3)
        telegram.faults.add("sendMessage", status=0, after=True)

        with pytest.raises(TelegramRetryAfter):
            await bot.send_message(ann.id, "1")
        with pytest.raises(TelegramNetworkError):
            await bot.send_message(ann.id, "2")
        await bot.send_message(ann.id, "3")

        assert [message.text for message in ann.received] == ["2", "3"]
        assert [call.status for call in telegram.calls if call.params.get("chat_id") == ann.id] == [429, 0, 200]

    async def test_lasting_fault_ends_when_cleared(self, telegram, bot):
        telegram.faults.add("getMe", status=502, times=None)
        assert [await refusal(bot.get_me()) for _ in range(2)] == ["Bad Gateway"] * 2
        telegram.faults.clear()
        assert (await bot.get_me()).id == telegram.bot_id


class TestMessages:
    @pytest.fixture(autouse=True)
    async def started(self, bot: Bot, ann: User) -> None:
        ann.send("/start")
        await updates(bot)

    async def test_html_becomes_text_entities_and_safe_html(self, bot, ann):
        deadline = html.date_time("Friday", 1800000000, "wDt")
        sent = await bot.send_message(ann.id, f' 🎉 <b><i>A</i> &lt;&</b>{deadline} <a href="javascript:x">no</a>\n')

        assert [entity.extract_from(sent.text) for entity in sent.entities] == ["A <&", "A", "Friday"]
        assert ann.received[0].text == "🎉 A <&Friday no"
        assert ann.received[0].html == (
            '🎉 <b><i>A</i> &lt;&amp;</b><time datetime="2027-01-15T08:00:00+00:00" data-format="wDt">Friday</time> no'
        )

    async def test_bad_text_is_refused(self, bot, ann):
        for text, reason in {
            "é<br>": 'Unsupported start tag "br" at byte offset 2',
            "1 < 2": 'Unsupported start tag "" at byte offset 2',
            "a <b": "Unclosed start tag at byte offset 2",
            "a</b>": "Unexpected end tag at byte offset 1",
            "<b>a": 'Can\'t find end tag corresponding to start tag "b"',
            "<b>a</i>": 'expected "</b>", found "</i>"',
            "<b> </b>": "message text is empty",
            "a" * 4097: "message is too long",
        }.items():
            assert (await refusal(bot.send_message(ann.id, text))).endswith(reason)
        await bot.send_message(ann.id, f"<b>{'a' * 4096}</b>")

    async def test_bad_buttons_are_refused(self, bot, ann):
        for action, reason in [
            ({"callback_data": "é" * 33}, "BUTTON_DATA_INVALID"),
            ({"web_app": {"url": "http://shop.invalid"}}, "Only HTTPS links are allowed"),
            ({"url": "/relative"}, "Wrong HTTP URL"),
            ({}, "Text buttons are unallowed in the inline keyboard"),
        ]:
            markup = buttons({"text": "Go", **action})
            assert (await refusal(bot.send_message(ann.id, "x", reply_markup=markup))).endswith(reason)

    async def test_pressed_button_is_answered_once_and_its_message_edited(self, bot, ann):
        await bot.send_message(ann.id, "Sure?", reply_markup=buttons({"text": "Yes, cancel", "callback_data": "1"}))
        pressed = ann.press("Yes")
        [update] = await updates(bot)
        query = update.callback_query

        await query.answer("Done")
        await query.message.edit_text("Cancelled")

        assert (query.data, pressed.answer) == ("1", "Done")
        assert [(message.text, message.buttons) for message in ann.received] == [("Cancelled", [])]
        assert "query is too old" in await refusal(query.answer())
        assert "message is not modified" in await refusal(query.message.edit_text("Cancelled"))
        with pytest.raises(NotPossible):
            ann.press("Yes")

    async def test_messages_can_be_deleted_for_two_days(self, clock, bot, ann):
        first, second = [await bot.send_message(ann.id, text) for text in "ab"]
        await first.delete()
        wait(clock, hours=48)
        assert await refusal(second.delete()) == "Bad Request: message can't be deleted"
        assert [message.text for message in ann.received] == ["b"]

    async def test_narrowest_menu_wins(self, bot, ann, owner):
        def menu(command: str) -> list[BotCommand]:
            return [BotCommand(command=command, description="…")]

        await bot.set_my_commands(menu("help"))
        await bot.set_my_commands(menu("hilfe"), language_code="de")
        await bot.set_my_commands(menu("admin"), BotCommandScopeChat(chat_id=ann.id))
        assert (ann.commands, owner.commands) == ([("admin", "…")], [("help", "…")])

        await bot.delete_my_commands(BotCommandScopeChat(chat_id=ann.id))
        assert ann.commands == [("hilfe", "…")]
        assert [command.command for command in await bot.get_my_commands()] == ["help"]
        stranger = BotCommandScopeChat(chat_id=owner.id)
        assert await refusal(bot.set_my_commands(menu("admin"), stranger)) == "Bad Request: chat not found"


class TestReachability:
    async def test_from_stranger_to_deleted_account(self, bot, ann):
        assert await refusal(bot.send_message(ann.id, "x")) == "Bad Request: chat not found"
        ann.init_data()
        assert "can't initiate conversation" in await refusal(bot.send_message(ann.id, "x"))
        ann.allow_messages()
        await bot.send_message(ann.id, "x")
        ann.block()
        assert await refusal(bot.send_message(ann.id, "x")) == "Forbidden: bot was blocked by the user"
        ann.delete_account()
        assert await refusal(bot.send_message(ann.id, "x")) == "Forbidden: user is deactivated"

        allowed, blocked = await updates(bot)
        assert allowed.message.write_access_allowed.from_request
        assert blocked.my_chat_member.new_chat_member.status == "kicked"

    @pytest.mark.parametrize("ended_by", ["time", "decline"])
    async def test_join_request_opens_a_short_window(self, clock, bot, channel, ann, ended_by):
        ann.open(await request_link(bot, channel))
        wait(clock, seconds=299)
        await bot.send_message(ann.id, "Pay here")
        if ended_by == "time":
            wait(clock, seconds=1)
        else:
            await bot.decline_chat_join_request(channel.id, ann.id)
        assert "can't initiate conversation" in await refusal(bot.send_message(ann.id, "x"))


class TestAccess:
    async def test_request_approval_ban_and_return(self, bot, channel, ann):
        link = await request_link(bot, channel)
        assert "HIDE_REQUESTER_MISSING" in await refusal(bot.approve_chat_join_request(channel.id, ann.id))
        assert ann.open(link) == "requested"
        await bot.approve_chat_join_request(channel.id, ann.id)
        assert ann in channel
        assert "USER_ALREADY_PARTICIPANT" in await refusal(bot.approve_chat_join_request(channel.id, ann.id))

        await bot.ban_chat_member(channel.id, ann.id)
        assert ann.open(link) == "invalid"
        await bot.unban_chat_member(channel.id, ann.id, only_if_banned=True)

        request, *changes = await updates(bot)
        assert request.chat_join_request.invite_link.invite_link == link
        assert [change.chat_member.new_chat_member.status for change in changes] == ["member", "kicked", "left"]
        assert {change.chat_member.from_user.id for change in changes} == {bot.id}
        assert ann.open(link) == "requested"

    async def test_link_limits_count_who_is_inside(self, telegram, clock, bot, channel, ann):
        link = await bot.create_chat_invite_link(channel.id, member_limit=1, expire_date=clock.unix() + 60)
        ben = telegram.add_user("Ben")
        assert [user.open(link.invite_link) for user in (ann, ann, ben)] == ["joined", "already_in", "invalid"]
        ann.leave(channel)
        assert ben.open(link.invite_link) == "joined"
        ben.leave(channel)
        wait(clock, seconds=60)
        assert ann.open(link.invite_link) == "invalid"

    async def test_paid_link_makes_a_member_until_a_date(self, clock, bot, channel, owner, ann):
        ann.open(channel.paid_link(owner, stars=50))
        assert (await bot.get_chat_member(channel.id, ann.id)).until_date == clock.now() + timedelta(days=30)
        wait(clock, days=30)
        assert await bot.get_chat_member_count(channel.id) == 2

    async def test_other_bots_are_listed_as_admins_only_on_request(self, telegram, bot, channel):
        channel.promote(telegram.add_other_bot("Poster"))
        lists = [await bot.get_chat_administrators(channel.id, return_bots=asked) for asked in (None, True)]
        assert [[admin.user.is_bot for admin in each] for each in lists] == [[False, True], [False, True, True]]

    async def test_revoked_link_is_dead(self, bot, channel, ann):
        link = await request_link(bot, channel)
        assert (await bot.revoke_chat_invite_link(channel.id, link)).is_revoked
        assert ann.open(link) == "invalid"

    async def test_unban_ejects_a_member_unless_told_not_to(self, bot, channel, ann):
        channel.add(ann)
        await bot.unban_chat_member(channel.id, ann.id, only_if_banned=True)
        assert ann in channel
        await bot.unban_chat_member(channel.id, ann.id)
        assert channel.status(ann) == "left"

    async def test_order_of_the_ban_checks(self, telegram, bot, channel, owner, ann):
        admin, banned = telegram.add_user("Admin"), telegram.add_user("Banned")
        channel.promote(admin)
        channel.ban(banned, by=admin)
        assert "user is an administrator" in await refusal(bot.ban_chat_member(channel.id, admin.id))

        channel.set_bot_rights(owner, restrict=False)
        assert await bot.ban_chat_member(channel.id, banned.id)
        for target, reason in {
            0: "invalid user_id specified",
            ann.id: "PARTICIPANT_ID_INVALID",
            owner.id: "can't remove chat owner",
            bot.id: "can't restrict self",
            admin.id: "not enough rights to restrict/unrestrict chat member",
        }.items():
            assert await refusal(bot.ban_chat_member(channel.id, target)) == f"Bad Request: {reason}"

        channel.demote_bot(owner)
        assert "member list is inaccessible" in await refusal(bot.ban_chat_member(channel.id, banned.id))
        channel.remove_bot(owner)
        assert "not a member of the channel chat" in await refusal(bot.ban_chat_member(channel.id, banned.id))

    @pytest.mark.parametrize(("seconds", "later"), [(29, "kicked"), (30, "left")])
    async def test_ban_that_is_too_short_is_permanent(self, clock, bot, channel, ann, seconds, later):
        channel.add(ann)
        await bot.ban_chat_member(channel.id, ann.id, until_date=clock.unix() + seconds)
        wait(clock, days=1)
        assert (await bot.get_chat_member(channel.id, ann.id)).status == later

    async def test_ban_can_go_unreported_and_read_stale(self, telegram, clock, bot, channel, ann):
        telegram.switches.stale_reads_after_ban = timedelta(seconds=5)
        telegram.switches.chat_member_updates = False
        channel.add(ann)
        await bot.ban_chat_member(channel.id, ann.id)
        assert await bot.unban_chat_member(channel.id, ann.id, only_if_banned=True)

        assert channel.status(ann) == "kicked"
        assert await updates(bot) == []
        assert (await bot.get_chat_member(channel.id, ann.id)).status == "member"
        wait(clock, seconds=5)
        assert (await bot.get_chat_member(channel.id, ann.id)).status == "kicked"

    async def test_deleted_account_may_be_unbannable(self, telegram, bot, channel, ann):
        telegram.switches.deleted_accounts_can_be_banned = False
        channel.add(ann)
        ann.delete_account()
        assert await refusal(bot.ban_chat_member(channel.id, ann.id)) == "Forbidden: user is deactivated"
        assert ann in channel

    async def test_request_can_go_unheard(self, telegram, bot, channel, owner, ann):
        link = await request_link(bot, channel)
        telegram.switches.repeated_requests_are_announced = False
        ann.open(link)
        ann.open(link)
        channel.set_bot_rights(owner, invite=False)
        assert telegram.add_user("Ben").open(link) == "requested"
        assert [update.event_type for update in await updates(bot)] == ["chat_join_request", "my_chat_member"]

        telegram.switches.links_outlive_rights = False
        assert ann.open(link) == "invalid"

    async def test_reading_a_chat(self, telegram, bot, channel, owner):
        comments = telegram.add_chat("Comments", owner=owner, kind="supergroup", linked=channel)
        channel.username = "chesslab"
        info = await bot.get_chat(channel.id)
        assert (info.linked_chat_id, info.username) == (comments.id, "chesslab")
        assert await refusal(bot.get_chat(comments.id)) == "Bad Request: chat not found"
        assert [admin.user.id for admin in await bot.get_chat_administrators(channel.id)] == [owner.id, bot.id]
        assert await bot.get_chat_member_count("@chesslab") == 2


class TestOnboarding:
    @pytest.mark.parametrize("shared_first", [True, False])
    async def test_picking_a_chat_promotes_the_bot(self, telegram, bot, owner, shared_first):
        telegram.switches.chat_shared_first = shared_first
        private = telegram.add_chat("Private", owner=owner)
        telegram.add_chat("Public", owner=owner, username="public")
        owner.send("/start")
        await updates(bot)
        await bot.send_message(owner.id, "Which?", reply_markup=channel_picker())

        assert owner.pickable(owner.keyboard[0][0]) == [private]
        owner.pick_chat(private)

        assert (await updates(bot))[0 if shared_first else 1].message.chat_shared.chat_id == private.id
        assert (await bot.get_chat_member(private.id, bot.id)).can_restrict_members
        await bot.send_message(owner.id, "Thanks", reply_markup=ReplyKeyboardRemove())
        assert owner.keyboard is None

    async def test_modified_client_shares_a_chat_that_is_not_theirs(self, telegram, bot, owner, ann):
        chat = telegram.add_chat("Private", owner=owner)
        ann.send("/start")
        await bot.send_message(ann.id, "Which?", reply_markup=channel_picker())
        with pytest.raises(NotPossible):
            ann.pick_chat(chat)

        ann.pick_chat(chat, enforce=False)
        assert (await updates(bot))[-1].message.chat_shared.chat_id == chat.id
        assert not chat.bot_rights

    async def test_link_grants_rights_split_on_a_space(self, telegram, owner):
        chat = telegram.add_chat("Private", owner=owner)
        link = f"https://t.me/{telegram.bot_username}?startchannel&admin=invite_users+restrict_members"
        assert owner.open(link.replace("+", "%2B"), chat=chat) == "invalid"
        assert owner.open(link, chat=chat) == "added"
        assert chat.bot_rights == {"can_manage_chat", "can_invite_users", "can_restrict_members"}


class TestMiniApp:
    async def test_button_launches_with_data_that_aiogram_accepts(self, telegram, clock, bot, ann):
        ann.first_name = "Änn & Co + 1"
        ann.send("/start")
        await bot.send_message(
            ann.id, "x", reply_markup=buttons({"text": "Pay", "web_app": {"url": "http://127.0.0.1/"}})
        )
        pressed = ann.press("Pay")

        launch = parse_qs(urlsplit(launch_url(pressed.url, pressed.init_data)).fragment)
        data = safe_parse_webapp_init_data(telegram.token, launch["tgWebAppData"][0])
        assert (data.user.id, data.user.first_name, data.user.allows_write_to_pm) == (ann.id, ann.first_name, True)
        assert data.auth_date == clock.now()

    async def test_script_is_served(self, address):
        async with aiohttp.ClientSession() as session, session.get(f"{address}/js/telegram-web-app.js") as reply:
            assert reply.content_type == "text/javascript"
            assert "web_app_request_write_access" in await reply.text()


class TestFiles:
    async def test_a_photo_from_one_person_is_sent_on_to_another(self, bot: Bot, owner: User, ann: User) -> None:
        ann.send("/start")
        owner.send_photo(caption="Cover")
        sent = (await updates(bot))[-1].message
        assert (sent.text, sent.caption, [size.width for size in sent.photo]) == (None, "Cover", [90, 320, 1280])

        buy = InlineKeyboardMarkup(inline_keyboard=[[{"text": "Buy", "callback_data": "buy"}]])
        await bot.send_photo(ann.id, sent.photo[-1].file_id, caption="<b>Chess</b> Lab", reply_markup=buy)
        ann.press("Buy")

        shown = ann.received[-1]
        assert (shown.text, shown.html, shown.file.content) == ("Chess Lab", "<b>Chess</b> Lab", GREY_PIXEL)
        under = (await updates(bot))[-1].callback_query.message
        assert (under.text, under.caption_entities[0].type) == (None, "bold")

    async def test_a_photo_has_a_short_caption_and_no_text_to_edit(self, bot: Bot, ann: User) -> None:
        ann.send("/start")
        photo = await bot.send_photo(ann.id, BufferedInputFile(GREY_PIXEL, "cover.png"), caption="1")
        where = {"chat_id": ann.id, "message_id": photo.message_id}
        file_id = photo.photo[-1].file_id

        assert "there is no text in the message to edit" in await refusal(bot.edit_message_text("2", **where))
        await bot.send_photo(ann.id, file_id, caption=f"<b>{'x' * 1024}</b>")
        assert "caption is too long" in await refusal(bot.send_photo(ann.id, file_id, caption="x" * 1025))
        assert ann.received[-1].text == "x" * 1024

    async def test_only_an_image_passes_as_a_photo(self, bot: Bot, ann: User) -> None:
        document = ann.send_document("cover.png", GREY_PIXEL).file

        assert "type Document as Photo" in await refusal(bot.send_photo(ann.id, document.id))
        assert "wrong file identifier" in await refusal(bot.send_photo(ann.id, "of-another-bot"))
        assert "IMAGE_PROCESS_FAILED" in await refusal(bot.send_photo(ann.id, BufferedInputFile(b"a,b", "a.png")))

    async def test_a_document_arrives_with_its_name_and_bytes(self, bot: Bot, ann: User) -> None:
        ann.send("/export")
        sent = await bot.send_document(ann.id, BufferedInputFile(b"id\r\n7\r\n", "März 2027.csv"))

        file = ann.received[-1].file
        assert (file.name, file.content, sent.document.mime_type) == ("März 2027.csv", b"id\r\n7\r\n", "text/csv")

    @pytest.mark.parametrize(("size", "reason"), [(0, "must be non-empty"), (50 * MEGABYTE + 1, "Too Large")])
    async def test_an_empty_or_huge_document_is_refused(self, bot: Bot, ann: User, size: int, reason: str) -> None:
        ann.send("/export")
        upload = BufferedInputFile(bytes(size), "a.csv", chunk_size=MEGABYTE)
        assert reason in await refusal(bot.send_document(ann.id, upload))

    async def test_a_bot_downloads_up_to_twenty_megabytes(self, bot: Bot, ann: User) -> None:
        ann.send_document("members.csv", b"id\n7\n")
        ann.send_document("film.mp4", bytes(20 * MEGABYTE + 1))
        small, large = (update.message.document for update in await updates(bot))

        assert (await bot.download(small)).read() == b"id\n7\n"
        assert "file is too big" in await refusal(bot.download(large))


class TestWhoIsWriting:
    async def test_a_forward_names_its_author_unless_they_hide(self, bot: Bot, owner: User, ann: User) -> None:
        owner.forward_from(ann)
        ann.hides_account = True
        owner.forward_from(ann)

        named, hidden = (update.message.forward_origin for update in await updates(bot))
        assert (named.type, named.sender_user.id) == ("user", ann.id)
        assert (hidden.type, hidden.sender_user_name) == ("hidden_user", "Ann")

    async def test_the_menu_and_the_updates_follow_a_change_of_language(self, bot: Bot, ann: User) -> None:
        await bot.set_my_commands([BotCommand(command="help", description="Help")])
        await bot.set_my_commands([BotCommand(command="help", description="Ajuda")], language_code="pt")
        assert ann.commands == [("help", "Help")]

        ann.language_code = "pt-br"
        ann.send("/help")
        assert ann.commands == [("help", "Ajuda")]
        assert (await updates(bot))[-1].message.from_user.language_code == "pt-br"

        await bot.delete_my_commands(language_code="pt")
        assert ann.commands == [("help", "Help")]
