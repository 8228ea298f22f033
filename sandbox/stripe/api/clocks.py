"""Test clocks."""

from sandbox.stripe.api.routing import Call, endpoint
from sandbox.stripe.errors import Refusal
from sandbox.stripe.model import clocks
from sandbox.stripe.model.clocks import Clock
from sandbox.stripe.model.resources import Json, tombstone

_PATH = "/v1/test_helpers/test_clocks"


@endpoint(f"POST {_PATH}", Clock.kind, "Create", "frozen_time name")
def create_clock(call: Call) -> Json:
    if call.store.livemode:
        raise Refusal("Test clocks are only available in test mode.")
    return clocks.create(call.store, call.params["frozen_time"], call.params.get("name"))


@endpoint(f"GET {_PATH}/:id", Clock.kind, "Retrieve")
def retrieve_clock(call: Call) -> Json:
    return call.subject(Clock)


@endpoint(f"POST {_PATH}/:id/advance", Clock.kind, "Advance", "frozen_time")
def advance_clock(call: Call) -> Json:
    clock = call.subject(Clock)
    clocks.begin_advance(call.store, clock, call.params["frozen_time"])
    return clock


@endpoint(f"DELETE {_PATH}/:id", Clock.kind, "Delete")
def delete_clock(call: Call) -> Json:
    clock = call.subject(Clock)
    clocks.delete(call.store, clock)
    return tombstone(clock)
