"""The stand-in, assembled."""

from datetime import UTC, datetime

from aiohttp import web

from sandbox.clock import MovableClock
from sandbox.stripe.bank import Bank
from sandbox.stripe.browser import Browser
from sandbox.stripe.dashboard import Dashboard
from sandbox.stripe.faults import Faults
from sandbox.stripe.keys import Keys
from sandbox.stripe.model import timers
from sandbox.stripe.model.resources import Charge, Initiator, Json, Resource, snapshot
from sandbox.stripe.model.store import Store
from sandbox.stripe.pages import Pages
from sandbox.stripe.server import ApiServer
from sandbox.stripe.switches import Switches
from sandbox.stripe.webhooks import Webhooks

_KINDS = {cls.kind: cls for cls in Resource.__subclasses__()}


class StripeStandIn:
    """Serve `app`, then set `url`. Time has no effect until `run_due`, and no event is sent until `deliver`."""

    def __init__(
        self, clock: MovableClock, switches: Switches | None = None, seed: int = 0, mode: str = "test"
    ) -> None:
        self._store = store = Store(clock, switches or Switches(), seed)
        self.secret_key = store.new_id(f"sk_{mode}")
        self.publishable_key = store.new_id(f"pk_{mode}")
        self.bank = Bank(store)
        self.browser = Browser(store)
        self.dashboard = Dashboard(store)
        self.faults = Faults()
        self.webhooks = Webhooks(store, seed)
        self._keys = Keys(self.secret_key)
        server = ApiServer(store, self.faults, self._keys)
        self.requests = server.requests
        self.on_request = server.listeners.append
        self.on_event = store.listeners.append
        self.objects = store.all
        """The objects themselves, for a reader who cannot afford the copies that `all` makes."""
        self.app = web.Application()
        self.app.add_routes(Pages(store, self.browser, self.publishable_key).routes())
        self.app.router.add_route("*", "/{path:v[12]/.*}", server.handle)

    @property
    def url(self) -> str:
        return self._store.url

    @url.setter
    def url(self, url: str) -> None:
        self._store.url = url

    @property
    def switches(self) -> Switches:
        return self._store.switches

    @switches.setter
    def switches(self, switches: Switches) -> None:
        self._store.switches = switches

    def restricted_key(self, *permissions: str) -> str:
        """A key that can do only these things, such as "invoice_write" or "event_read"."""
        key = self._store.new_id("rk_test")
        self._keys.restricted[key] = set(permissions)
        return key

    def next_due(self) -> datetime | None:
        """When `run_due` next has something to do, which includes queueing a failed webhook again."""
        timer = timers.earliest(self._store)
        moments = [moment for moment in (timer.due_at if timer else None, self.webhooks.next_retry()) if moment]
        return datetime.fromtimestamp(min(moments), UTC) if moments else None

    def run_due(self) -> None:
        """Do everything that is due, in order, each thing stamped with its own time."""
        timers.run_due(self._store)
        self.webhooks.release_retries()

    def all(self, kind: str) -> list[Json]:
        """Copies of every object of a kind, such as "invoice", oldest first."""
        return [snapshot(resource) for resource in self._store.all(_KINDS[kind])]

    def initiator_of(self, charge_id: str) -> Initiator:
        """Who made a charge, which Stripe's API does not say."""
        return self._store.get(Charge, charge_id).initiator

    async def close(self) -> None:
        await self.webhooks.close()
