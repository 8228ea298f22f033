"""One Chromium for all of these tests. It belongs to one event loop, so their worlds run on that loop too."""

import os
import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from sandbox.telegram import launch_url
from sandbox.world import World
from tests.browser.steps import PHONE_APP
from tests.conftest import START

BROWSERS = "chromium", "chromium-browser", "google-chrome"
LOOPBACK_ONLY = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PHONE = {"width": 360, "height": 740}
PATIENCE_MS = 20_000
REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (e) => console.error('CSP', e.violatedDirective))"

on_the_browsers_loop = pytest_asyncio.fixture(loop_scope="session")
expect.set_options(timeout=PATIENCE_MS)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip(f"The pages were not tested in a browser: none of {', '.join(BROWSERS)} is on PATH.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)
        yield browser
        await browser.close()


@pytest.fixture
def complaints():
    """Script errors, policy violations and requests to other hosts. A test takes out those that it means to cause."""
    heard = []
    yield heard
    assert heard == []


@on_the_browsers_loop
async def device(chromium, complaints):
    """Gives a tab in a fresh browser profile: a phone in Tokyo, unless told otherwise."""
    contexts = []

    async def device(**options):
        defaults = {"viewport": PHONE, "locale": "en-GB", "timezone_id": "Asia/Tokyo", "reduced_motion": "reduce"}
        context = await chromium.new_context(**defaults | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        context.on("weberror", lambda thrown: complaints.append(thrown.error.message))
        context.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or complaints.append(sent.url))
        await context.add_init_script(REPORT_VIOLATIONS)
        return await context.new_page()

    yield device
    for context in contexts:
        await context.close()


@pytest.fixture
def inspect():
    """Checks that nothing is wider than the screen. Saves a picture too, if DOORKEEP_SCREENSHOTS names a folder."""

    async def inspect(tab, name):
        for frame in tab.frames:
            assert await frame.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} overflows"
        if folder := os.environ.get("DOORKEEP_SCREENSHOTS"):
            await tab.screenshot(path=Path(folder, f"{name}.png"), full_page=True)

    return inspect


@on_the_browsers_loop
async def world(chromium, tmp_path, migrated, log, settings):
    url = f"sqlite://{shutil.copy(migrated, tmp_path)}?synchronous=OFF"
    async with World(tmp_path, start=START, database_url=url, **settings).running() as world:
        yield world


@on_the_browsers_loop
async def link(world, creator):
    await creator.connects(world.channel)
    return await creator.sells("Chess Lab", world.channel)


@on_the_browsers_loop
async def member(buyer, link):
    await buyer.joins(link)
    return buyer


@pytest.fixture
def mini_app(device):
    """The system's colours are the opposite of Telegram's, so that a page which mixes the two is caught."""

    async def mini_app(person, label, *, dark=False, message=None):
        pressed = person.chat.press(label, message)
        tab = await device(color_scheme="light" if dark else "dark")
        await tab.add_init_script(PHONE_APP)
        await tab.goto(launch_url(pressed.url, pressed.init_data, dark=dark))
        return tab

    return mini_app
