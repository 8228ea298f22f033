"""A person's receipts, and the steps of getting or erasing their data."""

from collections.abc import Iterator

from billing.privacy.erasing import Hindrance, Obstacle
from billing.roster.receipts import Receipt
from billing.rules.ledger import FOREVER, Basis, DisputeState
from handlers.buttons.account import AboutMyData, DataStep, ShowReceipts
from handlers.buttons.memberships import AboutMembership, Ask
from handlers.screens.listing import pager
from handlers.screens.screen import Screen, Voice
from locales import Words

PAGE = 6
_TURNS = "button.newer_receipts", "button.older_receipts"
_HEADINGS = {Basis.GIFT: "receipt.gift", Basis.OUTSIDE: "receipt.outside"}


def receipts(voice: Voice, all_: list[Receipt], asked: ShowReceipts) -> Screen:
    if not all_:
        return Screen(voice.words("receipts.none"))
    skip = asked.skip if asked.skip and asked.skip < len(all_) else 0
    page = all_[skip : skip + PAGE]
    heading = "receipts.all" if len(page) == len(all_) else "receipts.some"
    return Screen(
        voice.words(heading, first=skip + 1, last=skip + len(page), total=len(all_)),
        *("\n".join(_lines(voice.words, receipt)) for receipt in page),
        rows=[pager(voice, lambda at: ShowReceipts(code=asked.code, skip=at), skip, PAGE, len(all_), _TURNS)],
    )


def _lines(words: Words, receipt: Receipt) -> Iterator[str]:
    payment = receipt.payment
    heading = _HEADINGS.get(payment.basis, "receipt.paid")
    yield words(heading, offer=receipt.offer_name, amount=payment.amount, day=payment.paid_at.date())
    period = "receipt.for_life" if payment.period_end >= FOREVER else "receipt.period"
    yield words(period, start=payment.period_start.date(), end=payment.period_end.date())
    if payment.returned.amount_minor:
        yield words("receipt.returned", amount=payment.returned)
    if payment.dispute in (DisputeState.INQUIRY, DisputeState.OPEN):
        yield words("receipt.disputed")
    if payment.receipt_url:
        yield words("receipt.link", link=payment.receipt_url)


def my_data(voice: Voice) -> Screen:
    steps = (DataStep.GET, "button.get_data"), (DataStep.ERASE, "button.erase_data")
    return Screen(voice.words("mydata.about"), rows=[[voice.press(AboutMyData(step=step), key)] for step, key in steps])


def confirm_erasure(voice: Voice) -> Screen:
    steps = (DataStep.REALLY_ERASE, "button.really_erase"), (DataStep.SHOW, "button.back")
    return Screen(
        voice.words("mydata.confirm"), rows=[[voice.press(AboutMyData(step=step), key) for step, key in steps]]
    )


def not_erased(voice: Voice, obstacle: Obstacle) -> Screen:
    code = obstacle.offer_code if obstacle.hindrance in (Hindrance.RENEWS, Hindrance.COLLECTING) else None
    return Screen(
        voice.words("mydata.refused"),
        voice.words(obstacle.hindrance, offer=obstacle.offer_name, until=obstacle.until),
        rows=[[voice.press(AboutMembership(ask=Ask.SHOW, code=code), "button.see_membership")] if code else []],
    )
