"""An alert: the problem, its cause, and the buttons that resolve it."""

from datetime import timedelta
from typing import assert_never

from billing.ports import Reason
from billing.views import AlertKind, AlertView
from handlers.buttons import AboutAlert, GiveTime, Remedy, ShowHolds
from handlers.screens.memberships import facts_of
from handlers.screens.screen import Row, Screen, Voice

DAYS_OFFERED = 3, 7
_ABOUT_RIGHTS = Reason.NO_INVITE_RIGHT, Reason.NO_BAN_RIGHT, Reason.BOT_NOT_ADMIN


def alert(voice: Voice, view: AlertView) -> Screen:
    words, cause = voice.words, view.cause
    facts: dict[str, object] = (facts_of(view.membership) if view.membership else {}) | {
        "person": view.person,
        "chat": view.chat,
        "link": view.repair_link,
        "hold": view.hold and words(view.hold, offer=view.held_offer),
        "cause": cause and (cause.detail if cause.reason is Reason.OTHER and cause.detail else cause.reason),
    }
    if state := view.membership and view.membership.state:
        facts["deadline"] = words("alert.deadline" if state.standing.entitles else "alert.deadline.past", **facts)
    headline = words(f"alert.{view.kind}", **facts)
    if view.resolution:
        return Screen(words("alert.closed", resolution=view.resolution, headline=headline))
    advice = words(f"alert.{view.kind}.advice", **facts)
    rows = [_restore_rights(voice, view), *_remedies(voice, view)]
    return Screen(
        words("alert.open", headline=headline, advice=advice), words("alert.emailed") if view.emailed else "", rows=rows
    )


def _restore_rights(voice: Voice, view: AlertView) -> Row:
    if view.chat is None or view.cause is None or view.cause.reason not in _ABOUT_RIGHTS:
        return []
    return [voice.link(voice.links.restore_rights(channel=view.chat.is_channel), "button.restore_rights")]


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
        case AlertKind.STILL_OUTSIDE | AlertKind.DEBITS_REFUSED | AlertKind.STRAYS:
            return row((Remedy.DISMISS, "button.dismiss"))
        case AlertKind.ON_HOLD:
            return [[voice.press(ShowHolds(), "button.show_hold")]]
        case AlertKind.REMOVAL_HELD | AlertKind.NOT_ISSUED | AlertKind.VOIDED | AlertKind.WORK_STUCK:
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
