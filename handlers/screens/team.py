"""The team, and an invitation to it."""

from datetime import datetime

from billing.roster.team import Team
from billing.views import Profile
from handlers.buttons.team import AboutTeam, RemoveAssistant, TeamStep
from handlers.screens.screen import Row, Screen, Voice

LINK_PREFIX = "team-"


def overview(voice: Voice, team: Team, lead: str = "") -> Screen:
    words, waiting = voice.words, team.open_invitations
    return Screen(
        lead,
        words("team.owners", people=team.owners, count=len(team.owners)),
        words("team.assistants", people=team.assistants, count=len(team.assistants))
        if team.assistants
        else words("team.no_assistants"),
        words("team.waiting", count=waiting) if waiting else "",
        " ".join(map(words, ["team.about", "team.who_owns"] if team.is_the_houses else ["team.about"])),
        rows=[
            [voice.press(AboutTeam(step=TeamStep.INVITE), "button.invite_assistant")],
            [voice.press(AboutTeam(step=TeamStep.WITHDRAW), "button.withdraw_invitations")] if waiting else [],
            *(_removal(voice, assistant) for assistant in team.assistants),
        ],
    )


def invitation(voice: Voice, link: str, expires_at: datetime) -> Screen:
    return Screen(voice.words("team.invitation", link=link, until=expires_at), rows=[[voice.copy(link)]])


def joined(voice: Voice, assistant: Profile) -> Screen:
    return Screen(voice.words("team.joined", person=assistant), rows=[_removal(voice, assistant)])


def confirm_removal(voice: Voice, assistant: Profile) -> Screen:
    yes = voice.press(RemoveAssistant(telegram_id=assistant.telegram_id, sure=True), "button.really_remove_assistant")
    back = voice.press(AboutTeam(step=TeamStep.SHOW), "button.back")
    return Screen(voice.words("team.confirm_removal", person=assistant), rows=[[yes, back]])


def _removal(voice: Voice, assistant: Profile) -> Row:
    return [
        voice.press(RemoveAssistant(telegram_id=assistant.telegram_id), "button.remove_assistant", person=assistant)
    ]
