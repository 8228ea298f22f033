"""The part of `doorkeep init` that takes a test database live.

Everything that can be refused comes first, and the database changes last, in one transaction. A run that stops
anywhere is finished by the next.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

from billing import creators
from billing.operations import going_live
from billing.operations.going_live import Preview, Tester
from billing.ports import TryLater
from billing.records import database, dumping, walls
from billing.stripe import client as stripe_client
from billing.stripe.stocking import Stock
from bot import data
from bot.errors import BadSettings, Failed, why
from bot.settings import DataSettings, read
from bot.setup import questions
from bot.terminal import harmless

MOST_NAMED = 30
SERVING = "Doorkeep is serving the test data. Stop it, and run `doorkeep init` again. Nothing was changed."
DECLINED = (
    "Nothing was changed. To go live with nothing carried over, set a new DATA_DIR and run `doorkeep init` again."
)
PREVIEW = """
These are live keys, and the database holds test data.
  Carried over: chats ({chats}), offers ({offers}) with their links and policies, plans on sale ({plans}),
    promo codes ({promos}) and the team ({team}). The products and prices are made anew in Stripe's live mode.
  Left behind, in a backup: memberships ({memberships}), even those that were given, imported or paid outside,
    and all payments, figures, alerts and gift links."""
OTHER_CREATORS = """\
  Left behind too: the other creators ({}), with their offers, members and bots. Their Stripe accounts exist only in
    test mode. Doorkeep does not write to them, so ask them to join anew. Your usual fee is carried over."""
IN_STARS = "  Carried over too: the memberships that were paid for in Stars ({}), since those were real."
OTHERS_IN_STARS = """\
  Their subscriptions in Stars ({}) are real, and Telegram would go on charging for them. Answer no, and have those
    creators cancel them first."""
INSIDE = "Still inside from testing. Doorkeep will not remove them, so do it in Telegram unless they should stay:"
BANNED = "Still banned from testing. They cannot buy until you take them off the chat's list of removed users:"


def holds_live_data() -> bool | None:
    """None where there is no data to see. The keys can be set up without it, since `serve` checks their mode too."""
    try:
        return asyncio.run(data.holds_live_data(read(DataSettings)))
    except BadSettings as problem:
        print(f"{problem} So the keys are not compared with the data.")
        return None


def confirm() -> None:
    preview = asyncio.run(_preview(read(DataSettings)))
    print(PREVIEW.format_map(vars(preview)))
    for line, count in (
        (IN_STARS, preview.in_stars),
        (OTHER_CREATORS, preview.other_creators),
        (OTHERS_IN_STARS, preview.others_in_stars),
    ):
        if count:
            print(line.format(count))
    _name(INSIDE, preview.inside)
    _name(BANNED, preview.banned)
    if not questions.GO_LIVE.ask("", bool):
        raise Failed(DECLINED)


def carry_over(secret_key: str, api_url: str | None, save_settings: Callable[[], None]) -> None:
    try:
        kept = asyncio.run(_carry_over(read(DataSettings), secret_key, api_url, save_settings))
    except (TryLater, *database.ERRORS) as error:
        raise Failed(
            f"Doorkeep is not live yet: {why(error).rstrip('.')}. "
            "The test data is as it was. Run `doorkeep init` again, and it goes on from here."
        ) from None
    print(f"The database is live. The test data is kept in {kept}.")


async def _preview(settings: DataSettings) -> Preview:
    async with _alone(settings):
        return await going_live.preview()


async def _carry_over(
    settings: DataSettings, secret_key: str, api_url: str | None, save_settings: Callable[[], None]
) -> Path:
    async with _alone(settings), stripe_client.connected(secret_key, api_url) as client:
        catalogue, now = await going_live.make_catalogue(Stock(client)), datetime.now(UTC)
        kept = settings.data_dir / f"test-data-{now:%Y%m%d-%H%M%S}.backup"
        await dumping.dump(database.engine_for(settings.database), kept, now)
        save_settings()
        await going_live.switch(catalogue, now)
    return kept


@asynccontextmanager
async def _alone(settings: DataSettings) -> AsyncIterator[None]:
    async with data.claimed(settings, None, refusal=SERVING), data.opened(settings, patient=True):
        if await data.holds_live_data(settings):
            raise BadSettings("Another `doorkeep init` has taken the database live meanwhile. Run this one again.")
        with walls.within(await creators.house_id()):
            yield


def _name(heading: str, testers: list[Tester]) -> None:
    if testers:
        print(f"\n{heading}")
    for tester in testers[:MOST_NAMED]:
        person = tester.person
        line = f"{person.name} ({f'@{person.username}' if person.username else person.telegram_id}) in {tester.chat}"
        print(" ", harmless(line))
    if len(testers) > MOST_NAMED:
        print(f"  and {len(testers) - MOST_NAMED:,} more. Before you go live, `doorkeep export` lists every member.")
