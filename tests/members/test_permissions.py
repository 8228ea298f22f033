"""Every command and button is sent by each kind of person, to the real dispatcher with its handlers swapped out."""

from collections import defaultdict
from itertools import product
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from aiogram.dispatcher.event.bases import UNHANDLED
from aiogram.fsm.storage.memory import MemoryStorage
from aiogram.types import CallbackQuery, Chat, Message, User

from billing.roster.people import Role
from handlers import dispatching
from tests.members.test_team import invitation_from
from tests.platform.walking import buttons_of, commands_of, dispatchers_fixture, fillings, handlers_of  # noqa: F401

ANYONE = """
    /start /help /terms /paysupport /cancel /status /language /receipts /mydata
    ShowOffer ShowTerms AboutMembership ChooseLanguage ShowReceipts AboutMyData ChoosePlan GiveReason ClaimGift
    PayInStars /claim ClaimAdoptee ClaimPurchase
"""
STAFF = """
    /alerts ListAlerts AboutAlert GiveTime OneByOne AboutGroup GiveAllTime SendEvidence
    /members ListMembers ShowMember ShowTimeline AboutMember AboutPayment Do Extend TakeBack
    /gift /gifts GiftOffer MakeGift ListGifts AboutGift /outside OutsideOffer InOutside
    /strangers AskStranger RemoveStranger LeaveStranger /watch ShowWatched
"""
"""Taking back a gift and refunding share their buttons, so there it is the handler that refuses an assistant."""
OWNERS = """
    /connect ConnectAgain AboutAlert:forget_chat AskTurnOn TurnOn KeepWatching
    /newoffer /offers ListOffers AboutOffer SetDebits InDialog Reprice Withdraw SetTrial TagLink
    AboutDetail InDetailDialog /promo ListPromos ShowPromo EndPromo InPromoDialog /policy AboutPolicy
    /hold ShowHolds PlaceHold LiftHolds /stats /export Export /team AboutTeam RemoveAssistant
    /adopt AdoptInto ListPrices PickPrice PreviewAdoption ConfirmAdoption
    /unclaimed ListAdoptees AboutAdoptee AboutClaimLinks
    /rehearse ListRehearsals Rehearse StopRehearsal
    SetWays PriceInStars /doctor /import ListOffer ImportList DropList
"""
MAY_USE = (
    {name: {"buyer", "assistant", "owner"} for name in ANYONE.split()}
    | {name: {"assistant", "owner"} for name in STAFF.split()}
    | {name: {"owner"} for name in OWNERS.split()}
)
"""A name with a colon is one choice of a button, and overrides the button's own entry."""
ENROLLING = "/sell Join"
TENANTS = "/stripe AboutAccount /bot ShowBot UseBot /leave Leave"
OPERATORS = "/platform ListCreators AboutCreator SetFee InviteCreator ListApplicants AnswerApplicant"
PLATFORMS = {*f"{ENROLLING} {TENANTS} {OPERATORS}".split()}
AT_THE_HOUSE = (
    MAY_USE
    | {name: {"buyer", "assistant", "owner"} for name in ENROLLING.split()}
    | {name: {"owner"} for name in OPERATORS.split()}
)
AT_A_TENANTS = MAY_USE | {name: {"owner"} for name in TENANTS.split()}
"""Whoever asks to become a creator is taken to the house first."""
ASKED = "message", "callback_query"


def requests_for(handlers):
    """What to send, and the name that it is listed under."""
    requests = {command: command for command in commands_of(handlers)}
    for kind in buttons_of(handlers):
        for button in fillings(kind):
            special = (name for _, value in button if (name := f"{kind.__name__}:{value}") in MAY_USE)
            requests[button.pack()] = next(special, kind.__name__)
    return requests


def swap_out(handlers, roles):
    """Gives who got through with each request."""
    used_by = defaultdict(set)

    async def note(event):
        used_by[event.text if isinstance(event, Message) else event.data].add(roles[event.from_user.id])

    for handler in handlers:
        handler.callback, handler.params, handler.varkw = note, set(), False
    return used_by


def event_for(request, user):
    if request.startswith("/"):
        chat = Chat(id=user.id, type="private")
        return "message", Message(message_id=1, date=1, chat=chat, from_user=user, text=request)
    return "callback_query", CallbackQuery(id="1", from_user=user, chat_instance="1", data=request)


@pytest.mark.parametrize(
    ("is_platform", "is_house", "may_use"),
    [(False, True, MAY_USE), (True, True, AT_THE_HOUSE), (True, False, AT_A_TENANTS)],
    ids=["off a platform", "at the house", "at a tenant's"],
)
async def test_who_may_use_each_command_and_button(is_platform, is_house, may_use):
    """Straight through the routers and their guards, with each role already known."""
    bot, platform = SimpleNamespace(id=1), SimpleNamespace(is_on=is_platform, shared_bot_id=1)
    root, roles = dispatching.dispatcher(platform, bot, MemoryStorage(), None), dict(enumerate(Role))
    handlers = handlers_of(root, *ASKED)
    requests, used_by = requests_for(handlers), swap_out(handlers, roles)
    assert set(requests.values()) == set(MAY_USE) | (PLATFORMS if is_platform else set())
    known = dict.fromkeys(["creator_id", "is_owner", "raw_state"]) | {"bot": bot, "talk": AsyncMock()}
    known["services"] = SimpleNamespace(platform=platform, creator=SimpleNamespace(is_house=is_house))
    known["state"] = AsyncMock(get_data=AsyncMock(return_value={}))
    for check in (each for handler in handlers for each in handler.filters if not each.awaitable):
        check.callback, check.awaitable = in_this_thread(check.callback), True

    for (user_id, role), request in product(roles.items(), requests):
        kind, event = event_for(request, User(id=user_id, is_bot=False, first_name=role))
        for router in root.sub_routers:
            if await router.propagate_event(kind, event, role=role, **known) is not UNHANDLED:
                break

    assert dict(used_by) == {request: may_use[name] for request, name in requests.items() if name in may_use}


def in_this_thread(check):
    async def call(*args, **kwargs):
        return check(*args, **kwargs)

    return call


@pytest.mark.thorough
async def test_each_role_is_found_and_each_refusal_is_said(dispatchers, world, creator, buyer):
    assistant = world.add_buyer("Asha")
    await assistant.opens(await invitation_from(creator))
    roles = {buyer.id: "buyer", assistant.id: "assistant", creator.id: "owner"}
    handlers = handlers_of(dispatchers[0], *ASKED)
    requests, used_by = requests_for(handlers), swap_out(handlers, roles)
    pressed = {}
    for person, request in product((buyer, assistant, creator), requests):
        if request.startswith("/"):
            person.user.send(request)
        else:
            pressed[person, request] = person.user.press_data(request)
    await world.settle()

    assert dict(used_by) == {request: MAY_USE[name] for request, name in requests.items()}
    refused = [request for request, who in used_by.items() if who == {"owner"}]
    popups = [press for (person, _), press in pressed.items() if person is assistant and press.answer]
    assert all("Only an owner" in press.answer for press in popups)
    assert len(popups) + len(assistant.told("Only an owner")) == len(refused)
