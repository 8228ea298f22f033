"""An alert, or many with one cause: the problem, its cause, and the buttons that resolve it."""

from datetime import timedelta
from typing import assert_never

from billing.messages import group_remedies
from billing.messages.alert_views import DisputeView, GroupView, StrangerView
from billing.ports import Reason, Refused
from billing.rules.ledger import Basis
from billing.views import AlertKind, AlertView, ChatView
from handlers.buttons.alerts import (
    AboutAlert,
    AboutGroup,
    GiveAllTime,
    GiveTime,
    GroupRemedy,
    OneByOne,
    Remedy,
    SendEvidence,
    ShowHolds,
)
from handlers.buttons.members import Deed, Do, ShowMember, new_key
from handlers.buttons.platform import AboutAccount, AccountStep, ShowBot
from handlers.screens import disputes, strangers
from handlers.screens.listing import who
from handlers.screens.screen import Row, Screen, Voice
from handlers.screens.wording import facts_of

DAYS_OFFERED = 3, 7
ABOUT_RIGHTS = Reason.NO_INVITE_RIGHT, Reason.NO_BAN_RIGHT, Reason.BOT_NOT_ADMIN
_WORDED_FOR_OUTSIDE = AlertKind.UNREACHABLE, AlertKind.TIME_ASKED
_STOP_BILLING = AlertKind.MODERATOR_BAN, AlertKind.DISPUTE


def alert(voice: Voice, view: AlertView | GroupView) -> Screen:
    return _many(voice, view) if isinstance(view, GroupView) else _one(voice, view)


def moved(voice: Voice) -> Screen:
    return Screen(voice.words("alerts.moved"))


def restore_rights(voice: Voice, chat: ChatView) -> Row:
    return [voice.link(voice.links.restore_rights(channel=chat.is_channel), "button.restore_rights")]


def _one(voice: Voice, view: AlertView) -> Screen:
    words, key, advice = voice.words, f"alert.{view.kind}", f"alert.{view.kind}.advice"
    facts: dict[str, object] = (facts_of(view.membership) if view.membership else {}) | {
        "person": view.person,
        "chat": view.chat,
        "link": view.repair_link,
        "hold": view.hold and words(view.hold, offer=view.held_offer),
        "cause": _cause(view.cause),
        "entrance": (isinstance(view, StrangerView) and view.entrance) or "",
    }
    if state := view.membership and view.membership.state:
        facts["deadline"] = words("alert.deadline" if state.standing.entitles else "alert.deadline.past", **facts)
        if state.basis is Basis.OUTSIDE and view.kind in _WORDED_FOR_OUTSIDE:
            key, advice = f"alert.{view.kind}.outside", f"alert.{view.kind}.outside.advice"
            facts["recording"] = words("alert.recording.followed" if state.followed else "alert.recording")
        elif (state.bills_on or state.followed) and view.kind in _STOP_BILLING:
            advice = f"alert.{view.kind}.bills_on.advice"
        elif (
            view.kind is AlertKind.UNREACHABLE and view.repair_link and view.repair_link.startswith(voice.links.bot(""))
        ):
            advice = "alert.unreachable.in_the_bot.advice"
    headline = words(key, **facts)
    if view.resolution:
        return Screen(words("alert.closed", resolution=view.resolution, headline=headline))
    card = [voice.press(ShowMember(id=view.membership.id), "button.see_member")] if view.membership else []
    return Screen(
        words("alert.open", headline=headline, advice=words(advice, **facts)),
        words("alert.emailed") if view.emailed else "",
        *(disputes.particulars(words, view) if isinstance(view, DisputeView) else ()),
        rows=[_if_about_rights(voice, view), card, *_remedies(voice, view)],
    )


def _many(voice: Voice, view: GroupView) -> Screen:
    words, key = voice.words, f"alerts.{view.kind}"
    count = view.count or view.most_open
    headline = words(key, count=count, chat=view.chat, offer=view.offer_name, cause=_cause(view.cause))
    if not view.count:
        return Screen(words("alerts.closed", headline=headline))
    return Screen(
        words("alert.open", headline=headline, advice=words(f"alerts.{view.kind}.advice")),
        who(words, view.newest, view.count),
        words("alerts.deadline", until=view.next_deadline) if view.next_deadline else "",
        rows=[
            _if_about_rights(voice, view),
            _remedies_for_all(voice, view),
            [voice.press(OneByOne(group_id=view.id), "button.one_by_one")],
        ],
    )


def _cause(cause: Refused | None) -> object:
    return cause and (cause.detail if cause.reason is Reason.OTHER and cause.detail else cause.reason)


