"""A membership as its member sees it, and the questions before they change it."""

from collections.abc import Sequence

from billing.links import Purpose
from billing.rules.state import Ending, State, Wish
from billing.views import LeaveReason, MembershipView, PlanView
from handlers.buttons.account import ShowReceipts
from handlers.buttons.memberships import Ask, ChoosePlan, GiveReason
from handlers.screens.next_steps import ask, by_card, can_cancel, is_disputed, next_steps
from handlers.screens.screen import Screen, Voice
from handlers.screens.wording import about, how_to_pay, still_billed


def status(voice: Voice, membership: MembershipView, *, lead: str = "") -> Screen:
    words, state = voice.words, membership.state
    backup = state.backup if state.backup and state.renews and not state.backup.is_same_as(state.card) else None
    barred = [seat.chat for seat in membership.seats if seat.barred]
    outside = [seat.chat for seat in membership.seats if seat.invite_link]
    stranded = "status.cancellation_stranded" if membership.cancellation_is_stranded else None
    lines = [
        about(words, _headline(state), membership),
        words("status.card", card=state.card) if state.card and state.renews else "",
        words("status.backup", card=backup) if backup else "",
    ]
    return Screen(
        lead,
        "\n".join(filter(None, lines)),
        words(stranded or state.wish) if state.wish and not _shows(state.wish, state) else "",
        words("status.changing_plan") if state.wanted_price_id else "",
        how_to_pay(words, membership) if state.renews and not barred else "",
        words("stars.resume")
        if state.from_balance and state.standing.owes_nothing and state.end_reason is Ending.CANCELLED and not barred
        else "",
        words("status.disputed") if is_disputed(state) and not state.bills_on else "",
        about(words, "status.barred", membership, chats=barred) if barred else "",
        still_billed(words, membership),
        words("status.outside", chats=outside) if outside else "",
        rows=[
            *next_steps(voice, membership),
            ask(voice, membership, Ask.OTHER_PLANS, "button.change_plan") if membership.can_change_plan else [],
            ask(voice, membership, Ask.DROP_BACKUP, "button.drop_backup") if backup else [],
            ask(voice, membership, Ask.INVITE, "button.fresh_link") if state.standing.entitles else [],
            [voice.press(ShowReceipts(code=membership.offer_code), "button.receipts")] if state.paid_through else [],
        ],
    )


def confirm_cancel(voice: Voice, membership: MembershipView) -> Screen:
    state = membership.state
    key = "status.confirm_cancel" if state.standing.entitles else "status.confirm_give_up"
    key = "status.confirm_cancel.pending" if state.debit_pending else key
    yes = ask(voice, membership, Ask.REALLY_CANCEL, "button.confirm_cancel")
    return Screen(about(voice.words, key, membership), rows=[yes + ask(voice, membership, Ask.SHOW, "button.back")])


def just_cancelled(voice: Voice, membership: MembershipView) -> Screen:
    """The reason is asked for afterwards, so that it stands in nobody's way."""
    reasons = [[voice.press(GiveReason(reason=reason, code=membership.offer_code), reason)] for reason in LeaveReason]
    shown = status(voice, membership)
    return Screen(shown.text, voice.words("status.why_leaving"), rows=[*reasons, *next_steps(voice, membership)])


def other_plans(voice: Voice, membership: MembershipView, plans: Sequence[PlanView]) -> Screen:
    code = membership.offer_code
    checkout = voice.links.page(Purpose.CHECKOUT, code)
    rows = [
        [voice.option(ChoosePlan(code=code, plan_id=plan.id), plan)]
        if plan.interval
        else by_card(voice, membership, f"{checkout}?plan={plan.id}", "button.option", label=plan)
        for plan in plans
    ]
    text = about(voice.words, "status.other_plans" if plans else "status.no_other_plans", membership)
    return Screen(text, rows=[*rows, ask(voice, membership, Ask.SHOW, "button.back")])


def confirm_plan(voice: Voice, membership: MembershipView, plan: PlanView) -> Screen:
    yes = voice.press(ChoosePlan(code=membership.offer_code, plan_id=plan.id, sure=True), "button.confirm_plan")
    return Screen(
        about(voice.words, "status.confirm_plan", membership, new=plan),
        rows=[[yes, *ask(voice, membership, Ask.OTHER_PLANS, "button.back")]],
    )


def _headline(state: State) -> str:
    if state.renewal_held:
        return "status.paused"
    if state.debit_pending and not can_cancel(state):
        return "status.cancelled.pending"
    if state.standing.entitles and state.end_reason:
        return "status.cancelled"
    if state.debit_pending:
        return "status.pending.inside" if state.standing.entitles else "status.pending.outside"
    if state.from_balance and state.standing.owes_nothing and state.balance_due_at is None:
        return "status.not_renewed"
    return "status.paid" if state.standing.owes_nothing else f"status.{state.standing}"


def _shows(wish: Wish, state: State) -> bool:
    return state.renews is (wish is Wish.KEEP)
