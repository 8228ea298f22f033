"""The Stars that a bot has taken: listing them, giving them back, and stopping a subscription."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.methods.lookup import user_id
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.stars.charges import Charge
from sandbox.telegram.wire import Json

LARGEST_PAGE = 100

methods = MethodTable()


@methods.add("getStarTransactions", "offset limit")
def get_star_transactions(network: Network, bot: Bot, params: Params) -> Json:
    offset = max(params.integer("offset"), 0)
    limit = min(max(params.integer("limit", LARGEST_PAGE), 1), LARGEST_PAGE)
    newest = network.clock.now() - network.star_switches.listing_delay
    page = bot.till.transactions[offset : offset + limit]
    return {"transactions": [transaction.to_json() for transaction in page if transaction.at <= newest]}


@methods.add("refundStarPayment", "user_id telegram_payment_charge_id")
def refund_star_payment(network: Network, bot: Bot, params: Params) -> bool:
    charge = _named_charge(network, bot, params)
    if charge is None:
        raise BadRequest("CHARGE_NOT_FOUND")
    if charge.refunded:
        raise BadRequest("CHARGE_ALREADY_REFUNDED")
    if network.star_switches.refund_needs_balance and bot.till.balance < charge.stars:
        raise BadRequest("BALANCE_TOO_LOW")
    charge.refund()
    return True


@methods.add("editUserStarSubscription", "user_id telegram_payment_charge_id is_canceled")
def edit_user_star_subscription(network: Network, bot: Bot, params: Params) -> bool:
    charge = _named_charge(network, bot, params)
    subscription = charge.subscription if charge else None
    if subscription is None or charge is not subscription.charges[0]:
        raise BadRequest("CHARGE_ID_INVALID")
    if subscription.is_over and not network.star_switches.ended_subscriptions_can_be_edited:
        raise BadRequest("SUBSCRIPTION_NOT_ACTIVE")
    if params.flag("is_canceled"):
        subscription.cancel_by_bot()
    else:
        subscription.barred = False
    return True


def _named_charge(network: Network, bot: Bot, params: Params) -> Charge | None:
    user = network.users.get(user_id(params))
    if user is None or not bot.contacts[user.id].known:
        raise BadRequest("USER_ID_INVALID")
    if not (charge_id := params.text("telegram_payment_charge_id")):
        raise BadRequest("CHARGE_ID_EMPTY")
    charge = bot.till.charges.get(charge_id)
    return charge if charge and charge.user is user else None
