"""Declaring a method with the parameters that it accepts."""

from collections.abc import Callable
from typing import NamedTuple

from sandbox.telegram.bots import Bot
from sandbox.telegram.network import Network
from sandbox.telegram.params import Params

Handler = Callable[[Network, Bot, Params], object]


class Method(NamedTuple):
    handler: Handler
    parameters: str


class MethodTable:
    def __init__(self) -> None:
        self.by_name: dict[str, Method] = {}

    def add(self, name: str, parameters: str = "") -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.by_name[name.lower()] = Method(handler, parameters)
            return handler

        return register
