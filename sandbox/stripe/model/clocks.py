"""Test clocks. A customer who is made on one lives at its frozen time, with all that they are billed."""

from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import statuses
from sandbox.stripe.model.periods import period_at
from sandbox.stripe.model.resources import Customer, Invoice, InvoiceItem, Resource, Subscription
from sandbox.stripe.model.store import DAY, Store

LIFETIME = 30 * DAY
MOST_CUSTOMERS = 3
WORK_SECONDS, READY_SECONDS = 2, 5
"""An advance does its billing, and sends those events, some time before it is ready."""
_WITH_NO_SUBSCRIPTION = {"interval": "month", "interval_count": 72}


class Clock(Resource):
    kind, prefix = "test_helpers.test_clock", "clock"
    works_at: int | None = None
    ready_at: int | None = None

    @property
    def target(self) -> int:
        return int(self["status_details"]["advancing"]["target_frozen_time"])


def create(store: Store, frozen_time: int, name: str | None) -> Clock:
    clock = store.add(
        Clock, frozen_time=frozen_time, name=name, status="ready", status_details={}, deletes_after=store.now + LIFETIME
    )
    store.emit(f"{clock.kind}.created", clock)
    return clock


def require_room(store: Store, clock: Clock) -> None:
    if sum(customer["test_clock"] == clock.id for customer in store.all(Customer)) >= MOST_CUSTOMERS:
        raise Refusal(f"A test clock can have at most {MOST_CUSTOMERS} customers.", param="test_clock")


def begin_advance(store: Store, clock: Clock, target: int) -> None:
    if target <= clock["frozen_time"]:
        raise Refusal("The frozen time must be after the test clock's current frozen time.", param="frozen_time")
    if target > (furthest := _furthest(store, clock)):
        raise Refusal(f"You can only advance this test clock up to {furthest} at once.", param="frozen_time")
    clock.update(status="advancing", status_details={"advancing": {"target_frozen_time": target}})
    clock.works_at, clock.ready_at = store.clock.unix() + WORK_SECONDS, store.clock.unix() + READY_SECONDS
    store.emit(f"{clock.kind}.advancing", clock)


def finish_advance(store: Store, clock: Clock) -> None:
    clock.update(frozen_time=clock.target, status="ready", status_details={})
    clock.ready_at = None
    store.emit(f"{clock.kind}.ready", clock)


def delete(store: Store, clock: Clock) -> None:
    """Its customers go with it. Their payments stay."""
    with store.at(clock["frozen_time"], clock):
        for subscription in _running(store, clock):
            statuses.cancel(store, subscription, "cancellation_requested")
        for kind in (InvoiceItem, Invoice, Subscription, Customer):
            for resource in [each for each in store.all(kind) if each["test_clock"] == clock.id]:
                store.remove(resource)
                if kind is Customer:
                    store.emit("customer.deleted", resource)
    store.remove(clock)
    store.emit(f"{clock.kind}.deleted", clock)


def _running(store: Store, clock: Clock) -> list[Subscription]:
    return [each for each in store.all(Subscription) if each["test_clock"] == clock.id and not each.ended]


def _furthest(store: Store, clock: Clock) -> int:
    """Two intervals of its shortest subscription."""
    terms = [subscription.item["price"]["recurring"] for subscription in _running(store, clock)]
    doubled = [each | {"interval_count": 2 * each["interval_count"]} for each in terms]
    now = clock["frozen_time"]
    return min(period_at(now, now, each)[1] for each in doubled or [_WITH_NO_SUBSCRIPTION])