def _if_about_rights(voice: Voice, view: AlertView | GroupView) -> Row:
    if view.chat is None or view.cause is None or view.cause.reason not in ABOUT_RIGHTS:
        return []
    return restore_rights(voice, view.chat)


def _remedies_for_all(voice: Voice, view: GroupView) -> Row:
    """Letting a member stay unpaid, removing someone or lifting a ban is a judgement about one person."""

    def press(remedy: GroupRemedy, key: str) -> Row:
        return [voice.press(AboutGroup(remedy=remedy, id=view.id, up_to=view.up_to), key)]

    if view.kind in group_remedies.TRIED_AGAIN:
        return press(GroupRemedy.TRY_AGAIN, "button.try_all_again")
    if view.kind in group_remedies.DISMISSED:
        return press(GroupRemedy.DISMISS, "button.dismiss_all")
    if view.kind in group_remedies.LET_STAY:
        return press(GroupRemedy.LET_STAY, "button.let_all_stay")
    if view.kind not in group_remedies.GIVEN_TIME or view.count > group_remedies.MOST_GIVEN_TIME:
        return []
    return [
        voice.press(
            GiveAllTime(group_id=view.id, up_to=view.up_to, days=days, turn=view.gifts_of_time),
            "button.give_all_time",
            span=timedelta(days),
        )
        for days in DAYS_OFFERED
    ]


def _remedies(voice: Voice, view: AlertView) -> list[Row]:
    def row(*choices: tuple[Remedy, str]) -> list[Row]:
        return [[voice.press(AboutAlert(remedy=remedy, id=view.id), key) for remedy, key in choices]]

    match view.kind:
        case AlertKind.RIGHTS_LOST | AlertKind.CHAT_PUBLIC:
            return row((Remedy.TRY_AGAIN, "button.check_again"), (Remedy.FORGET_CHAT, "button.forget_chat"))
        case AlertKind.UNREACHABLE:
            return [[voice.copy(view.repair_link)] if view.repair_link else [], _give_time(voice, view)]
        case AlertKind.TIME_ASKED:
            return [_give_time(voice, view), *row((Remedy.REFUSE_TIME, "button.refuse_time"))]
        case AlertKind.REMOVAL_FAILED:
            return row((Remedy.TRY_AGAIN, "button.try_again"), (Remedy.LET_STAY, "button.let_stay"))
        case AlertKind.ADMISSION_FAILED:
            return row((Remedy.TRY_AGAIN, "button.try_again"))
        case AlertKind.MODERATOR_BAN:
            return row((Remedy.LIFT_BAN, "button.lift_ban"), (Remedy.DISMISS, "button.keep_ban"))
        case (
            AlertKind.STILL_OUTSIDE
            | AlertKind.REFUND_FAILED
            | AlertKind.OVERPAID
            | AlertKind.DEBITS_REFUSED
            | AlertKind.SALE_REFUSED
            | AlertKind.STRAYS
        ):
            return row((Remedy.DISMISS, "button.dismiss"))
        case AlertKind.DISPUTE | AlertKind.INQUIRY:
            return [[voice.press(SendEvidence(alert_id=view.id), "button.evidence")]]
        case AlertKind.UNCLAIMED:
            again = view.membership and Do(deed=Deed.LINK, id=view.membership.id, key=new_key())
            return [[voice.press(again, "button.manage.claim_link")] if again else []]
        case AlertKind.STRANGER:
            return strangers.choices(voice, view.id)
        case AlertKind.ACCOUNT_RESTRICTED | AlertKind.ACCOUNT_DISCONNECTED:
            return [[voice.press(AboutAccount(step=AccountStep.SHOW), "button.stripe_account")]]
        case AlertKind.TOKEN_REVOKED:
            return [[voice.press(ShowBot(), "button.your_bot")]]
        case AlertKind.ON_HOLD:
            return [[voice.press(ShowHolds(), "button.show_hold")]]
        case (
            AlertKind.REMOVAL_HELD | AlertKind.NOT_ISSUED | AlertKind.VOIDED | AlertKind.BILLS_ON | AlertKind.WORK_STUCK
        ):
            return []
        case _:
            assert_never(view.kind)


def _give_time(voice: Voice, view: AlertView) -> Row:
    recovery = view.membership.state.recovery if view.membership else None
    given = int(recovery.given_until.timestamp()) if recovery and recovery.given_until else None
    return [
        voice.press(GiveTime(alert_id=view.id, days=days, beyond_unix=given), "button.give_time", span=timedelta(days))
        for days in DAYS_OFFERED
    ]
