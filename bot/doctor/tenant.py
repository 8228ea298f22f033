"""What only a creator on a platform has: an account connected to it, a bot run by it, and work waiting in it.

They cannot reach the server, so no finding here names its settings or asks for a command.
"""

from billing.doctor import records
from billing.doctor.findings import Sign, Symptom, sign
from billing.platform.values import CreatorView
from billing.stripe.accounts import StripeAccounts
from bot.doctor import at_telegram
from bot.doctor.patient import Patient
from bot.telegram.client import TokenRejected


async def account(creator: CreatorView, patient: Patient) -> list[Sign]:
    suspension = [sign(Symptom.SUSPENDED)] if creator.suspended else []
    return [*suspension, sign(await _state_of_account(creator, patient))]


async def bot(creator: CreatorView, patient: Patient) -> list[Sign]:
    if creator.bot is None:
        return [sign(Symptom.SHARED_BOT)]
    try:
        (found,) = await at_telegram.updates(patient)
    except TokenRejected:
        return [sign(Symptom.OWN_BOT_REVOKED, username=creator.bot.username)]
    match found.symptom:
        case Symptom.POLLING | Symptom.UPDATES_ARRIVE:
            return [sign(Symptom.OWN_BOT_WORKS, username=creator.bot.username)]
        case Symptom.UPDATES_DIVERTED:
            return [sign(Symptom.OWN_BOT_DIVERTED, username=creator.bot.username, host=found.values["host"])]
        case _:
            return [sign(Symptom.OWN_BOT_UNHEARD, username=creator.bot.username)]


async def work(_: Patient) -> list[Sign]:
    count = await records.stuck_work()
    return [sign(Symptom.WORK_STUCK, count=count) if count else sign(Symptom.WORK_FLOWS)]


async def _state_of_account(creator: CreatorView, patient: Patient) -> Symptom:
    if creator.stripe_account is None:
        return Symptom.NO_ACCOUNT
    if (info := await StripeAccounts(patient.clients.own).read(creator.stripe_account)) is None:
        return Symptom.DISCONNECTED
    return Symptom.TAKES_CARDS if info.takes_cards else Symptom.TAKES_NO_CARDS
