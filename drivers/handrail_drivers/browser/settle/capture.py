"""Screenshots. The usual one goes from Chromium to the caller without being decoded."""

import asyncio
import base64
import functools
import io
import struct
import time

from PIL import Image, ImageDraw

from handrail_drivers.browser.dom.secrets import Secrets
from handrail_drivers.browser.session.overlay import corners
from handrail_drivers.browser.session.tab import Json, SilentError, Tab, UnavailableError
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.protocol import Frame
from handrail_drivers.values import Box, Size

PNG_BYTES_PER_PIXEL = 0.6
"""Text and forms stay far below this. Above it the screen is mostly photographs, and JPEG is several times smaller."""
JPEG_QUALITY = 88
ATTEMPTS = 3
FIRST_DRAW_SECONDS = 0.05
"""Chromium refuses to capture a new document until it has been drawn."""
EARLY_SECONDS = 0.15
SCREENCAST_SECONDS = 0.5


class Camera:
    def __init__(self, tabs: Tabs, secrets: Secrets) -> None:
        self._tabs = tabs
        self._secrets = secrets
        self._early: tuple[Tab, asyncio.Future[bytes], float] | None = None
        self.is_watched = True
        """Whether the last settled screen was looked at. Replay and scripts mostly act without looking."""

    def shoot_early(self, tab: Tab) -> None:
        """Begin a capture while settling has its last look. Both need the next frame, so they can share it."""
        self._early = tab, tab.events.spawn(self._shoot(tab)), time.monotonic()

    def drop_early(self) -> None:
        if self._early:
            self._early[1].cancel()
        self._early = None

    async def capture(self) -> Frame:
        """The shown tab as the model is to see it: secrets masked, and our overlay on top."""
        self.is_watched = True
        for _ in range(ATTEMPTS):
            tab = await self._tabs.current()
            if tab.is_blocked:
                await self._look_behind_dialog(tab)
                break
            if await self._refresh(tab):
                break
        else:
            tab.events.note("busy", "The page could not be captured, so this screenshot is an earlier one.")
        picture = tab.picture
        if picture and not tab.overlay and _size_of(picture) == tab.size and not _is_heavy(picture, tab.size):
            return Frame(picture)
        return await asyncio.to_thread(_compose, tab)

    async def _refresh(self, tab: Tab) -> bool:
        """Replace the tab's picture. Says whether to stop trying."""
        try:
            tab.picture = await self._take_early(tab) or await self._shoot(tab)
        except SilentError:
            if not tab.navigating and not await tab.revive():
                self._tabs.discard(tab, "stopped answering")
            return bool(tab.navigating)
        except UnavailableError:
            await self._tabs.check_alive()
            await tab.events.change(time.monotonic() + FIRST_DRAW_SECONDS)
            return False
        return True

    async def _look_behind_dialog(self, tab: Tab) -> None:
        """A blocked page cannot be captured, but a screencast begins with the last thing that it drew."""
        if self._secrets.any:  # Nor can it be searched, so the earlier, masked picture stays.
            return
        first: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

        def receive(event: Json) -> None:
            if not first.done():
                first.set_result(event)

        tab.cdp.on("Page.screencastFrame", receive)
        tab.post("Page.startScreencast", format="png")
        try:
            await asyncio.wait([first], timeout=SCREENCAST_SECONDS)
        finally:
            tab.post("Page.stopScreencast")
            tab.cdp.remove_listener("Page.screencastFrame", receive)
        if first.done():
            tab.post("Page.screencastFrameAck", sessionId=first.result()["sessionId"])
            tab.picture = base64.b64decode(first.result()["data"])

    async def _take_early(self, tab: Tab) -> bytes | None:
        """The early capture, if nothing has happened since it began."""
        if self._early and not (tab.navigating or tab.overlay):
            of, shot, began = self._early
            if (
                of is tab
                and time.monotonic() - began < EARLY_SECONDS
                and all(await tab.track("isUnstirred") or [False])
            ):
                self._early = None
                return await shot
        self.drop_early()
        return None

    async def _shoot(self, tab: Tab) -> bytes:
        # A page that is being left may never draw again, and its last picture is as good.
        seconds = 0.5 if tab.navigating and tab.picture else None
        shoot = functools.partial(tab.send, "Page.captureScreenshot", format="png", optimizeForSpeed=True)
        shot, places = await tab.ask(self._secrets.during(tab, shoot), seconds)
        picture = base64.b64decode(shot["data"])
        return await asyncio.to_thread(_mask, picture, tab.size, places) if places else picture


def decode(picture: bytes | None, size: Size) -> Image.Image:
    image = Image.open(io.BytesIO(picture)).convert("RGB") if picture else Image.new("RGB", size, "white")
    return image if image.size == size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=1)


def _mask(picture: bytes, size: Size, places: set[Box]) -> bytes:
    image = decode(picture, size)
    draw = ImageDraw.Draw(image)
    for place in places:
        draw.rectangle(corners(place), "#444")
    return _png(image)


def _compose(tab: Tab) -> Frame:
    image = decode(tab.picture, tab.size)
    if overlay := tab.overlay:
        image = overlay.paint(image)
    if tab.picture and _is_heavy(tab.picture, _size_of(tab.picture)):
        output = io.BytesIO()
        image.save(output, "JPEG", quality=JPEG_QUALITY, subsampling=0)  # Subsampling would smear coloured text.
        return Frame(output.getvalue(), "jpeg")
    return Frame(_png(image))


def _png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.save(output, "PNG", compress_level=1)
    return output.getvalue()


def _size_of(png: bytes) -> Size:
    return Size(*struct.unpack_from(">II", png, 16))


def _is_heavy(png: bytes, size: Size) -> bool:
    return len(png) > PNG_BYTES_PER_PIXEL * size.width * size.height
