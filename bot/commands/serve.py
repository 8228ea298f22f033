"""`doorkeep serve`."""

import asyncio
import signal
import sys

from bot.commands.answering import FINDING, WRONG_CALL, configured, explaining, fail


def serve() -> None:
    """Run the bot, its pages and its webhooks. The settings come from the environment or .env."""
    # Loading takes seconds, and a container's first process ignores a signal for which it has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    settings = configured(log_level="INFO")

    from billing.ports import TryLater
    from bot.serving import process
    from bot.telegram.client import REFUSALS

    with explaining():
        try:
            asyncio.run(process.serve(settings))
        except REFUSALS as refusal:
            fail(WRONG_CALL, f"Telegram refused to set the bot up, so check PUBLIC_URL. {refusal.message}")
        except TryLater as silence:
            fail(FINDING, f"Could not start: {silence}.")
