import contextlib
import io
import time

import pytest
from PIL import Image

from handrail_drivers.browser.driver import Browser
from handrail_drivers.browser.session.launch import Chromium


class Visit(Browser):
    """A browser that also knows where things are, and what the model would be told."""

    async def centre(self, selector, frame=None):
        scope = self.page.frame_locator(frame) if frame else self.page
        box = await scope.locator(selector).bounding_box()
        return {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}

    async def click_on(self, selector, frame=None, **how):
        return await self.click(**await self.centre(selector, frame), **how)

    async def read(self, expression):
        return await self.page.evaluate(expression)

    async def told(self):
        return "\n".join(map(str, (await self.observe()).notes))

    async def picture(self):
        return Image.open(io.BytesIO(await self.screenshot())).convert("RGB")


@pytest.fixture(scope="package")
async def chromium():
    async with Chromium() as process:
        yield process


@pytest.fixture
async def visit(chromium, site, tmp_path):
    """Opens a page of `site`, as it is after a first screenshot."""
    async with contextlib.AsyncExitStack() as stack:

        async def open_page(content, *, process=chromium, **options):
            content = f"<!doctype html>{content}" if isinstance(content, str) else content
            browser = await stack.enter_async_context(Visit(site.page(content), process=process, **options))
            browser.save_downloads_in(tmp_path / "downloads")
            await browser.observe()
            return browser

        yield open_page


@pytest.fixture
def slow():
    """Makes a reply that takes some seconds."""

    def delayed(seconds, reply="ok"):
        return lambda request: time.sleep(seconds) or reply

    return delayed


@pytest.fixture(scope="package")
async def full_chromium():
    """The whole browser, which unlike the headless shell gives each site's frames a process of their own."""
    async with Chromium(chromium="chromium") as process:
        yield process
