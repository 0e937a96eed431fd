"""With CONSOLE_SCREENSHOTS set to a directory, this also saves each page there to be looked at."""

import os
from itertools import product

import pytest

from tests.console.browsing import DESKTOP, PHONE
from tests.console.scene import busy_team

pytestmark = pytest.mark.asyncio(loop_scope="session")

_FAULTS = """() => [
  ...(document.documentElement.scrollWidth > innerWidth ? ["scrolls sideways"] : []),
  ...[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((control) => !control.labels.length && !control.ariaLabel)
    .map((control) => `${control.name} has no label`),
  ...performance.getEntriesByType("resource").map((entry) => entry.name)
    .filter((url) => !url.startsWith(location.origin)),
]"""


async def test_every_page_fits_a_phone_labels_its_controls_and_loads_only_from_here(browsers, team):
    page = await browsers.signed_in(team.url, team.key, viewport=PHONE, reduced_motion="reduce")
    async with busy_team(team) as pages:
        for name, path in pages.items():
            assert (await page.goto(path)).status == 200, name
            assert await page.evaluate(_FAULTS) == [], name
            if directory := os.environ.get("CONSOLE_SCREENSHOTS"):
                await _photograph(page, f"{directory}/{name}")


async def test_each_empty_list_says_what_to_do_next(page):
    lists = "users host-keys channels automations webhooks deliveries"
    paths = ["", "tasks", "sessions", "sessions/new", "devices", "hosts"]
    for path in paths + [f"admin/{name}" for name in lists.split()]:
        assert 'class="card empty"' in await (await page.request.get(f"/{path}")).text(), path


async def _photograph(page, stem):
    for viewport, scheme in product((DESKTOP, PHONE), ("light", "dark")):
        await page.set_viewport_size(viewport)
        await page.emulate_media(color_scheme=scheme)
        await page.screenshot(path=f"{stem}-{viewport['width']}-{scheme}.png", full_page=True)
