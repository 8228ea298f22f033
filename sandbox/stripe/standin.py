"""The stand-in, assembled."""

from collections.abc import Iterable
from datetime import UTC, datetime

from aiohttp import web

from sandbox.clock import MovableClock
from sandbox.stripe.bank import Bank
from sandbox.stripe.faults import Faults
from sandbox.stripe.keys import Keys
from sandbox.stripe.model.agenda import Agenda
from sandbox.stripe.model.resources import Json
from sandbox.stripe.model.store import Store
from sandbox.stripe.onboarding import Onboarding
from sandbox.stripe.pages import Pages
from sandbox.stripe.server import ApiServer
from sandbox.stripe.switches import Switches
from sandbox.stripe.views import AccountView, ConnectedAccount
from sandbox.stripe.webhooks import Webhooks


class StripeStandIn(AccountView):
    """Serve `app`, then set `url`. Time has no effect until `run_due`, and no event is sent until `deliver`.

    As an account it is the platform's own. The bank, the faults, the webhooks and the listeners cover every account.
    """

    def __init__(
        self, clock: MovableClock, switches: Switches | None = None, seed: int = 0, mode: str = "test"
    ) -> None:
        store = Store(clock, switches or Switches(), seed)
        store.livemode = mode == "live"
        super().__init__(store)
        self._agenda = Agenda(store)
        self._accounts: dict[str, ConnectedAccount] = {}
        self.secret_key = store.new_id(f"sk_{mode}")
        self.publishable_key = store.new_id(f"pk_{mode}")
        self.bank = Bank(store)
        self.faults = Faults()
        self.webhooks = Webhooks(store, seed)
        self._keys = Keys(self.secret_key)
        server = ApiServer(store, self.faults, self._keys)
        self.requests = server.requests
        self.on_request = server.listeners.append
        self.on_event = store.listeners.append
        self.app = web.Application()
        self.app.add_routes(Pages(store, self.publishable_key).routes())
        self.app.add_routes(Onboarding(store).routes())
        self.app.router.add_route("*", "/{path:v[12]/.*}", server.handle)

    @property
    def url(self) -> str:
        return self._store.url

    @url.setter
    def url(self, url: str) -> None:
        for store in self._store.everyone:
            store.url = url

    @property
    def accounts(self) -> list[ConnectedAccount]:
        """Oldest first, with those that have disconnected."""
        return [self.account(account_id) for account_id in self._store.connected]

    def account(self, account_id: str) -> ConnectedAccount:
        if account_id not in self._accounts:
            self._accounts[account_id] = ConnectedAccount(self._store.connected[account_id])
        return self._accounts[account_id]

    def everywhere(self, kind: str) -> list[Json]:
        """What `all` gives for the platform, and then for each connected account."""
        return [each for account in (self, *self.accounts) for each in account.all(kind)]

    def restricted_key(self, *permissions: str, on_connected: Iterable[str] = ()) -> str:
        """A key that can do only these things, such as "invoice_write" or "event_read"."""
        key = self._store.new_id("rk_test")
        self._keys.restricted[key] = set(permissions)
        self._keys.on_connected[key] = set(on_connected)
        return key

    def next_due(self) -> datetime | None:
        """When `run_due` next has something to do, which includes queueing a failed webhook again."""
        moments = [moment for moment in (self._agenda.next_due(), self.webhooks.next_retry()) if moment]
        return datetime.fromtimestamp(min(moments), UTC) if moments else None

    def run_due(self) -> None:
        """Do everything that is due, in order, each thing stamped with its own time."""
        self._agenda.run_due()
        self.webhooks.release_retries()

    async def close(self) -> None:
        await self.webhooks.close()
