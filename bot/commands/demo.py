"""`doorkeep demo`."""

import asyncio
from typing import Annotated

import typer

from bot.commands.answering import WRONG_CALL, fail, finish


def demo(
    tour: Annotated[bool, typer.Option("--tour", help="Play the story in the terminal, checking each step.")] = False,
    platform: Annotated[bool, typer.Option("--platform", help="With --tour: the story of two creators.")] = False,
    stars: Annotated[bool, typer.Option("--stars", help="With --tour: buying in Stars, and on the web.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port, or else 8000. 0 picks one.")
    ] = None,
) -> None:
    """Try Doorkeep on stand-ins for Telegram and Stripe. It needs no account and no key."""
    if platform and stars:
        fail(WRONG_CALL, "Those are two tours. Run `doorkeep demo --tour` with either --platform or --stars.")
    if tour and port is not None:
        fail(WRONG_CALL, "A tour plays in the terminal, and has no port. Leave out --port, or --tour for the page.")
    if stars and not tour:
        fail(WRONG_CALL, "The page offers Stars with no flag. For their tour, run `doorkeep demo --tour --stars`.")
    if platform and not tour:
        fail(WRONG_CALL, "The page shows one creator. To see a platform, run `doorkeep demo --tour --platform`.")

    from bot import logs
    from sandbox.demo import serve
    from sandbox.loopback import reserve
    from sandbox.tour import play

    logs.start(secrets=[], level="WARNING")
    if tour:
        finish(found=not asyncio.run(play("platform" if platform else "stars" if stars else "cards")))
    port = 8000 if port is None else port
    try:
        reserved = reserve(port)
    except OSError as error:
        fail(WRONG_CALL, f"Port {port} cannot be used: {error.strerror}. Choose another with --port.")
    asyncio.run(serve(reserved))
