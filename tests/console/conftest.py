"""One Chromium serves all of these tests, so they and their fixtures share one event loop."""

import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.console.browsing import Browsers
from tests.support import require_program

expect.set_options(timeout=30_000)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    program = require_program("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=program)


@pytest_asyncio.fixture(loop_scope="session")
async def team(fleet):
    team = fleet.new_team("Storefront")
    yield team
    await team.http.aclose()


@pytest_asyncio.fixture(loop_scope="session")
async def browsers(chromium):
    browsers = Browsers(chromium)
    yield browsers
    await browsers.close()
    assert browsers.complaints == []


@pytest_asyncio.fixture(loop_scope="session")
async def page(browsers, team):
    """Signed in as the team's admin."""
    return await browsers.signed_in(team.url, team.key)
