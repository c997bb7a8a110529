"""Finding things on a browser's page, for tests that read the DOM but act only through the driver."""


class Reader:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.page.locator(selector).filter(visible=True)

    async def box(self, selector):
        """Never waits: what is not there once the driver has settled is missing."""
        assert await self.find(selector).count(), f"{selector} is not on the screen"
        return await self.find(selector).first.bounding_box()

    async def at(self, selector, across=0.5, down=0.5):
        box = await self.box(selector)
        return round(box["x"] + box["width"] * across), round(box["y"] + box["height"] * down)

    async def texts(self, selector):
        return [text.strip() for text in await self.find(selector).all_inner_texts()]
