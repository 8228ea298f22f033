"""The headline figures, as /stats and the weekly digest give them."""

from collections.abc import Iterator

from billing.figures.values import Figures, Reach
from handlers.screens.screen import Screen, Voice
from locales import Words


def stats(voice: Voice, figures: Figures) -> Screen:
    if not figures.sources:
        return Screen(voice.words("figures.empty"), rows=[[voice.page(voice.links.dashboard(), "button.dashboard")]])
    return _headlines(voice, "stats.title", figures)


def digest(voice: Voice, figures: Figures) -> Screen:
    return _headlines(voice, "stats.digest", figures)


def _headlines(voice: Voice, title: str, figures: Figures) -> Screen:
    words = voice.words
    return Screen(
        words(title, first=figures.period.first, last=figures.period.last),
        *("\n".join(part(words, figures)) for part in (_size, _movement, _money, _trouble)),
        rows=[[voice.page(voice.links.dashboard(), "button.dashboard")]],
    )


def _size(words: Words, figures: Figures) -> Iterator[str]:
    growth = figures.growth
    yield words("stats.members", members=growth.members[-1], before=growth.members[0])
    for series in growth.mrr.values():
        yield words("stats.mrr", amount=series[-1], before=series[0])
    if growth.on_trial:
        yield words("figures.on_trial", count=growth.on_trial)
    if growth.leaving:
        yield words("figures.leaving", count=growth.leaving)


def _movement(words: Words, figures: Figures) -> Iterator[str]:
    churn = figures.churn
    yield words("stats.joined", members=figures.growth.joined)
    yield words("stats.chose", members=churn.chose.total())
    if unreached := churn.reach[Reach.NONE]:
        yield words("stats.lost.unreached", members=churn.lost.total(), count=unreached)
    else:
        yield words("stats.lost", members=churn.lost.total())
    if churn.neither:
        yield words("stats.neither", members=churn.neither.total())


def _money(words: Words, figures: Figures) -> Iterator[str]:
    takings, recovered, churn = figures.takings, figures.all_recovered, figures.churn
    if takings.paid.count:
        yield words("stats.paid", amounts=takings.paid.amounts, count=takings.paid.count)
    if takings.returned:
        yield words("stats.returned", amounts=takings.returned)
    if takings.fees:
        yield words("stats.fees", amounts=takings.fees)
    if recovered.amounts:
        yield words("stats.recovered", amounts=recovered.amounts, count=recovered.count)
    if churn.unpaid_days and churn.unpaid_worth:
        yield words("stats.grace", count=churn.unpaid_days, amounts=churn.unpaid_worth)


def _trouble(words: Words, figures: Figures) -> Iterator[str]:
    risk, doorway = figures.risk.total, figures.doorway
    if risk.count:
        yield words("stats.risk" if risk.amounts else "stats.risk.no_amount", amounts=risk.amounts, count=risk.count)
    else:
        yield words("figures.no_risk")
    if doorway.unwarned:
        yield words("stats.unwarned", count=doorway.unwarned)
    if doorway.still_inside:
        yield words("stats.still_inside", count=doorway.still_inside)
