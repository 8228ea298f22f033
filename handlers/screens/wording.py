"""The words for a membership, which depend on what it rests on: a pass is not told about its next renewal."""

from markupsafe import Markup

from billing.rules.ledger import Basis
from billing.rules.state import Ending, Standing
from billing.views import MembershipView
from locales import Words
from locales.catalogues import has


def about(words: Words, key: str, membership: MembershipView, **more: object) -> Markup:
    """The most particular wording that the catalogue has: "<key>.<case>" for the first case that fits, or the key."""
    state = membership.state
    cases: list[str | None] = ["bills_on.endless" * (state.bills_on and state.endless), "bills_on" * state.bills_on]
    cases += ["endless" * state.endless, state.end_reason]
    cases += ["trial" * (state.standing is Standing.TRIAL), "followed" * state.followed]
    cases += ["imported" * (state.imported and state.basis is Basis.OUTSIDE), "stars" * state.from_balance]
    cases += [("watched." + state.basis) * membership.watching, state.basis]
    fitting = (f"{key}.{case}" for case in cases if case and has(f"{key}.{case}"))
    return words(next(fitting, key), **facts_of(membership), **more)


def still_billed(words: Words, membership: MembershipView) -> str:
    """It goes under whatever a member is told, while a subscription that should stop is not ours to stop."""
    return words("next.bills_on") if membership.state.bills_on else ""


def how_to_pay(words: Words, membership: MembershipView) -> str:
    """For someone whose way of paying has no button here, unless they or the creator chose to end it."""
    state = membership.state
    if state.basis is Basis.SUBSCRIPTION and state.renews and not (state.from_balance or membership.ways.takes_cards):
        return words("next.no_cards_here")
    if state.basis is not Basis.OUTSIDE or state.end_reason not in (None, Ending.UNPAID):
        return ""
    if state.followed:
        return words("next.followed")
    if state.imported:
        return words("next.imported" if membership.ways.takes_cards else "next.imported.in_stars")
    instructions = membership.presentation.instructions
    return words("next.outside", instructions=instructions) if instructions else words("next.outside.ask")


def facts_of(membership: MembershipView) -> dict[str, object]:
    """The blanks that any text about a membership can use."""
    state, recovery = membership.state, membership.state.recovery
    return {
        "offer": membership.offer_name,
        "plan": membership.plan,
        "card": state.card,
        "paid_through": state.paid_through,
        "due": state.balance_due_at,
        "until": state.access_until,
        "owed": (recovery and recovery.owed) or membership.plan.price,
        "why": recovery and recovery.decline,
    }
