"""From billing's situation to what the page shows. The browser gets finished HTML and decides nothing."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from billing.checkout.situations import Situation, Visit
from billing.links import Purpose
from billing.rules.checkout import Task
from billing.rules.declines import DeclineClass
from billing.services import Services
from locales import Words

_MODES = {Task.SUBSCRIBE: "subscription", Task.BUY: "payment"}
_templates = Environment(
    loader=PackageLoader("miniapp"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.globals["days"] = timedelta


def render(template: str, words: Words, **values: object) -> str:
    return _templates.get_template(f"{template}.html").render(words=words, **values)


def scene(services: Services, visit: Visit, situation: Situation, *, after_paying: bool) -> dict[str, Any]:
    membership, plan = situation.membership, situation.plan
    words, state = Words(membership.member.language), membership.state
    task = None if after_paying and state.standing.owes_nothing and situation.task is not Task.WAIT else situation.task
    declined = after_paying and task is Task.REPAIR and situation.step is None and state.recovery
    return {
        "task": task,
        "plan": plan.id,
        "terms": situation.terms,
        "language": words.language,
        "summary": render(
            "checkout" if task and situation.proposal else task or "done",
            words,
            membership=membership,
            state=state,
            plan=plan,
            proposal=situation.proposal,
            trial=timedelta(situation.proposal.trial_days if situation.proposal else 0),
            due_now=situation.due_now,
            claim_link=situation.claim_link,
            # A repair link may be in anyone's hands, and can only pay.
            may_join=visit.purpose is not Purpose.REPAIR,
        ),
        "form": None if task in (None, Task.WAIT) else _form(services, words, situation),
        "problem": words.plain("page.declined", why=declined.decline) if declined else None,
        "lookAgain": task is Task.WAIT and not state.debit_pending,
        "step": situation.step and asdict(situation.step),
    }


def _form(services: Services, words: Words, situation: Situation) -> dict[str, Any]:
    task, due, backup = situation.task, situation.due_now, situation.possible_backup
    mode = {"mode": _MODES[task], "amount": due.amount_minor} if due and task in _MODES else {"mode": "setup"}
    options = {"currency": situation.plan.price.currency, **services.collector.form_options(situation.debit_currency)}
    free = mode.get("amount") == 0
    return {
        "elements": None if free else mode | options,
        "askEmail": situation.takes_email,
        "keepBackup": words.plain("page.keep_backup", card=backup) if backup else None,
        "submit": words.plain("page.submit.free" if free else f"page.submit.{task}", amount=due),
        "submitSaved": _with_saved_card(words, situation),
    }


def _with_saved_card(words: Words, situation: Situation) -> str | None:
    state = situation.membership.state
    if situation.saved_card is None or state.recovery is None:
        return None
    asked_by_bank = state.recovery.decline is DeclineClass.AUTHENTICATION
    key = "page.submit.authenticate" if asked_by_bank else "page.submit.saved_card"
    return words.plain(key, amount=situation.due_now, card=state.card)
