"""Declaring an endpoint: its route, its parameter type in the SDK, and the parameters that the stand-in models."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import stripe.params.test_helpers
import stripe.params.v2.core

from sandbox.stripe.errors import Refusal, no_such
from sandbox.stripe.model.resources import Customer, Json, Resource
from sandbox.stripe.model.store import Store
from sandbox.stripe.wire import expansion, paging, params
from sandbox.stripe.wire.schema import PageOf, resource_type

R = TypeVar("R", bound=Resource)

_NAMESPACES = {"": stripe.params, "test_helpers": stripe.params.test_helpers, "v2.core": stripe.params.v2.core}


@dataclass(frozen=True)
class Call:
    store: Store
    path: str
    params: Json

    @property
    def subject_id(self) -> str:
        """The id in the path."""
        return re.sub(r"/(test_helpers|core)/", "/", self.path).split("/")[3]

    def subject(self, cls: type[R]) -> R:
        return self._get(cls, self.subject_id)

    def named(self, cls: type[R], param: str) -> R:
        if param not in self.params:
            raise params.missing(param)
        return self._get(cls, self.params[param], param)

    def pick(self, *names: str) -> Json:
        """Those of the parameters that were given. An empty string means null."""
        return {name: None if self.params[name] == "" else self.params[name] for name in names if name in self.params}

    def metadata(self, current: Json | None = None) -> Json:
        given = self.params.get("metadata", {})
        merged = {} if given == "" else (current or {}) | given
        return {key: value for key, value in merged.items() if value != ""}

    def matching(self, cls: type[R], *filters: str) -> list[R]:
        wanted = self.pick(*filters)
        if "customer" in wanted:
            find = self.store.get if self.store.switches.deleted_customers_have_lists else self._get
            find(Customer, wanted["customer"], "customer")
        return [row for row in self.store.all(cls) if not row.deleted and wanted.items() <= row.items()]

    def page(self, cls: type[R], rows: Sequence[R]) -> Json:
        return paging.page(self.store.all(cls), self.store.listed(rows, self.params), self.params, self.path)

    def _get(self, cls: type[R], identifier: str, param: str | None = None) -> R:
        resource = self.store.get(cls, identifier, param)
        if resource.deleted:
            raise no_such(cls.kind, identifier, param)
        return resource


Handler = Callable[[Call], Json]


@dataclass(frozen=True)
class Endpoint:
    handler: Handler
    kind: str
    action: str
    modelled: frozenset[str]

    def parse(self, form: Json) -> Json:
        resource = resource_type(self.kind)
        shapes = _NAMESPACES[self.kind.rpartition(".")[0]]
        parsed = params.parse(form, getattr(shapes, f"{resource.__name__}{self.action}Params"))
        params.check_modelled(parsed, self.modelled)
        reply: Any = PageOf((resource,)) if self.action == "List" else resource
        for path in parsed.get("expand", []):
            expansion.check(path, reply)
        return parsed

    def answer(self, call: Call) -> Json:
        named = () if self.action in ("List", "Retrieve") else (*call.path.split("/"), *call.params.values())
        with call.store.modifying(*named):
            return expansion.render(call.store, self.handler(call), call.params.get("expand", []))


_ENDPOINTS: dict[str, Endpoint] = {}


def endpoint(route: str, kind: str, action: str, models: str = "") -> Callable[[Handler], Handler]:
    """`kind` and `action` name the SDK's parameter type, and `models` lists dotted parameter paths."""
    modelled = frozenset({"expand", *models.split(), *(paging.PARAMS if action == "List" else ())})

    def register(handler: Handler) -> Handler:
        _ENDPOINTS[route] = Endpoint(handler, kind, action, modelled)
        return handler

    return register


def retrievable(cls: type[Resource]) -> None:
    endpoint(f"GET /v1/{cls.kind}s/:id", cls.kind, "Retrieve")(lambda call: call.store.get(cls, call.subject_id))


def listable(cls: type[Resource], *filters: str) -> None:
    register = endpoint(f"GET /v1/{cls.kind}s", cls.kind, "List", " ".join(filters))
    register(lambda call: call.page(cls, call.matching(cls, *filters)))


def find(method: str, path: str) -> Endpoint:
    route = re.sub(r"^(/v[12]/(?:test_helpers/|core/)?+[^/]+)/(?!search$|create_preview$)[^/]+", r"\1/:id", path)
    if found := _ENDPOINTS.get(f"{method} {route}"):
        return found
    raise Refusal(f"Unrecognized request URL ({method}: {path}). The stand-in does not model it.", status=404)
