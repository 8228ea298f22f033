"""The tokens of the bots that a bot manages."""

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import BadRequest
from sandbox.telegram.methods.lookup import user_id
from sandbox.telegram.methods.table import MethodTable
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params

methods = MethodTable()


@methods.add("getManagedBotToken", "user_id")
def get_managed_bot_token(network: Network, bot: Bot, params: Params) -> str:
    return _managed_bot(network, bot, params).token


@methods.add("replaceManagedBotToken", "user_id")
def replace_managed_bot_token(network: Network, bot: Bot, params: Params) -> str:
    announced = network.token_switches.replaced_tokens_are_announced
    return _managed_bot(network, bot, params).revoke_token(tell_manager=announced)


def _managed_bot(network: Network, manager: Bot, params: Params) -> Bot:
    managed = network.bots.get(user_id(params))
    if managed is None or managed.deleted or managed.manager is not manager or not manager.can_manage_bots:
        raise BadRequest("BOT_INVALID")
    return managed
