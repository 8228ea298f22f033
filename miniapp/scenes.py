"""From billing's situation to what the page shows. The browser gets finished HTML and decides nothing."""

from dataclasses import asdict
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from billing.links import Purpose
from billing.memberships.payments import Situation, Visit
from billing.rules.checkout import Task
from locales import Words

_templates = Environment(
    loader=PackageLoader("miniapp"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render(template: str, words: Words, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(words=words, **values)


def scene(visit: Visit, situation: Situation, *, after_paying: bool) -> dict[str, Any]:
    membership, plan = situation.membership, situation.plan
    words, state = Words(membership.member.language), membership.state
    task = None if after_paying and situation.task is Task.CHANGE_CARD else situation.task
    declined = after_paying and task is Task.REPAIR and situation.step is None and state.recovery
    return {
        "task": task,
        "plan": plan.id,
        "summary": render(
            task or "done",
            words,
            membership=membership,
            state=state,
            plan=plan,
            due_now=situation.due_now,
            # A repair link may be in anyone's hands, and can only pay.
            may_join=visit.purpose is not Purpose.REPAIR,
        ),
        "form": None if task in (None, Task.WAIT) else _form(words, situation),
        "problem": words.plain("page.declined", why=declined.decline) if declined else None,
        "step": situation.step and asdict(situation.step),
    }


def _form(words: Words, situation: Situation) -> dict[str, Any]:
    state, due_now = situation.membership.state, situation.due_now
    elements: dict[str, object] = {"mode": "setup", "currency": situation.plan.price.currency}
    if situation.task is Task.SUBSCRIBE:
        elements |= {"mode": "subscription", "amount": situation.plan.price.amount_minor}
    can_reuse = situation.task is Task.REPAIR and state.recovery and not state.recovery.decline.needs_another_card
    return {
        "elements": elements,
        "submit": words.plain(f"page.submit.{situation.task}", amount=due_now),
        "submitSaved": words.plain("page.submit.saved_card", amount=due_now, card=state.card) if can_reuse else None,
    }
