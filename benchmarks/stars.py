"""Buyers who pay in Stars during the storm. Telegram asks the bot about each payment, and waits ten seconds."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from benchmarks.figures import Figure, Key, Spoiled, p99
from benchmarks.processes import until
from benchmarks.stage import Stage
from sandbox.world import Buyer, hours

OFFER, PRICE = "Endgame Club", 500
SECONDS_APART = 2
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Answer:
    ms: float
    approved: bool


async def send_bills(stage: Stage, count: int) -> list[Buyer]:
    """For an offer and a chat of their own, so that the storm's members and buyers are told what they always were."""
    if not count:
        return []
    chat = stage.telegram.add_chat(OFFER, owner=stage.creator.user)
    await stage.creator.connects(chat)
    link = await stage.creator.sells(OFFER, chat)
    await stage.creator.takes_stars(str(PRICE), "Stars only", OFFER)
    buyers = [stage.add_buyer("Stella") for _ in range(count)]
    for buyer in buyers:
        buyer.user.stars = PRICE
        buyer.chat.open(link)
    await stage.settle()
    for buyer in buyers:
        buyer.chat.press("⭐")
    await stage.settle()
    return buyers


async def pay_in_turn(stage: Stage, buyers: Sequence[Buyer]) -> list[Answer]:
    """Telegram takes the Stars only after the storm, because the welcomes would count among its notices."""
    stage.telegram.star_switches.charge_delay = hours(1)
    return await asyncio.gather(*(_pay(stage, buyer, (n + 0.5) * SECONDS_APART) for n, buyer in enumerate(buyers)))


async def _pay(stage: Stage, buyer: Buyer, after_seconds: float) -> Answer:
    await asyncio.sleep(after_seconds)
    asked_at, checkout = time.monotonic(), buyer.chat.pay()
    *_, query_id = buyer.chat.bot.till.queries
    await stage.telegram.deliver()
    await until(lambda: checkout.status != "asking" or time.monotonic() > asked_at + PATIENCE_SECONDS)
    answer = next((call for call in reversed(stage.telegram_gate.arrivals) if query_id in call.text), None)
    if answer is None:
        raise Spoiled("A pre-checkout query was never answered.")
    return Answer((answer.at - asked_at) * 1000, approved=checkout.status == "approved")


def pre_checkout_p99(answers: Sequence[Answer]) -> Figure:
    """A bot that is too busy says "try later" in good time, which sells nothing."""
    times, refused = [answer.ms for answer in answers], sum(not answer.approved for answer in answers)
    details = {"buyers": len(answers), "median_ms": median(times), "refused": refused}
    return Figure(Key.PRE_CHECKOUT_P99_MS, p99(times), details, fair=not refused)
