"""Everything in one Stripe account, and the events that record its changes."""

import hashlib
import random
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import stripe

from sandbox.clock import MovableClock
from sandbox.stripe.errors import Refusal, no_such
from sandbox.stripe.model.issuers import Issuers
from sandbox.stripe.model.resources import Account, Event, Json, Resource, snapshot
from sandbox.stripe.switches import Switches
from sandbox.stripe.wire.schema import null_fields

R = TypeVar("R", bound=Resource)

HOUR = 3600
DAY = 24 * HOUR
_EVENT_SUBJECTS = {"dispute": "charge.dispute", "subscription": "customer.subscription"}
_BILLING = "customer", "discount", "invoice", "invoice_payment", "invoiceitem", "subscription"
"""Only these are stamped with a test clock's time. Payments and events keep the real time."""


class Store:
    def __init__(self, clock: MovableClock, switches: Switches, seed: int | str) -> None:
        self.clock = clock
        self.switches = switches
        self.issuers = Issuers(lambda: self.now)
        self.url = ""
        self.livemode = False
        self.listeners: list[Callable[[Event], None]] = []
        self.platform = self
        self.connected: dict[str, Store] = {}
        self.account: Account | None = None
        """None for the platform."""
        self.takes_debits = True
        """They are activated under Payment methods in the Dashboard."""
        self.touches = 0
        """It rises whenever an object may have changed."""
        self._holders: dict[str, Store] = {}
        self._random = random.Random(seed)
        self._objects: dict[str, dict[str, Any]] = defaultdict(dict)
        self._by_id: dict[str, Resource] = {}
        self._moment: int | None = None
        self._test_clock: Resource | None = None
        self._request: Json | None = None
        self.account_id = self.new_id("acct")

    @property
    def now(self) -> int:
        return self.clock.unix() if self._moment is None else self._moment

    @property
    def real_now(self) -> int:
        """`now`, leaving test clocks aside."""
        return self.clock.unix() if self._test_clock else self.now

    @property
    def everyone(self) -> list["Store"]:
        return [self.platform, *self.platform.connected.values()]

    @property
    def application_id(self) -> str:
        """The platform as a Connect application."""
        return f"ca_{hashlib.sha256(self.platform.account_id.encode()).hexdigest()[:32]}"

    @property
    def application(self) -> str | None:
        """What an object that is made here through the API names as its maker."""
        return None if self.account is None else self.application_id

    @property
    def disconnected(self) -> bool:
        return self.account is not None and self.account.disconnected

    def connect(self) -> "Store":
        """Each account draws its own ids, so that what one does never changes another's."""
        store = Store(self.clock, replace(self.switches), f"{self.account_id}/{len(self.connected)}")
        store.platform, store.url, store.livemode = self, self.url, self.livemode
        store.listeners, store._holders = self.listeners, self._holders
        store.issuers.behaviours = self.issuers.behaviours
        self.connected[store.account_id] = store
        return store

    def holder_of(self, identifier: str) -> "Store":
        """The account that has this object, or this account if none has."""
        return self._holders.get(identifier, self)

    def token(self, length: int = 24) -> str:
        return "".join(self._random.choices(string.ascii_letters + string.digits, k=length))

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{self.token()}"

    def add(self, cls: type[R], /, **fields: Any) -> R:
        created = self.now if cls.kind in _BILLING else self.real_now
        identity = {"id": self.new_id(cls.prefix), "object": cls.kind, "created": created, "livemode": self.livemode}
        resource = cls(identity | null_fields(cls.kind) | fields)
        if self._test_clock and "test_clock" in resource:
            resource["test_clock"] = self._test_clock.id
        self._objects[cls.kind][resource.id] = self._by_id[resource.id] = resource
        self._holders[resource.id] = self
        self.touches += 1
        return resource

    def remove(self, resource: Resource) -> None:
        del self._objects[resource.kind][resource.id], self._by_id[resource.id], self._holders[resource.id]
        self.touches += 1

    def find(self, identifier: str) -> Resource | None:
        return self._by_id.get(identifier)

    def get(self, cls: type[R], identifier: str, param: str | None = None) -> R:
        self.touches += 1
        resource = self.find(identifier)
        if not isinstance(resource, cls):
            raise no_such(cls.kind, identifier, param)
        return resource

    def all(self, cls: type[R]) -> list[R]:
        """Oldest first."""
        return list(self._objects[cls.kind].values())

    def listed(self, rows: Sequence[R], params: Json) -> list[R]:
        """What lives on a test clock is listed only under a parent."""
        under_parent = "test_clock" not in params and params.keys() & {"customer", "subscription"}
        return [row for row in rows if under_parent or row.get("test_clock") == params.get("test_clock")]

    def emit(self, event_type: str, subject: Json, previous: Json | None = None) -> None:
        event = self.add(
            Event,
            type=event_type,
            api_version=stripe.api_version,
            data={"object": snapshot(subject)} | ({"previous_attributes": previous} if previous else {}),
            pending_webhooks=0,
            request=self._request or {"id": None, "idempotency_key": None},
        )
        if self.account is not None:
            event["account"] = self.account_id
        for listener in self.listeners:
            listener(event)

    @contextmanager
    def changing(self, resource: Resource) -> Iterator[None]:
        """Emit the resource's `updated` event if the block changes it."""
        before = snapshot(resource)
        yield
        if previous := {key: value for key, value in before.items() if resource[key] != value}:
            self.emit(f"{_EVENT_SUBJECTS.get(resource.kind, resource.kind)}.updated", resource, previous)

    def update(self, resource: Resource, /, **fields: Any) -> None:
        with self.changing(resource):
            resource.update(fields)

    @contextmanager
    def at(self, moment: int, test_clock: Resource | None = None) -> Iterator[None]:
        """Stamp what happens in the block with `moment`, which the clock may have passed."""
        self.touches += 1
        outer = self._moment, self._test_clock
        self._moment, self._test_clock = moment, test_clock
        try:
            yield
        finally:
            self._moment, self._test_clock = outer

    @contextmanager
    def modifying(self, *ids: object) -> Iterator[None]:
        """If one of these objects belongs to a test clock, the block happens at that clock's time."""
        test_clock = next(filter(None, map(self._test_clock_of, ids)), None)
        if test_clock and test_clock["status"] == "advancing":
            raise Refusal("Test clock advancement underway - cannot perform modifications", status=429)
        with self.at(test_clock["frozen_time"] if test_clock else self.now, test_clock):
            yield

    def _test_clock_of(self, identifier: object) -> Resource | None:
        resource = self.find(identifier) if isinstance(identifier, str) else None
        if resource is None or "frozen_time" in resource:
            return resource
        return self._test_clock_of(resource.get("test_clock") or resource.get("customer"))

    @contextmanager
    def caused_by(self, request_id: str, idempotency_key: str | None) -> Iterator[None]:
        self._request = {"id": request_id, "idempotency_key": idempotency_key}
        try:
            yield
        finally:
            self._request = None
