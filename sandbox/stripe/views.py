"""One account, as a test or a demo reads and controls it."""

from sandbox.stripe.browser import Browser
from sandbox.stripe.dashboard import Dashboard
from sandbox.stripe.model import accounts
from sandbox.stripe.model.resources import Charge, Initiator, Json, Resource, snapshot
from sandbox.stripe.model.store import Store
from sandbox.stripe.switches import Switches

_KINDS = {cls.kind: cls for cls in Resource.__subclasses__()}


class AccountView:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.id = store.account_id
        self.browser = Browser(store)
        self.dashboard = Dashboard(store)
        self.objects = store.all
        """The objects themselves, for a reader who cannot afford the copies that `all` makes."""

    @property
    def switches(self) -> Switches:
        return self._store.switches

    @switches.setter
    def switches(self, switches: Switches) -> None:
        self._store.switches = switches

    def all(self, kind: str) -> list[Json]:
        """Copies of this account's objects of a kind, such as "invoice", oldest first."""
        return [snapshot(resource) for resource in self._store.all(_KINDS[kind])]

    def initiator_of(self, charge_id: str) -> Initiator:
        """Who made a charge, which Stripe's API does not say."""
        return self._store.holder_of(charge_id).get(Charge, charge_id).initiator


class ConnectedAccount(AccountView):
    """Its switches begin as a copy of the platform's."""

    def finish_onboarding(self) -> None:
        accounts.finish_onboarding(self._store)

    def restrict(self) -> None:
        """Stripe wants more information, and stops new charges until it has it."""
        accounts.set_status(self._store, "restricted")

    def reinstate(self) -> None:
        accounts.set_status(self._store, "active")

    def disconnect(self) -> None:
        """The owner takes the platform's access away. Subscriptions go on, and so does their fee."""
        accounts.disconnect(self._store)
