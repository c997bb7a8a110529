"""Screenshots. The usual one goes from Chromium to the caller without being decoded."""

import asyncio
import base64
import functools
import io
import struct
import time

from PIL import Image, ImageDraw

from handrail_drivers.browser.dom.secrets import SecretGuard
from handrail_drivers.browser.session.overlay import corners
from handrail_drivers.browser.session.tab import Json, PageTimeoutError, PageUnavailableError, Tab
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.protocol import Frame
from handrail_drivers.values import Box, Size

PNG_BYTES_PER_PIXEL = 0.6
"""The PNG size above which a frame is sent as JPEG. Only photographs reach it, and JPEG is several times smaller."""
JPEG_QUALITY = 88
ATTEMPTS = 3
FIRST_DRAW_SECONDS = 0.05
"""The pause before another try, since Chromium refuses to capture a new document until it has been drawn."""
PREFETCH_SECONDS = 0.15
SCREENCAST_SECONDS = 0.5


class FrameCapturer:
    """Takes the screenshots of the shown tab."""

    def __init__(self, tabs: Tabs, secrets: SecretGuard) -> None:
        self._tabs = tabs
        self._secrets = secrets
        self._prefetch: tuple[Tab, asyncio.Future[bytes], float] | None = None
        self.was_captured = True
        """Whether the last settled screen was captured. Replay and scripts mostly act without looking."""

    def start_prefetch(self, tab: Tab) -> None:
        """Start a screenshot during settling's last check. Both wait for the next paint, so they can share it."""
        self._prefetch = tab, tab.activity.spawn(self._screenshot(tab)), time.monotonic()

    def cancel_prefetch(self) -> None:
        if self._prefetch:
            self._prefetch[1].cancel()
        self._prefetch = None

    async def capture(self) -> Frame:
        """The shown tab as the model is to see it: secrets masked, and our overlay on top."""
        self.was_captured = True
        for _ in range(ATTEMPTS):
            tab = await self._tabs.current()
            if tab.is_blocked:
                await self._capture_behind_dialog(tab)
                break
            if await self._refresh(tab):
                break
        else:
            tab.activity.note("busy", "The page could not be captured, so this screenshot is an earlier one.")
        picture = tab.picture
        if picture and not tab.overlay and _size_of(picture) == tab.size and not _is_photographic(picture, tab.size):
            return Frame(picture)
        return await asyncio.to_thread(_compose, tab)

    async def _refresh(self, tab: Tab) -> bool:
        """Replace the tab's picture. Returns whether to stop trying."""
        try:
            tab.picture = await self._take_prefetched(tab) or await self._screenshot(tab)
        except PageTimeoutError:
            if not tab.navigating and not await tab.stop_hung_script():
                self._tabs.discard(tab, "stopped answering")
            return bool(tab.navigating)
        except PageUnavailableError:
            await self._tabs.check_alive()
            await tab.activity.wait_for_change(time.monotonic() + FIRST_DRAW_SECONDS)
            return False
        return True

    async def _capture_behind_dialog(self, tab: Tab) -> None:
        """Capture a page that a dialog blocks. Screenshots hang then, but a screencast gives the last paint."""
        if self._secrets.any:  # A blocked page cannot be searched for secrets, so the earlier, masked picture stays.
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

    async def _take_prefetched(self, tab: Tab) -> bytes | None:
        """The prefetched screenshot, if nothing has happened since it began."""
        if self._prefetch and not (tab.navigating or tab.overlay):
            prefetched_tab, shot, began = self._prefetch
            if (
                prefetched_tab is tab
                and time.monotonic() - began < PREFETCH_SECONDS
                and all(await tab.call_tracker("isUnstirred") or [False])
            ):
                self._prefetch = None
                return await shot
        self.cancel_prefetch()
        return None

    async def _screenshot(self, tab: Tab) -> bytes:
        # A page that is being left may never draw again, and its last picture is as good.
        seconds = 0.5 if tab.navigating and tab.picture else None
        screenshot = functools.partial(tab.send, "Page.captureScreenshot", format="png", optimizeForSpeed=True)
        shot, boxes = await tab.wait_for(self._secrets.locate_during(tab, screenshot), seconds)
        picture = base64.b64decode(shot["data"])
        return await asyncio.to_thread(_mask, picture, tab.size, boxes) if boxes else picture


def decode(picture: bytes | None, size: Size) -> Image.Image:
    image = Image.open(io.BytesIO(picture)).convert("RGB") if picture else Image.new("RGB", size, "white")
    return image if image.size == size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=1)


def _mask(picture: bytes, size: Size, boxes: set[Box]) -> bytes:
    image = decode(picture, size)
    draw = ImageDraw.Draw(image)
    for box in boxes:
        draw.rectangle(corners(box), "#444")
    return _png(image)


def _compose(tab: Tab) -> Frame:
    image = decode(tab.picture, tab.size)
    if overlay := tab.overlay:
        image = overlay.paint(image)
    if tab.picture and _is_photographic(tab.picture, _size_of(tab.picture)):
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


def _is_photographic(png: bytes, size: Size) -> bool:
    return len(png) > PNG_BYTES_PER_PIXEL * size.width * size.height
