"""/metrics, for Prometheus."""

import hmac
from contextlib import suppress
from datetime import datetime

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from billing.operations import vitals
from billing.records import database
from billing.services import Shared


async def answer(shared: Shared, token: str | None, request: web.Request) -> web.Response:
    if token is None:
        raise web.HTTPNotFound(text="Set METRICS_TOKEN to turn this on.")
    given = request.headers.get("Authorization", "")
    if not (given.isascii() and hmac.compare_digest(given, f"Bearer {token}")):
        raise web.HTTPUnauthorized(text="Send METRICS_TOKEN as a bearer token.")
    registry = CollectorRegistry()
    registry.register(vitals.API_ERRORS)
    with suppress(*database.ERRORS):  # /healthz reports that, and the count of errors is still worth having.
        await _measure(registry, shared.now())
    return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _measure(registry: CollectorRegistry, now: datetime) -> None:
    inbox_age, due_lag, tally = await vitals.inbox_age(now), await vitals.due_lag(now), await vitals.tally()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"doorkeep_{name}", meaning, labels, registry=registry)

    gauge("inbox_age_seconds", "Of the oldest unhandled update.").set(inbox_age.total_seconds())
    gauge("due_lag_seconds", "Of the most overdue work.").set(due_lag.total_seconds())
    gauge("open_alerts", "Problems that wait for a creator.").set(tally.open_alerts)
    gauge("open_holds", "Reasons why removals are waiting.").set(tally.open_holds)
    recoveries = gauge("recoveries", "Failed renewals, by outcome.", "ending", "cause")
    for labels, count in tally.recoveries.items():
        recoveries.labels(*labels).set(count)
