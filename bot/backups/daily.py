"""The daily backup: encrypted, sent to the operators in Telegram, and kept in a folder."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import structlog
from aiogram import Bot
from aiogram.types import FSInputFile

from billing.links import Links
from billing.operations import backup_log
from billing.ports import TryLater
from billing.records import database, dumping, walls
from billing.roster import people
from billing.services import Shared
from billing.urgency import urgency
from bot import keys
from bot.backups import folder, sealing
from bot.errors import why
from bot.settings import Settings
from bot.telegram.client import REFUSALS
from handlers.screens import backups as screens
from locales import Words

LOOK_SECONDS = 300
LARGEST_DOCUMENT = 50_000_000
UPLOAD_SECONDS = 600
_DRAFT = ".daily-backup-"
log = structlog.get_logger()


class Undelivered(Exception):
    """The message is the cause."""


class DailyBackup:
    def __init__(self, shared: Shared, links: Links, bot: Bot, settings: Settings) -> None:
        self._shared = shared
        self._bot = bot
        self._settings = settings
        self._secret_key = keys.secret_key(settings)
        self._series = f"{links.bot_username}-{'live' if settings.live else 'test'}"
        self._failure_told_on: date | None = None

    async def keep_making(self) -> NoReturn:
        """It waits first, since a process that has just started has catching up to do."""
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                with urgency(False):
                    await self.make_if_due()
            except Exception:
                log.exception("the daily backup could not be seen to")

    async def make_if_due(self) -> None:
        now = self._shared.now()
        if self._settings.daily_backup == "off" or not await backup_log.daily_is_due(now):
            return
        try:
            if await backup_log.take_turn(now):
                await self._make(now)
        except (Undelivered, *database.ERRORS) as error:
            log.error("the daily backup failed", why=why(error))
            await self._tell_of_failure(why(error), now)

    async def _make(self, now: datetime) -> None:
        with _workroom(self._settings.data_dir) as room:
            plain, sealed = Path(room, "plain"), Path(room, folder.file_name(self._series, now))
            await dumping.dump(database.engine_for(self._settings.database), plain, now)
            await asyncio.to_thread(sealing.seal, plain, sealed, self._secret_key)
            await self._deliver(sealed, now)
        log.info("made the daily backup", file=sealed.name)

    async def _deliver(self, sealed: Path, now: datetime) -> None:
        """Each way is tried whatever becomes of the other, but it counts as made only by the one that is relied on."""
        by_telegram = self._settings.daily_backup == "telegram"
        if by_telegram and _fits_telegram(sealed):
            try:
                await self._send(sealed, now)
                await backup_log.note_daily(now)
            finally:
                await self._keep_spare(sealed)
        else:
            kept = await asyncio.to_thread(self._keep, sealed)
            await backup_log.note_daily(now)
            if by_telegram:
                await self._tell(lambda words: screens.too_large(words, str(kept)))

    async def _send(self, sealed: Path, now: datetime) -> None:
        """One operator who has it is enough. It is uploaded once."""
        file_id, cause = None, ""
        for operator_id, words in await self._operators():
            try:
                sent = await self._bot.send_document(
                    operator_id,
                    file_id or FSInputFile(sealed),
                    caption=screens.caption(words, now),
                    disable_notification=True,
                    request_timeout=UPLOAD_SECONDS,
                )
                file_id = sent.document.file_id if sent.document else file_id
            except (TryLater, *REFUSALS) as error:
                cause = str(error)
                log.warning("an operator did not get the daily backup", operator=operator_id, why=cause)
        if file_id is None:
            raise Undelivered(cause)

    async def _keep_spare(self, sealed: Path) -> None:
        try:
            await asyncio.to_thread(self._keep, sealed)
        except Undelivered as error:
            log.warning("the daily backup was not kept in its folder", why=str(error))

    def _keep(self, sealed: Path) -> Path:
        where = self._settings.backup_folder.absolute()
        try:
            return folder.keep(sealed, self._series, where)
        except OSError as error:
            raise Undelivered(f"{where}: {error.strerror}") from None

    async def _tell_of_failure(self, cause: str, now: datetime) -> None:
        """Remembered here, since the database may be what failed."""
        if self._failure_told_on != now.date():
            last = await backup_log.last_backup_at()
            if await self._tell(lambda words: screens.failure(words, cause, last)):
                self._failure_told_on = now.date()

    async def _tell(self, text: Callable[[Words], str]) -> bool:
        """Says whether anyone heard."""
        heard = False
        for operator_id, words in await self._operators():
            with suppress(TryLater, *REFUSALS):
                await self._bot.send_message(operator_id, text(words))
                heard = True
        return heard

    async def _operators(self) -> list[tuple[int, Words]]:
        """A backup holds everything, so being on a team is not enough."""
        with walls.within(self._shared.platform.house_id):
            languages = {owner.telegram_id: owner.language for owner in await people.owners()}
        return [(each, Words(languages.get(each, ""))) for each in dict.fromkeys(self._settings.owner_ids)]


def _fits_telegram(file: Path) -> bool:
    return file.stat().st_size <= LARGEST_DOCUMENT


def _workroom(data_dir: Path) -> TemporaryDirectory[str]:
    """One backup is made at a time, so any other room is a dead process's."""
    for abandoned in data_dir.glob(f"{_DRAFT}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    return TemporaryDirectory(dir=data_dir, prefix=_DRAFT, ignore_cleanup_errors=True)
