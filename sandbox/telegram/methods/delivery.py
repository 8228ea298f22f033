"""Receiving updates, by polling or by webhook."""

import re
from urllib.parse import urlsplit

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import BadRequest, Conflict
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.webhook import Webhook
from sandbox.telegram.wire import Json, is_https, is_loopback, present

LONGEST_POLL_SECONDS = 50
SECRET_TOKEN = re.compile(r"[A-Za-z0-9_-]{0,256}")
WEBHOOK_HOST = re.compile(r"[^:]+(:(80|88|443|8443))?")

methods = MethodTable()


@methods.add("getUpdates", "offset limit timeout allowed_updates")
async def get_updates(network: Network, bot: Bot, params: Params) -> list[Json]:
    if bot.webhook:
        raise Conflict(
            "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
        )
    bot.updates.allow(params.array("allowed_updates"))
    bot.cut_off = False
    limit = min(max(params.integer("limit", 100), 1), 100)
    return await bot.updates.poll(params.integer("offset"), limit, min(params.integer("timeout"), LONGEST_POLL_SECONDS))


@methods.add("setWebhook", "url max_connections allowed_updates drop_pending_updates secret_token")
def set_webhook(network: Network, bot: Bot, params: Params) -> bool:
    if not (url := params.text("url")):
        return _replace_webhook(bot, None, params)
    _check_webhook_url(url)
    if not SECRET_TOKEN.fullmatch(secret := params.text("secret_token")):
        raise BadRequest("secret token contains unallowed characters")
    bot.updates.allow(params.array("allowed_updates"))
    bot.cut_off = False
    bot.updates.terminate_poll("terminated by setWebhook request")
    return _replace_webhook(bot, Webhook(url, secret, params.integer("max_connections", 40)), params)


@methods.add("deleteWebhook", "drop_pending_updates")
def delete_webhook(network: Network, bot: Bot, params: Params) -> bool:
    return _replace_webhook(bot, None, params)


@methods.add("getWebhookInfo")
def get_webhook_info(network: Network, bot: Bot, params: Params) -> Json:
    webhook = bot.webhook
    return present(
        url=webhook.url if webhook else "",
        has_custom_certificate=False,
        pending_update_count=len(bot.updates.waiting()),
        allowed_updates=bot.updates.allowed or None,
        max_connections=webhook and webhook.max_connections,
        last_error_date=webhook and webhook.last_error_unix,
        last_error_message=webhook and webhook.last_error,
    )


def _replace_webhook(bot: Bot, webhook: Webhook | None, params: Params) -> bool:
    if params.flag("drop_pending_updates"):
        bot.updates.drop_all()
    bot.webhook = webhook
    return True


def _check_webhook_url(url: str) -> None:
    if is_loopback(url):
        return
    if not is_https(url):
        raise BadRequest("bad webhook: An HTTPS URL must be provided for webhook")
    if not WEBHOOK_HOST.fullmatch(urlsplit(url).netloc):
        raise BadRequest("bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443")
