"""On software that others wrote, the frame after an action is the frame two seconds later."""

import asyncio
import io
import json
import time
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from handrail_drivers.browser.driver import Browser
from support.django_admin import PASSWORD, USER, DjangoAdmin
from support.reading import Reader
from support.site import Reply

WIDGETS = Path(__file__).parent / "widgets"
BUNDLES = Path(__file__).parents[3] / ".cache/widgets/dist"
LATER_SECONDS = 2
NOISE = 8  # Chromium may shade an edge a little differently when it paints it again.
CARET_WIDTH = 2
SHADOW = 40


class Judge(Reader):
    """Acts, and keeps a list of the steps whose frame was stale. Each pair of frames is saved as evidence."""

    def __init__(self, browser, folder):
        super().__init__(browser)
        self.folder = folder
        self.stale = []

    async def click(self, selector):
        await self.check(f"click {selector}", self.browser.click(*await self.at(selector)))

    async def type(self, text):
        await self.check(f"type {text!r}", self.browser.type(text))

    async def check(self, name, action):
        await action
        ours, masks = await self.look()
        await asyncio.sleep(LATER_SECONDS)
        later, more_masks = await self.look()
        changes = ImageChops.difference(ours, later).point(lambda level: 255 * (level > NOISE))
        for mask in masks + more_masks:
            changes.paste(0, mask)
        if (area := changes.getbbox()) and area[2] - area[0] > CARET_WIDTH:
            stem = self.folder / f"{id(self)}-{len(self.stale)}"
            ours.save(f"{stem}-ours.png")
            later.save(f"{stem}-later.png")
            self.stale.append(f"{name}: {area} changed, see {stem}-*.png")

    async def look(self):
        """The frame, and the places of the toasts and of the spinners that never stop."""
        frame = Image.open(io.BytesIO(await self.browser.screenshot())).convert("RGB")
        boxes = await self.find(".moving").evaluate_all("all => all.map(one => one.getBoundingClientRect())")
        return frame, [
            (
                int(box["left"]) - SHADOW,
                int(box["top"]) - SHADOW,
                int(box["right"]) + SHADOW,
                int(box["bottom"]) + SHADOW,
            )
            for box in boxes
        ]


async def stale_steps(url, scenarios, folder):
    """The scenarios run side by side, so that they share their waits."""

    async def run(scenario):
        async with Browser(url=url) as browser:
            judge = Judge(browser, folder)
            await judge.check("open", asyncio.sleep(0))
            await scenario(judge)
            return judge.stale

    async with asyncio.TaskGroup() as group:
        runs = [group.create_task(run(scenario)) for scenario in scenarios]
    return [step for finished in runs for step in finished.result()]


async def log_in(judge):
    await judge.type(f"{USER}\t{PASSWORD}\n")
    await judge.click(".model-invoice .addlink")


async def enter_an_invoice(judge):
    await log_in(judge)
    await judge.click("#id_number")
    await judge.type("INV-7\tH\t-120.50\t2027-03-31")
    await judge.click("#id_paid")
    await judge.click("[name=_save]")
    await judge.click("#changelist-filter a:text-is('No')")
    assert not await judge.texts("#result_list")


async def use_the_calendar(judge):
    await log_in(judge)
    await judge.click("#calendarlink0")
    await judge.click(".calendarnav-next")
    await judge.click(".calendar a:text-is('15')")
    await judge.click("[name=_save]")
    assert (await judge.find("#id_due").input_value()).endswith("-15")
    assert await judge.texts(".errornote")


async def use_the_furniture(judge):
    await judge.type("nobody\twrong\n")
    await judge.browser.click(*await judge.at("#id_username"))
    await judge.browser.keypress("ctrl+a")
    await log_in(judge)
    await judge.click("#id_supplier")
    await judge.check("close the list", judge.browser.keypress("ESC"))
    await judge.click("#toggle-nav-sidebar")
    await judge.click("#logout-form button")
    assert await judge.texts("h1") == ["Logged out"]


async def test_django_admin(tmp_path):
    with DjangoAdmin(tmp_path) as admin:
        assert await stale_steps(admin.url, [enter_an_invoice, use_the_calendar, use_the_furniture], tmp_path) == []
        assert admin.invoices() == [
            {
                "number": "INV-7",
                "supplier": "Hélios SARL",
                "amount": -120.5,
                "due": "2027-03-31",
                "notes": "",
                "paid": 1,
            }
        ]


async def pick_a_city(judge):
    await judge.click("[placeholder=City]")
    await judge.type("Li")
    assert await judge.texts("[role=option]") == ["Lille", "Lima", "Lisbon"]
    await judge.type("s")
    await judge.click("[role=option]")
    assert await judge.find("[placeholder=City]").input_value() == "Lisbon"


async def save_in_a_modal(judge):
    await judge.click("button:has-text('Edit order')")
    await judge.check("press Escape", judge.browser.keypress("ESC"))
    await judge.click("button:has-text('Edit order')")
    await judge.click("button:has-text('Save')")
    assert await judge.texts("b") == ["Order saved"]


async def sort_and_unfold(judge):
    start, end = await judge.at(".task:text-is('Pick')"), await judge.at(".task:text-is('Ship')", down=0.7)
    await judge.check("drag", judge.browser.drag(start, end))
    assert await judge.texts(".task") == ["Pack", "Ship", "Pick", "Bill"]
    await judge.check("hover", judge.browser.move(*await judge.at("button:has-text('Edit order')")))
    for shown in (True, False):
        await judge.click("text=Terms")
        assert bool(await judge.texts("text=Payable")) is shown


async def pick_a_day(judge):
    await judge.click("[placeholder=Day]")
    await judge.click("[aria-label='Next Month']")
    await judge.click("td.available :text-is('15')")
    assert (await judge.find("[placeholder=Day]").input_value()).endswith("-15")


def find_cities(request):
    time.sleep(0.25)
    return json.dumps([city for city in ("Lille", "Lima", "Lisbon", "Oslo") if city.startswith(request.form["q"])])


@pytest.mark.parametrize(("framework", "more"), [("react", []), ("vue", [pick_a_day])], ids=["react", "vue"])
async def test_widgets(site, tmp_path, framework, more):
    assert BUNDLES.exists(), f"Run {WIDGETS / 'build.sh'} first, as `make test` does."
    for suffix, kind in [("js", "text/javascript"), ("css", "text/css")]:
        name = f"{framework}.{suffix}"
        site.page(Reply((BUNDLES / name).read_bytes(), headers={"content-type": kind}), f"/{name}")
    site.page(find_cities, "/cities")
    site.page(lambda request: time.sleep(0.4), "/save")
    url = site.page((WIDGETS / f"{framework}.html").read_text())
    assert await stale_steps(url, [pick_a_city, save_in_a_modal, sort_and_unfold, *more], tmp_path) == []
    assert len(site.hits("/save")) == 1


async def test_the_judge_sees_a_small_change(site, tmp_path):
    async def start_a_counter(judge):
        await judge.check("count", judge.browser.page.evaluate("setInterval(() => total.textContent++, 300)"))

    [step] = await stale_steps(site.page("<p id=total>0"), [start_a_counter], tmp_path)
    assert step.startswith("count")
