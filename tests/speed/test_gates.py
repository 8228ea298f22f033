"""A benchmark that reports no 429 must be able to give one."""

from aiohttp import web

from benchmarks.gates import Arrival, StripeGate, TelegramGate


def statuses(gate, path, times):
    refusals = [gate.refusal_of(Arrival(at, "GET", path, "")) for at in times]
    return [200 if refusal is None else refusal.status for refusal in refusals]


def test_telegram_refuses_the_31st_message_in_a_second():
    times = [10 + place / 100 for place in range(30)] + [10.99, 11]

    assert statuses(TelegramGate(web.Application()), "/bot1/sendMessage", times) == [200] * 30 + [429, 200]


def test_stripe_refuses_a_sustained_30_a_second_to_one_endpoint_and_not_25():
    for rate, refused in ((25, False), (30, True)):
        times = [10 + place / rate for place in range(300)]
        assert (429 in statuses(StripeGate(web.Application()), "/v1/invoices", times)) is refused
