"""Asking for Stars, and agreeing to take them."""

from datetime import timedelta

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.invites import SUBSCRIPTION_PERIOD
from sandbox.telegram.methods.messaging import QUERY_TOO_OLD
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.stars.invoices import CURRENCY, INVOICE_PREFIX, Invoice

LONGEST_TITLE = 32
LONGEST_DESCRIPTION = 255
LONGEST_PAYLOAD_BYTES = 128
HIGHEST_SUBSCRIPTION_PRICE = 10_000
IGNORED = """provider_data photo_url photo_size photo_width photo_height need_name need_phone_number need_email
    need_shipping_address send_phone_number_to_provider send_email_to_provider is_flexible"""
INVOICE = f"""title description payload currency prices provider_token subscription_period max_tip_amount
    suggested_tip_amounts {IGNORED}"""

methods = MethodTable()


@methods.add("createInvoiceLink", INVOICE)
def create_invoice_link(network: Network, bot: Bot, params: Params) -> str:
    invoice = _invoice(network, bot, params)
    link = INVOICE_PREFIX + network.random_code(27)
    network.invoice_links[link] = invoice
    return link


@methods.add("answerPreCheckoutQuery", "pre_checkout_query_id ok error_message")
def answer_pre_checkout_query(network: Network, bot: Bot, params: Params) -> bool:
    error = None if params.flag("ok") else params.required_text("error_message")
    query = bot.till.queries.get(params.text("pre_checkout_query_id"))
    if query is None or network.clock.now() >= query.deadline:
        raise BadRequest(QUERY_TOO_OLD)
    if error:
        query.refuse(error)
    else:
        query.approve()
    return True


def _invoice(network: Network, bot: Bot, params: Params) -> Invoice:
    title, description, payload, currency = map(params.required_text, ("title", "description", "payload", "currency"))
    if len(title) > LONGEST_TITLE:
        raise BadRequest("INVOICE_TITLE_INVALID")
    if len(description) > LONGEST_DESCRIPTION:
        raise BadRequest("INVOICE_DESCRIPTION_INVALID")
    if len(payload.encode()) > LONGEST_PAYLOAD_BYTES:
        raise BadRequest("INVOICE_PAYLOAD_INVALID")
    if currency != CURRENCY or params.text("provider_token"):
        raise BadRequest("PAYMENT_PROVIDER_INVALID")
    stars, period = _price(params), _period(params)
    if period and stars > HIGHEST_SUBSCRIPTION_PRICE:
        raise BadRequest("SUBSCRIPTION_AMOUNT_INVALID")
    if stars < 1 or (not period and stars > network.star_switches.highest_single_price):
        raise BadRequest("CURRENCY_TOTAL_AMOUNT_INVALID")
    return Invoice(bot, title, description, payload, stars, period)


def _price(params: Params) -> int:
    prices = [Params(fields, "label amount") for fields in params.array("prices") or []]
    if len(prices) != 1 or params.integer("max_tip_amount") or params.array("suggested_tip_amounts"):
        raise BadRequest("STARS_INVOICE_INVALID")
    if not prices[0].text("label"):
        raise BadRequest("can't parse labeled price: LabeledPrice label must be non-empty")
    return prices[0].integer("amount")


def _period(params: Params) -> timedelta | None:
    if not (seconds := params.integer("subscription_period")):
        return None
    if seconds != SUBSCRIPTION_PERIOD.total_seconds():
        raise BadRequest("SUBSCRIPTION_PERIOD_INVALID")
    return SUBSCRIPTION_PERIOD
