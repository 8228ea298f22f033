"""One API request, from its bytes to its reply."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import formatdate

import stripe
from aiohttp import web

from sandbox.stripe import api
from sandbox.stripe.errors import Refusal, not_modelled
from sandbox.stripe.faults import CUT, Fault, Faults
from sandbox.stripe.keys import Keys
from sandbox.stripe.model import accounts
from sandbox.stripe.model.resources import Json
from sandbox.stripe.model.store import Store
from sandbox.stripe.wire import forms, json_bodies
from sandbox.stripe.wire.idempotency import Replays, Reply


@dataclass
class RequestRecord:
    id: str
    method: str
    path: str
    params: Json
    """Typed and nested as the caller wrote them, unless they were refused."""
    idempotency_key: str | None
    status: int = 0
    """What the caller saw. It stays 0 if the connection was cut."""
    replayed: bool = False
    account: str = ""
    """The `Stripe-Account` header."""


class ApiServer:
    def __init__(self, store: Store, faults: Faults, keys: Keys) -> None:
        self.requests: list[RequestRecord] = []
        self.listeners: list[Callable[[RequestRecord], None]] = []
        self._store = store
        self._faults = faults
        self._keys = keys
        self._replays: dict[Store, Replays] = defaultdict(lambda: Replays(store.clock))

    async def handle(self, request: web.Request) -> web.Response:
        body, account = await request.text(), request.headers.get("Stripe-Account", "")
        await self._faults.run_hooks(request.method, request.path, account)
        key = request.headers.get("Idempotency-Key") if request.method == "POST" else None
        record = RequestRecord(f"req_{len(self.requests):014}", request.method, request.path, {}, key, account=account)
        self.requests.append(record)
        try:
            reply = self._reply(request, record, body)
        except Refusal as refusal:
            reply = Reply.refusing(refusal)
        record.status, record.replayed = reply.status, reply.replayed
        for listener in self.listeners:
            listener(record)
        if reply.status == CUT and request.transport is not None:
            request.transport.abort()
        headers = {"Request-Id": record.id, "Stripe-Version": stripe.api_version}
        headers["Date"] = formatdate(self._store.clock.unix(), usegmt=True)
        if reply.replayed:
            headers["Idempotent-Replayed"] = "true"
        return web.json_response(reply.body, status=reply.status or 500, headers=headers)

    def _reply(self, request: web.Request, record: RequestRecord, body: str) -> Reply:
        """What is raised here comes before execution begins, so it is not stored under the idempotency key."""
        self._check_headers(request)
        store = accounts.reach(self._store, record.account)
        is_json = record.path.startswith("/v2/") and record.method == "POST"
        query = request.rel_url.raw_query_string
        record.params = json_bodies.decode(body) if is_json else forms.decode(f"{query}&{body}")
        endpoint = api.find(record.method, record.path)
        record.params = json_bodies.parse(record.params, endpoint.parse) if is_json else endpoint.parse(record.params)
        fault = self._faults.take(record.method, record.path, record.account)
        stored = self._recall(store, record)
        if fault is None:
            return stored or self._execute(store, endpoint, record)
        if stored is None:
            self._go_wrong(store, fault, endpoint, record)
        return Reply.refusing(fault.refusal())

    def _go_wrong(self, store: Store, fault: Fault, endpoint: api.Endpoint, record: RequestRecord) -> None:
        if fault.after:
            self._execute(store, endpoint, record)
        if fault.status == 500 and store.switches.replays_server_errors:
            self._remember(store, record, Reply.refusing(fault.refusal()))

    def _execute(self, store: Store, endpoint: api.Endpoint, record: RequestRecord) -> Reply:
        try:
            with store.caused_by(record.id, record.idempotency_key):
                reply = Reply(200, endpoint.answer(api.Call(store, record.path, record.params)))
        except Refusal as refusal:
            reply = Reply.refusing(refusal)
        self._remember(store, record, reply)
        return reply

    def _recall(self, store: Store, record: RequestRecord) -> Reply | None:
        key = record.idempotency_key
        return self._replays[store].recall(key, record.path, record.params) if key else None

    def _remember(self, store: Store, record: RequestRecord, reply: Reply) -> None:
        if record.idempotency_key:
            self._replays[store].remember(record.idempotency_key, record.path, record.params, reply)

    def _check_headers(self, request: web.Request) -> None:
        key, account = (request.headers.get(name, "") for name in ("Authorization", "Stripe-Account"))
        self._keys.check(key, request.method, request.path, account)
        if "Stripe-Context" in request.headers:
            raise not_modelled("the `Stripe-Context` header")
        if request.headers.get("Stripe-Version", stripe.api_version) != stripe.api_version:
            raise not_modelled(f"API versions other than {stripe.api_version}")
