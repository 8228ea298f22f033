"""The Bot API's methods, a module per subject."""

import inspect

from sandbox.telegram.bots import Bot
from sandbox.telegram.errors import ApiError
from sandbox.telegram.methods import (
    bans,
    chat_info,
    delivery,
    invoicing,
    joining,
    managed_bots,
    media,
    menus,
    messaging,
    takings,
)
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params
from sandbox.telegram.wire import Json

METHODS = {
    name: method
    for subject in (bans, chat_info, delivery, invoicing, joining, managed_bots, media, menus, messaging, takings)
    for name, method in subject.methods.by_name.items()
}


async def call_method(network: Network, bot: Bot, name: str, values: Json) -> object:
    if not (method := METHODS.get(name.lower())):
        raise ApiError(404, "Not Found: method not found")
    result = method.handler(network, bot, Params(values, method.parameters))
    return await result if inspect.isawaitable(result) else result
