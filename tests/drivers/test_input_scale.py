"""Input at each scale. Every case starts a screen of its own."""

import io

import pytest
from PIL import Image

from support.input_page import started

HALF_SIZE = {"screen": "2560x1440", "size": "1280x720"}


@pytest.mark.parametrize(
    ("kind", "options", "ratio"),
    [
        *(("browser", {"device_scale": scale}, scale) for scale in (1, 1.5, 2)),
        ("browser", {"viewport": "2560x1440", "size": "1280x720"}, 2),
        ("desktop", {}, 1),
        ("desktop", HALF_SIZE, 2),
        ("host", HALF_SIZE, 2),
    ],
    ids=["browser-1", "browser-1.5", "browser-2", "browser-half", "desktop-1", "desktop-half", "host-half"],
)
async def test_points_hit_at_any_scale(kind, options, ratio):
    async with started(kind, **options) as (driver, page):
        await page.show("drawing", driver)
        width, height = driver.size
        assert page.state["window"][0] * page.state["scale"] == width * ratio
        assert Image.open(io.BytesIO(await driver.screenshot())).size == (width, height)

        def near(points):
            return [pytest.approx((x / page.zoom, y / page.zoom), abs=1) for x, y in points]

        clicks = [(0, 0), (width - 1, height - 1), (333, 517)]
        for point in clicks:
            await driver.click(*point)
        await driver.drag((101, 203), (907, 611))
        await page.expect(lambda: page.events("mouseup", "x", "y"), near([*clicks, (907, 611)]))
        assert page.events("mousedown", "x", "y") == near([*clicks, (101, 203)])

        # An amount larger than the screen is neither refused, nor cut to the screen, nor scaled like a position.
        await page.show("scrolling", driver)
        await driver.scroll(*page.at("pane"), 0, 1500)
        await page.expect(lambda: page.scrolled("pane"), (0, pytest.approx(1500, rel=0.25)))
