"""The terminal's side of the tour: what each person saw, and what money moved, in order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sandbox.stripe.model import money
from sandbox.stripe.views import AccountView
from sandbox.telegram import Message, User
from sandbox.telegram.stars.till import Transaction
from sandbox.telegram.wire import Json
from sandbox.world import Buyer, World
from sandbox.world.mail import Email

WIDEST = 110
MADE_BY = {"stripe": "Stripe's attempt", "merchant": "Doorkeep's attempt", "customer": "the buyer's attempt"}


@dataclass(frozen=True)
class Line:
    at: datetime
    order: tuple[int, ...]
    """Within one moment, charges come before the messages about them."""
    who: str
    text: str
    style: str = ""
    buttons: str = ""
    where: str = ""
    """The bot or the Stripe account, which is shown on a platform."""


class Timeline:
    def __init__(self, world: World) -> None:
        self._world = world
        self._console = Console(highlight=False, markup=False)
        self._console.width = min(self._console.width, WIDEST)
        self._shown: set[Line] = set()
        self._last_at: datetime | None = None
        self._followed: Buyer | None = None

    def open(self) -> None:
        self._console.print("Doorkeep: a tour", style="bold")
        self._console.print("The real bot, with simulated Telegram, Stripe, people and dates (UTC). No money moves.")

    def heading(self, title: str) -> None:
        self._catch_up()
        self._console.print()
        self._console.rule(Text(title, style="bold"), align="left", style="dim")

    def narrate(self, scene: str) -> None:
        self._catch_up()
        self._console.print(f"\n{scene}", style="italic")

    def confirm(self, claim: str) -> None:
        self._catch_up()
        self._row("", Text("✓", style="green"), Text(claim, style="green"))

    def fail(self, reason: str) -> None:
        self._catch_up()
        self._console.print(f"\n✗ {reason}", style="bold red")

    def close(self, verdict: str) -> None:
        self._console.print(f"\n{verdict}", style="bold green")

    @contextmanager
    def offstage(self) -> Iterator[None]:
        """Leave out what happens meanwhile, because the reader has seen its like already."""
        self._catch_up()
        yield
        self._shown |= self._lines()

    def follow(self, buyer: Buyer) -> None:
        """From here on, leave out everyone else."""
        self._catch_up()
        self._followed = buyer

    def _catch_up(self) -> None:
        news = self._lines() - self._shown
        self._shown |= news
        for line in sorted(news, key=lambda line: (line.at, line.order)):
            when = "" if line.at == self._last_at else f"{line.at:%a %d %b %H:%M}"
            self._last_at = line.at
            where = f"{line.where}\n" if self._world.settings.platform != "off" else ""
            text = Text.assemble(
                (where, "dim"), (line.text, line.style), (line.buttons and f"\n{line.buttons}", "cyan")
            )
            self._row(when, Text(line.who, style="bold"), text)

    def _lines(self) -> set[Line]:
        stripe, telegram, followed = self._world.stripe, self._world.telegram, self._followed
        said = {
            _said(user, message, place)
            for user in ([followed.user] if followed else telegram.users)
            for place, bot in enumerate(telegram.bots)
            for message in user.at(bot).messages
            if message.text
        }
        charged = {
            _charged(charge, place, account)
            for account in (stripe, *stripe.accounts)
            for place, charge in enumerate(account.all("charge"))
            if followed is None or charge["customer"] == followed.subscription["customer"]
        }
        in_stars = {_moved(each, place) for place, each in enumerate(telegram.bot.till.transactions)}
        return said | charged | in_stars | {_mailed(each, place) for place, each in enumerate(self._world.mail.emails)}

    def _row(self, when: str, who: Text, text: Text) -> None:
        grid = Table.grid(padding=(0, 1))
        grid.add_column(width=16, style="dim")
        grid.add_column(width=11, justify="right")
        grid.add_column(overflow="fold")
        grid.add_row(when, who, text)
        self._console.print(grid)


def _said(user: User, message: Message, bot_place: int) -> Line:
    who = f"{user.first_name} {'sees' if message.from_bot else 'types'}"
    buttons = " ".join(f"[{button['text']}]" for row in message.buttons for button in row)
    text, where = message.text.replace("\n\n", "\n"), f"@{message.bot.username}"
    return Line(message.edited_at or message.at, (1, bot_place, message.id), who, text, buttons=buttons, where=where)


def _mailed(email: Email, place: int) -> Line:
    """Signed links run to several lines, so they are cut short."""
    body = re.sub(r"(http\S{50})\S+", r"\1…", email.text.strip().replace("\n\n", "\n"))
    return Line(email.at, (2, place), "Email", f"To {email.to}: {email.subject}\n{body}", "blue")


def _moved(transaction: Transaction, place: int) -> Line:
    how = "taken from" if transaction.stars > 0 else "returned to"
    text = f"{abs(transaction.stars)} Stars {how} {transaction.partner['user']['first_name']}"
    return Line(transaction.at, (0, place), "Telegram", text, "magenta")


def _charged(charge: Json, place: int, account: AccountView) -> Line:
    at, whose = datetime.fromtimestamp(charge["created"], UTC), MADE_BY[account.initiator_of(charge["id"])]
    amount, card = money.display(charge["amount"], charge["currency"]), charge["payment_method_details"]["card"]
    if charge["status"] == "failed":
        reason = charge["outcome"]["reason"].replace("_", " ")
        text, style = f"{amount} declined on •••• {card['last4']}: {reason} ({whose})", "yellow"
    else:
        text, style = f"{amount} charged to •••• {card['last4']} ({whose})", "magenta"
        if fee := charge.get("application_fee_amount"):
            text += f", of which the platform takes {money.display(fee, charge['currency'])}"
    return Line(at, (0, place), "Stripe", text, style, where=account.id)
