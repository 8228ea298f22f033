"""One log, on standard error, for our lines and the libraries' alike."""

import logging
import re
from collections.abc import Collection

import structlog

_BOT_TOKEN = re.compile(r"\d{5,}(?::|%3A)[\w-]{30,}")
"""A creator's, which is not among the settings."""


def start(secrets: Collection[str], level: str = "INFO") -> None:
    def without_secrets(_logger: object, _level: str, line: object) -> str:
        """Telegram's token is part of every address, so a library's error can quote it."""
        text = str(line)
        for secret in secrets:
            text = text.replace(secret, "[secret]")
        return _BOT_TOKEN.sub("[secret]", text)

    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.add_log_level,
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
                without_secrets,
            ]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    for package in ("billing", "bot", "handlers", "miniapp"):
        logging.getLogger(package).setLevel(level)
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
