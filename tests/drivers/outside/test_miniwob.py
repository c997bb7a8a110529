"""MiniWoB++ tasks, solved by scripts that read the DOM and act only through the driver.

This measures the driver, not a model. `MINIWOB_SEEDS=10 pytest tests/drivers/outside/test_miniwob.py` runs ten
episodes of each task.
"""

import importlib.metadata
import json
import mimetypes
import os
import re
from datetime import datetime

import pytest

from handrail_drivers.actions import Click
from handrail_drivers.browser.driver import Browser
from support.reading import Reader
from support.site import Reply, Site

SEEDS = range(int(os.environ.get("MINIWOB_SEEDS", "1")))
SOLVERS = {}


def solves(*tasks):
    return lambda solver: SOLVERS.update(dict.fromkeys(tasks, solver))


class Episode(Reader):
    async def start(self, url, seed):
        await self.browser.keypress("ctrl+l")
        await self.browser.type(url + "\n")
        # The time limit would measure the machine's load, so it is lifted. The reward is judged without it too.
        await self.read(f"Math.seedrandom({seed}), core.EPISODE_MAX_TIME = 600000")
        await self.click("#sync-task-cover")
        self.query = " ".join((await self.texts("#query"))[0].split())
        self.quoted = re.findall(r'"(.*?)"', await self.find("#query").text_content())

    async def read(self, expression):
        return await self.browser.page.evaluate(expression)

    def asks(self, pattern):
        return re.search(pattern, self.query)[1]

    async def click(self, selector, across=0.5, **options):
        await self.browser.click(*await self.at(selector, across), **options)

    async def fill(self, selector, text):
        await self.click(selector, 0.08)
        await self.browser.type(text)

    async def submit(self):
        await self.click("button:text-is('Submit'), #subbtn")


def exactly(text):
    return f":text-is({json.dumps(text, ensure_ascii=False)})"


# Lists


@solves("choose-list")
async def _(task):
    await task.click("#options")
    x, top = await task.at("#options", down=1)
    for y in range(top + 4, top + 300, 8):  # The open list is outside the DOM, so the driver is asked what is where.
        if (await task.browser.describe(Click(x=x, y=y))).name == task.asks("Select (.*) from the list"):
            await task.browser.click(x, y)
            break
    await task.submit()


@solves("click-scroll-list")
async def _(task):
    wanted = task.asks("Select (.*) from the scroll")
    for name in await task.texts("option"):
        if f", {name}, " in f", {wanted}, ":
            option = "option" + exactly(name)
            middle = await task.at("#options")
            await task.browser.scroll(*middle, 0, (await task.at(option))[1] - middle[1])
            await task.click(option, keys=["CTRL"])
    await task.submit()


@solves("click-checkboxes", "click-checkboxes-large", "click-option")
async def _(task):
    for name in task.asks("Select (.*) and click").split(", "):
        if name != "nothing":
            await task.click(f"label{exactly(name)} input")
    await task.submit()


@solves("use-autocomplete")
async def _(task):
    start, end = [*task.quoted, ""][:2]
    await task.fill("#tags", start)
    index = [name.startswith(start) and name.endswith(end) for name in await task.texts(".ui-menu-item")].index(True)
    await task.click(f".ui-menu-item >> nth={index}")
    await task.submit()


@solves("click-tab-2", "click-collapsible-2")
async def _(task):
    link = ".alink" + exactly(task.quoted[0])
    for index in range(3):
        if not await task.texts(link):
            await task.click(f"[role=tab] >> nth={index}")
    await task.click(link)


@solves("navigate-tree")
async def _(task):
    name = "#tree span" + exactly(task.quoted[0])
    while not await task.texts(name):
        await task.click(f"li.expandable:has({name.removeprefix('#tree ')}) > .hitarea")
    await task.click(name, 0.2)


@solves("click-dialog")
async def _(task):
    await task.click(".ui-dialog-titlebar-close")


# Dates


@solves("enter-date", "enter-time")
async def _(task):
    await task.fill("#tt", re.sub(r"[/: ]", "", task.asks("Enter (.*) as").zfill(8)))
    await task.submit()


@solves("choose-date", "choose-date-medium")
async def _(task):
    date = datetime.strptime(task.asks(r"Select (\S+)"), "%m/%d/%Y")
    await task.click("#datepicker")
    while await task.texts(".ui-datepicker-month") != [f"{date:%B}"]:
        await task.click(".ui-datepicker-prev")
    await task.click(f".ui-datepicker-calendar a:text-is('{date.day}')")
    await task.submit()


# Drags


@solves("drag-box")
async def _(task):
    for across, down in [(0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9), None]:
        grip = await task.at("#draggableSmall", across, down)
        if await task.read(f"document.elementFromPoint{grip}.id") == "draggableSmall":
            break
    await task.browser.drag(grip, await task.at("#draggableLarge", 0.3 + across * 0.4, 0.3 + down * 0.4))
    await task.submit()


async def move_item(task, start, end):
    past_the_middle = 0.75 if end > start else 0.25
    items = "#sortable li >> nth="
    await task.browser.drag(await task.at(f"{items}{start}"), await task.at(f"{items}{end}", down=past_the_middle))


@solves("drag-items")
async def _(task):
    start = (await task.texts("#sortable li")).index(task.asks("Drag (.*?) (to|up|down) "))
    places = {"top": 0, "bottom": 4, "up": start - 1, "down": start + 1}
    place = task.asks(r" (top|bottom|up|down|\d)")
    await move_item(task, start, places[place] if place in places else int(place) - 1)


