"""What an operator sees of the platform, and of one creator."""

from collections.abc import Mapping

from billing.platform.overseeing import Totals, together
from billing.platform.values import CreatorView
from billing.rules.fees import Fee
from billing.views import Profile
from handlers.buttons.platform import AboutCreator, InviteCreator, ListApplicants, ListCreators, Oversight, SetFee
from handlers.screens.listing import pager, short
from handlers.screens.screen import Row, Screen, Voice
from locales import Words

PAGE = 10


def overview(voice: Voice, totals: Mapping[CreatorView, Totals], usual: Fee, waiting: int, skip: int) -> Screen:
    page = list(totals.items())[skip : skip + PAGE]
    return Screen(
        voice.words("platform.creators", count=len(totals)),
        _figures(voice.words, together(totals.values())),
        voice.words("platform.usual_fee", fee=usual),
        rows=[
            *(_listed(voice, *each) for each in page),
            pager(voice, lambda at: ListCreators(skip=at), skip, PAGE, len(totals)),
            [voice.press(ListApplicants(), "button.applications", count=waiting)] if waiting else [],
            [voice.press(InviteCreator(), "button.invite_creator"), voice.press(SetFee(), "button.usual_fee")],
        ],
    )


def card(voice: Voice, creator: CreatorView, owners: list[Profile], totals: Totals, usual: Fee) -> Screen:
    words, has_own_fee = voice.words, creator.own_fee is not None
    facts = (
        words(
            "platform.creator", name=creator.name, owners=owners, number=str(creator.id), day=creator.joined_at.date()
        ),
        words(f"platform.account.{creator.account_state}"),
        words("platform.bot", bot=creator.bot.username if creator.bot else voice.links.shared_username),
        words("platform.own_fee" if has_own_fee else "platform.follows_usual_fee", fee=creator.own_fee or usual),
    )
    switch = (Oversight.REINSTATE, "button.reinstate") if creator.suspended else (Oversight.SUSPEND, "button.suspend")
    return Screen(
        "\n".join(facts),
        _figures(words, totals),
        words(f"platform.closed.{creator.closed}") if creator.closed else "",
        rows=[
            [voice.press(SetFee(creator_id=creator.id), "button.own_fee")],
            _step(voice, creator, Oversight.FOLLOW_USUAL_FEE, "button.follow_usual_fee") if has_own_fee else [],
            _step(voice, creator, *switch),
            [voice.press(ListCreators(), "button.all_creators")],
        ],
    )


def confirm_suspension(voice: Voice, creator: CreatorView) -> Screen:
    yes = _step(voice, creator, Oversight.REALLY_SUSPEND, "button.really_suspend")
    back = _step(voice, creator, Oversight.SHOW, "button.back")
    return Screen(voice.words("platform.confirm_suspension", name=creator.name), rows=[yes + back])


def account_news(voice: Voice, creator: CreatorView) -> Screen:
    return Screen(
        voice.words("platform.news", name=creator.name),
        voice.words(f"platform.account.{creator.account_state}"),
        rows=[_step(voice, creator, Oversight.SHOW, "button.see_creator")],
    )


def _figures(words: Words, totals: Totals) -> str:
    lines = (
        words("platform.members", members=totals.members),
        words("platform.volume", amounts=totals.volume) if totals.volume else words("platform.no_volume"),
        words("platform.fees", amounts=totals.fees) if totals.fees else "",
        words("platform.alerts", alerts=totals.open_alerts),
    )
    return "\n".join(filter(None, lines))


def _listed(voice: Voice, creator: CreatorView, totals: Totals) -> Row:
    sign = "⚠️ " if totals.open_alerts else "⏸ " if creator.closed else ""
    data = AboutCreator(step=Oversight.SHOW, id=creator.id)
    return [voice.press(data, "button.creator", name=sign + short(creator.name), count=totals.members)]


def _step(voice: Voice, creator: CreatorView, step: Oversight, key: str) -> Row:
    return [voice.press(AboutCreator(step=step, id=creator.id), key)]
