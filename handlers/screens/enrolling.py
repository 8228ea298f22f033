"""Becoming a creator on a platform, as the newcomer and the operator each see it."""

from datetime import datetime

from billing.rules.fees import Fee
from billing.views import Profile
from handlers.buttons.platform import AnswerApplicant, Join
from handlers.screens.screen import Screen, Voice

LINK_PREFIX = "sell-"


def terms(voice: Voice, fee: Fee, token: str | None, *, needs_approval: bool) -> Screen:
    return Screen(
        voice.words("sell.about"),
        fee_line(voice, fee),
        voice.words("sell.needs_approval") if needs_approval else "",
        rows=[[voice.press(Join(token=token), "button.apply" if needs_approval else "button.become_creator")]],
    )


def fee_line(voice: Voice, fee: Fee) -> str:
    return voice.words("fee.yours", fee=fee) if fee.basis_points else voice.words("fee.none")


def application(voice: Voice, applicant: Profile) -> Screen:
    answers = (True, "button.approve"), (False, "button.decline")
    row = [voice.press(AnswerApplicant(telegram_id=applicant.telegram_id, approve=yes), key) for yes, key in answers]
    return Screen(voice.words("platform.application", person=applicant), rows=[row])


def invitation(voice: Voice, token: str, expires_at: datetime) -> Screen:
    link = voice.links.shared_bot(LINK_PREFIX + token)
    return Screen(voice.words("platform.invitation", link=link, until=expires_at), rows=[[voice.copy(link)]])
