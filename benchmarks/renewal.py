"""How often Stripe is read for a renewal that succeeds."""

import json
from datetime import UTC, datetime

from benchmarks import members, sending
from benchmarks.figures import Figure, Key, Sizes, Spoiled
from benchmarks.stage import Stage
from sandbox.world import days, hours


async def measure(_: Sizes) -> list[Figure]:
    """Every event of every type is sent, and is dealt with before the next, so that no two can share a read."""
    async with Stage.set_up() as stage, stage.serve() as serve:
        stage.close_gates()
        stage.stripe.webhooks.drop, stage.stripe.switches.upcoming_days = True, 3
        joined_at, earlier, sent = stage.clock.now(), len(stage.stripe.all("event")), 0
        for moment in (joined_at + days(4), joined_at + days(7), joined_at + days(7) + hours(1)):
            stage.clock.move_to(moment)
            stage.stripe.run_due()
            for event in stage.stripe.all("event")[earlier + sent :]:
                await sending.send(iter([json.dumps(event).encode()]), serve.port, stage.webhook_secret, connections=1)
                await serve.finishes()
                sent += 1
        if not members.count(serve.database, "membership WHERE paid_through > ?", str(datetime.now(UTC))):
            raise Spoiled("The renewal was not recorded.")
    reads = [arrival.path for arrival in stage.stripe_gate.arrivals if arrival.method == "GET"]
    return [Figure(Key.STRIPE_READS_PER_RENEWAL, len(reads), {"webhooks": sent})]