@solves("drag-sort-numbers")
async def _(task):
    for place in range(3):
        numbers = [int(text) for text in await task.texts("#sortable li")]
        if (least := numbers.index(min(numbers[place:]), place)) != place:
            await move_item(task, least, place)
    await task.submit()


@solves("resize-textarea")
async def _(task):
    x, y = await task.at(".ui-resizable-se")
    change = 12 if "larger" in task.query else -12
    await task.browser.drag((x, y), (x + change, y) if "width" in task.query else (x, y + change))
    await task.submit()


@solves("highlight-text")
async def _(task):
    await task.browser.drag(await task.at("#randomText", 0, 0.1), await task.at("#randomText", 0.99, 0.9))
    await task.submit()


@solves("draw-line")
async def _(task):
    x, y = await task.at("#circ", 0.25, 0.25)  # The task measures from the corner of the dot, not its centre.
    right, down = (25, 0) if "horizontal" in task.query else (0, 25)
    await task.browser.drag((x - right, y - down), (x, y), (x + right, y + down))
    await task.submit()


# Sliders


async def slide(task, slider, value):
    """Drag the handle. Where a pixel is worth more than one step, arrow keys do the rest."""
    low, high, direction = await task.read(f"['min', 'max', 'orientation'].map(o => $('{slider}').slider('option', o))")
    part = (value - low) / (high - low)
    place = (part, 0.5) if direction == "horizontal" else (0.5, 1 - part)
    await task.browser.drag(await task.at(f"{slider} .ui-slider-handle"), await task.at(slider, *place))
    short = value - await task.read(f"$('{slider}').slider('value')")
    assert abs(short) <= (high - low) / 25
    for _ in range(abs(short)):
        await task.browser.keypress("Right" if short > 0 else "Left")


@solves("use-slider")
async def _(task):
    await slide(task, "#slider", int(task.asks(r"Select (\S+)")))
    await task.submit()


@solves("use-slider-2")
async def _(task):
    for number, value in enumerate(json.loads(task.asks(r"(\[.*\])")), 1):
        await slide(task, f"#slider-{number}", value)
    await task.submit()


@solves("use-spinner")
async def _(task):
    value = int(task.asks(r"Select (\S+)"))
    for _ in range(abs(value)):
        await task.click(".ui-spinner-up" if value > 0 else ".ui-spinner-down")
    await task.submit()


# Scrolling


@solves("scroll-text-2")
async def _(task):
    await task.browser.scroll(*await task.at("#text-area"), 0, 2000 if "bottom" in task.query else -2000)
    await task.submit()


@solves("scroll-text")
async def _(task):
    await task.browser.scroll(*await task.at("#text-area"), 0, 2000)
    await task.fill("#answer-input", (await task.find("#text-area").input_value()).split()[-1])
    await task.submit()


@solves("sign-agreement")
async def _(task):
    if task.quoted:
        await task.browser.scroll(*await task.at("#text-area"), 0, 5000)
        await task.fill("#name", task.quoted[0])
    await task.click("#agree" if "Agree" in task.quoted else "#cancel")


# Hovering


@solves("click-menu")
async def _(task):
    *parents, leaf = task.asks("Select (.*)").split(">")
    for name in parents:
        await task.browser.move(*await task.at("#menu div" + exactly(name)))
    await task.click("#menu div" + exactly(leaf))


@solves("click-menu-2")
async def _(task):
    await task.click("#open-menu")
    await task.browser.move(*await task.at("#menu div" + exactly("Playback")))
    if len(task.quoted) == 2:
        await task.click("#menu div" + exactly(task.quoted[1]))
    else:
        await task.click("#menu ." + await task.read("document.querySelector('#query .ui-icon').classList[1]"))


# Text


@solves("enter-text", "enter-text-dynamic")
async def _(task):
    await task.fill("#tt", task.quoted[0])
    await task.submit()


@solves("login-user", "enter-password")
async def _(task):
    await task.fill("input", f"{task.quoted[0]}\t{task.quoted[-1]}\t\n")


@solves("copy-paste")
async def _(task):
    await task.click("#to-copy")
    await task.browser.keypress("CTRL", "A")
    await task.browser.keypress("CTRL", "C")
    await task.click("#answer-input")
    await task.browser.keypress("CTRL", "V")
    await task.submit()


@solves("terminal")
async def _(task):
    await task.fill("#terminal", "ls\n")
    extension = "" if "no file extension" in task.query else task.asks(r"extension \.(\S+)")
    names = (await task.texts(".output"))[-1].split()
    await task.browser.type(f"rm {next(name for name in names if name.partition('.')[2] == extension)}\n")


@pytest.fixture(scope="module")
def pages():
    # Only the package's pages are installed: its code needs Selenium and Gymnasium, so it is never imported.
    folder = importlib.metadata.distribution("miniwob").locate_file("miniwob/html")
    with Site() as site:
        for file in filter(lambda path: path.is_file(), folder.rglob("*")):
            headers = {"content-type": mimetypes.guess_type(file)[0] or "text/plain"}
            site.page(Reply(file.read_bytes(), headers=headers), f"/{file.relative_to(folder)}")
        yield site


@pytest.fixture(scope="module")
async def browser(pages):
    async with Browser(url=pages.page("<title>MiniWoB++</title>"), locale="en-US") as browser:
        yield browser


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SOLVERS)
async def test_the_task_gives_its_full_reward(pages, browser, name, seed):
    task = Episode(browser)
    await task.start(f"{pages.url}/miniwob/{name}.html", seed)
    await SOLVERS[name](task)
    assert await task.read("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]") == [True, 1], task.query
